import pytest

from nrlib.parsing import formula_kind
from nrlib.parsing.formulas import formula_spans, formula_tokens


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("品は$3と$5だ。$100、$200や、$5 and $6", []),
        ("3$と5$だ。", []),
        ("US$5で$x$個買う。", ["$x$"]),
        ("閉じない$がある。次に$y$を見よ。", ["$y$"]),
        ("$2の倍数$と$2x$3個", ["$2の倍数$", "$2x$"]),
        (r"$x \text{ は $y$ の倍数}$とする。", [r"$x \text{ は $y$ の倍数}$"]),
        (r"\begin{theorem}$a$は正だ。\end{theorem}", ["$a$"]),
    ],
)
def test_prices_and_stray_dollars_open_no_formula(text, formulas):
    assert [text[start:end] for start, end in formula_spans(text)] == formulas


def test_a_formulas_tokens_ignore_its_layout():
    assert formula_tokens(r"\[ a_n \leqq \left( \dfrac{10}{n} \right) \]") == [
        *"a_n",
        r"\le",
        "(",
        r"\frac",
        *"{10}{n})",
    ]


@pytest.mark.parametrize(
    ("formula", "kind"),
    [
        ("$y = ax^2 + bx + c$", "equation"),
        (r"$x \geqq 0$", "inequality"),
        (r"$-\frac{1}{2}$", "number"),
        (r"$\theta_{1}$", "variable"),
        (r"$\triangle ABC$", "figure"),
        ("$P(-1, 3)$", "coordinates"),
        ("$f'(x)$", "function"),
        ("$a + b$", "expression"),
    ],
)
def test_kinds_of_formula(formula, kind):
    assert formula_kind(formula) == kind

import pytest

from nrlib.parsing.unmarked import all_formula_spans


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("区間[0, 1)と集合{1, 2}", ["[0, 1)", "{1, 2}"]),
        ("g'(x)とexp(x)とdet(A)", ["g'(x)", "exp(x)", "det(A)"]),
        ("(2)y=2xを解け。", ["y=2x"]),
        ("定理(Euler, 1748)はhttps://a.b/c?x=1にある。", []),
    ],
)
def test_brackets_mark_a_formula_but_not_a_citation_or_address(text, formulas):
    assert [text[start:end] for start, end in all_formula_spans(text)] == formulas

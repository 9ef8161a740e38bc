import hashlib
from pathlib import Path

import pytest
from hypothesis import given, strategies

from nrlib import NrlibError
from nrlib.parsing import formula_kind, load_math_text
from nrlib.parsing.documents.sentences import split_sentences
from nrlib.parsing.formulas import formula_tokens
from nrlib.storage.downloads import github_file

LATEX = r"""\documentclass{jsarticle}
\title{数の話}
\begin{document}
\section{和の公式}% これは注釈である。
\begin{theorem}[ガウスの和]\label{thm:和}
  \emph{自然数}\index{しぜんすうの索引}$n$に対して\footnote{ここは脚注である。}、
  \begin{equation} 1 + n % 式の注釈
  \end{equation}
  が成り立つ。確率は5\%である。
\end{theorem}
\begin{verbatim}
echo $これは出力である。
\end{verbatim}
\begin{itemize}\item \(a\)は正 \item $b$は負\end{itemize}
\end{document}
"""
MARKDOWN = r"""---
title: これは題である。
---
# 積の公式

**積**$a*b*c$と$x_1, x_2$を[表](t.html)に
書く。![図の説明](a.png)このとき

$$
a
- b
$$

となる。\\(y_i\\)を求めよ。

```sh
echo $これは出力である。
```
"""


def read(name, text, **options):
    Path(name).write_text(text, **{"encoding": "utf-8"} | options)
    return load_math_text(name)


@pytest.mark.parametrize("saved", [{}, {"encoding": "utf-8-sig", "newline": "\r\n"}])
def test_latex_markdown_and_csv_give_only_their_prose(saved):
    assert read("a.tex", LATEX, **saved) == [
        r"自然数$n$に対して、\begin{equation} 1 + n \end{equation}が成り立つ。",
        "確率は5%である。",
        r"\(a\)は正",
        "$b$は負",
    ]
    assert read("b.md", MARKDOWN, **saved) == [
        "積$a*b*c$と$x_1, x_2$を表に書く。",
        "このとき$$a - b$$となる。",
        r"\(y_i\)を求めよ。",
    ]
    assert read("c.CSV", '"$a$, $b$を\n求めよ。和は何か。",12,A\n和は何か。,,\n', **saved) == [
        "$a$, $b$を求めよ。",
        "和は何か。",
    ]
    assert len(load_math_text(".")) == 9


@pytest.mark.parametrize(
    "sentences",
    [
        ["$n!$を求めよ．", "2点$A(0.5, 1)$，$B$を結べ．"],
        ["命題「$a>0$である。$b>0$である」を否定せよ。", "値は0.5か?"],
        ["$a$, $b$ を実数とする.", "このとき $a+b$ を求めよ."],
        ["次を得る$$x = 1.$$", "ここで$x$は実数である。"],
        ["(これは注意である。)", r"代金は\$5である。", "閉じない$がある。"],
    ],
)
def test_sentence_ends(sentences):
    assert list(split_sentences([" ".join(sentences)])) == sentences


@given(strategies.text("あと$\\[]。.「」 \na1"))
def test_splitting_loses_only_spaces(text):
    assert "".join("".join(split_sentences([text, text])).split()) == "".join((text + text).split())


def test_unreadable_documents_are_named():
    with pytest.raises(NrlibError, match=r"old\.txt is not UTF-8"):
        read("old.txt", "和を求めよ。", encoding="shift_jis")
    with pytest.raises(NrlibError, match=r"open\.csv as comma-separated values"):
        read("open.csv", '"$a$, $b$を求めよ。,12')


@pytest.mark.parametrize("mark", ",;\t")
def test_cells_as_spreadsheets_separate_them(mark):
    assert read("a.csv", f'1{mark}"$a$, $b$を求めよ"{mark}和は何か') == ["$a$, $b$を求めよ", "和は何か"]
    with pytest.raises(NrlibError, match=r"deep\.tex: .* nested too deeply"):
        read("deep.tex", "{" * 5000)


def test_a_changed_download_is_refused():
    file = Path("mirror/owner/repo/abc/a.md")
    file.parent.mkdir(parents=True)
    file.write_bytes(b"changed")
    pinned = ("owner/repo", "abc", "a.md", hashlib.sha256(b"original").hexdigest())
    with pytest.raises(NrlibError, match="does not hold the pinned contents"):
        github_file(*pinned)
    file.write_bytes(b"original")
    assert github_file(*pinned).read_bytes() == b"original"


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

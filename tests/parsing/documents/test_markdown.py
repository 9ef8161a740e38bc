import pytest

CONTAINERS = [
    (
        '!!! note "題名"\n    中だ。\n\n    次だ。\n\n    ```py\n    x # 注\n    ```\n\n後だ。',
        "題名¦中だ。¦次だ。¦後だ。",
    ),
    ('=== "タブ"\n    中身だ。\n??? tip\n    畳む。', "タブ¦中身だ。¦畳む。"),
    ("> [!NOTE]\n> 式\n> $$\n> a\n>\n> - b\n> $$\n> となる。", "式$$a - b$$となる。"),
    (
        ':::note info\n情報だ。\n:::\n::: {.callout-note title="題"}\n## 見出し\n中だ。\n:::',
        "情報だ。¦題¦見出し¦中だ。",
    ),
    ("````{prf:lemma} 名前\n:label: 補題\n\n式\n```{math}\nx\n```\nとなる。\n````", "名前¦式$$x$$となる。"),
    ("```{figure} a.png\n:name: f\n\n説明だ。\n```\n```{code-cell}\n# 注だ。\n```\n(印)=\n% 注\n", "説明だ。"),
    ("```{python}\nx = 1 # 注だ。\n```\n後だ。\n\n    出力だ。", "後だ。"),
    ("本文[^1]だ。\n\n[^1]: 脚注だ。\n\n    続きだ。\n[^注]: 二つ目だ。", "本文だ。¦脚注だ。¦続きだ。¦二つ目だ。"),
    ("<details><summary>解答</summary>\n\n答えだ。\n</details>\n<div>\n**中央**だ。\n</div>", "解答¦答えだ。¦中央だ。"),
    (
        "題名\n===\n本文の\n続きだ。\n**定理1**\n素数は無限だ\n・一つ目\n・二つ目",
        "題名¦本文の続きだ。¦定理1¦素数は無限だ¦・一つ目¦・二つ目",
    ),
    ("---\ntitle: 題\ntags: [数]\n---\n本文だ。", "本文だ。"),
    ("前だ。\n\n    値$x$は正だ。\n", "前だ。¦値$x$は正だ。"),
    (
        "```{note} 一行目から\n続く。\n```\n:::{tip} 短い。\n:::\n```{code-block} c\n:caption: 題\nx\n```",
        "一行目から続く。¦短い。¦題",
    ),
    ('> **Note**\n> 古い形だ。\n\n#見出し\n本文だ。\n\n*[HTML]: 略語\n--8<-- "断片.md"', "古い形だ。¦見出し¦本文だ。"),
    ("a. 甲の項\nb. 乙の項\n\nTable: 表の題", "a. 甲の項¦b. 乙の項¦表の題"),
]
FORMULAS = [
    ("式\n$$\nz\n\nかつ w\n$$\nと\n```math:題\ny\n```\nを得る。", "式$$z かつ w$$と$$y$$を得る。"),
    (
        "式は\n$$\nx\n=\n1\n$$となる。\n\n- 項目\n  $$\n  a\n\n  + b\n  $$\n  だ。",
        "式は$$x = 1$$となる。¦項目$$a + b$$だ。",
    ),
    ("式\n\n$$x$$ {#eq-a}\n\nより@eq-aを得る[@key]。", "式$$x$$より(*)を得る。"),
    (r"$`a*b`$と$a_1*b_1*c$と\(a\)と\\(b\\)と\[注意\]だ。", r"$a*b$と$a_1*b_1*c$と\(a\)と\(b\)と[注意]だ。"),
    ("$$n$$個の$a<b$とvector<int>だ。", "$$n$$個の$a<b$とvector<int>だ。"),
    ("式![](https://latex.codecogs.com/png.latex?x^2)だ。![図の説明](a.png)", "式$x^2$だ。"),
]
INLINE = [
    ("---\n題: 数学\n---\n用語\n: A*探索とB*探索だ。", "用語¦A*探索とB*探索だ。"),
    (
        "*強調*と__太字__と~~線~~と***両方***と a_b_c と(a+b)*(c+d)*2だ。",
        "強調と太字と線と両方と a_b_c と(a+b)*(c+d)*2だ。",
    ),
    ('[頁](http://a/あ "題")と[参照][r]と[0,1]だ。\n\n[r]: http://b "題"', "頁と参照と[0,1]だ。"),
    ("{ref}`節 <a>`と{term}`用語`と{eq}`e`と`a*b*`を見よ。", "節と用語と(*)とa*b*を見よ。"),
    ('<ruby>冪<rt>べき</rt></ruby>だ。<span style="display:none">隠す。</span><!-- 注\n\n注 -->', "冪だ。"),
    ("\\noindent\n\\emph{群}\\index{ぐん}は\\cref{a}にある。", "群は(*)にある。"),
    (r"{numref}`図%s <f>`と[](#a)と\@ref(fig:a)と@fig-図 だ。", "図*と(*)と(*)と(*) だ。"),
    (r"注\footnote{値は$\frac{a^{2}}{b}$だ。}がある。", r"注がある。¦値は$\frac{a^{2}}{b}$だ。"),
    ("記号`!=`と`./run`と`f().x`と`a ? b : c`を使う。", "記号!=と./runとf().xとa ? b : cを使う。"),
    ("答えは![式](a.png)となる。", r"答えは$\square$となる。"),
]
DAMAGED = [
    ("前だ。\n\n```\nx\n\n後だ。\n\n```\ny\n```\n\n最後だ。", "前だ。¦後だ。¦最後だ。"),
    ("- 項目\n  ```\n  x\n\n- 次だ。\n\n```\nx\n```\n最後だ。", "項目¦次だ。¦最後だ。"),
    ("前だ。\n\n```python\nx = 1\n\n後だ。\n\n```python\ny # 注\n```\n最後だ。", "前だ。¦後だ。¦最後だ。"),
    ("$$ 閉じない\n\n次だ。式\n\n$$x$$\n\nを見よ。<!--\n\n最後だ。", "$$ 閉じない¦次だ。¦式$$x$$を見よ。¦最後だ。"),
]


@pytest.mark.parametrize(("source", "expected"), [*CONTAINERS, *FORMULAS, *INLINE, *DAMAGED])
def test_prose(sentences, source, expected):
    assert sentences(source, "markdown") == expected


def test_cells(cells):
    table = "|名|値|\n|-|:-:|\n|`a|b`の和|$\\|x\\|$は長さ|\n| $5 | 約$6 |\n\n<table><tr><td>甲<td>乙</table>"
    assert cells(table, "markdown") == {
        **{"名": (1, 1), "値": (1, 2), "a|bの和": (2, 1), r"$\|x\|$は長さ": (2, 2), "約$6": (3, 2)},
        **{"甲": (1, 1), "乙": (1, 2)},
    }


@pytest.mark.parametrize(
    "table",
    [
        "| 名 | 値 |\n|-|-|\n| $| a |$ | 長い文だ |",
        "+--+--+\n| 名 | 値 |\n+==+==+\n| a | 長い |\n|   | 文だ |\n+--+--+",
        "```{list-table}\n:header-rows: 1\n\n* - 名\n  - 値\n* - a\n  - 長い\n    文だ\n```",
        ':::{csv-table}\n:header: "名", "値"\n\n"a, b", 長い文だ\n:::',
    ],
)
def test_every_kind_of_table_has_rows_and_columns(cells, table):
    assert cells(table, "markdown") == {"名": (1, 1), "値": (1, 2), "長い文だ": (2, 2)}

import pytest

CASES = [
    ("<ul><li>一<li>二</ul><p>三<p hidden>隠す<p>四だ。<dl><dt>語<dd>意味</dl>", "一¦二¦三¦四だ。¦語¦意味"),
    (r"<p>$0<x<1$かつ\(p<q,r>s\)でa<b のとき。", r"$0<x<1$かつ\(p<q,r>s\)でa<b のとき。"),
    ("<p>$5の品</p><p>$6の品</p>", "$5の品¦$6の品"),
    ("x<sup>n+1</sup>とa<sub>i</sub>の説<sup>[1]</sup><sup><a href=#f>2</a></sup>だ。", "x^{n+1}とa_iの説だ。"),
    ("<h2><span class=section-number>1.2. </span>題<a class=headerlink>¶</a></h2>本文だ。", "題¦本文だ。"),
    (
        "<p>一行目<br>二行目は、<br>続\nく&#12290;<img alt=写真 src=a.jpg><ruby>冪<rp>(<rt>べき<rp>)</ruby>だ。",
        "一行目¦二行目は、続く。¦冪だ。",
    ),
    (r"<code>$a</code>と<code>$b</code>と式\eqref{e}だ。", r"\$aと\$bと式(*)だ。"),
    (
        '<span style="display: none"><math><mi>x</mi></math></span>'
        '<img class="mwe-math-fallback-image-inline" aria-hidden="true" alt="x">は'
        "<span class=katex><math><mi>y</mi></math><span class=katex-html>y</span></span>と"
        '<script type="math/tex">z<1</script>だ。',
        "$x$は<math><mi>y</mi></math>と$z<1$だ。",
    ),
    ("<p>前だ。<!--<p>後だ。<script><p>次だ。<pre>コード<p>最後だ。", "前だ。¦後だ。¦次だ。¦最後だ。"),
    ('<p><a href="x>壊れた</a>文だ。<p><a href="y">頁</a>だ。', "壊れた文だ。¦頁だ。"),
    ("<!-- 外 <!-- 内 -->文だ。--><p><math><td>欄だ。", "文だ。¦欄だ。"),
    ('<p>式<dl><dd><img class=tex alt="a=b"></dl><p>が立つ。', "式$a=b$が立つ。"),
    (r"<p>式</p><table class=numblk><tr><td>\[c\]</td><td>(1)</td></tr></table><p>を使う。", r"式\[c\]を使う。"),
    ("値<span class=texhtml><i>x</i><sup>2</sup><span class=sr-only>/</span>3</span>だ。", "値$x^2/3$だ。"),
    (
        "<span class=katex><span class=katex-html>y</span></span>と<mjx-container><svg></svg></mjx-container>と"
        "<eq class=zenn-katex>a^2</eq>と、<img src=1.gif>だ。",
        r"$\square$と$\square$と$a^2$と、$\square$だ。",
    ),
    (r"<div role=navigation>目次</div><p class=admonition-title>注釈<p>\[x\]を使う。", r"注釈¦\[x\]を使う。"),
    ("説<a href=#f>*1</a>と説<a role=doc-noteref>2</a>だ。", "説と説だ。"),
    ("<font>文だ。" * 2_000, "¦".join(["文だ。"] * 2_000)),
]


@pytest.mark.parametrize(("source", "expected"), CASES, ids=range(len(CASES)))
def test_prose(sentences, source, expected):
    assert sentences(source, "html") == expected


def test_cells(cells):
    table = "<table><tr><td rowspan=2>甲<td colspan=2>乙<td>丙<tr><td>丁</table>後だ。"
    assert cells(table, "html") == {"甲": (1, 1), "乙": (1, 2), "丙": (1, 4), "丁": (2, 2), "後だ。": (None, None)}

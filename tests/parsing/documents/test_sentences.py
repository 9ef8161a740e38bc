import pytest
from hypothesis import given, strategies

from nrlib.parsing.documents.sentences import split_sentences


@pytest.mark.parametrize(
    "expected",
    [
        "$n!$を求めよ．¦2点$A(0.5, 1)$，$B$を結べ．",
        "命題「$a>0$である。$b>0$である」を否定せよ。¦値は0.5か?",
        "$a$, $b$ を実数とする.¦このとき $a+b$ を求めよ.",
        "次を得る$$x = 1.$$¦ここで$x$は実数である。",
        r"(これは注意である。)¦代金は\$5である。¦閉じない$がある。",
        "彼は“正しい。だが難しい。”と言った。¦「『本。』だ。」¦次だ。",
        "1, 2, ..., nとする。¦a．．．bだ。¦そうか……。¦本当か！？¦すごい！¦半角だ｡",
        "値は３．１４である．¦図１．２を見よ．¦2次式だ.¦3点をとる.",
        "値は 3.¦次に J. ベルヌーイ と Fig. 3 と a.txt だ.¦5!通りと n! を得る。",
        "関数（連続である。）を考える。¦（注意だ。¦次も注意だ。）¦区間(0,1]で考える。¦次だ。",
        "式$$x$$へ代入する。¦式$$y$$など多い。¦式$$z$$ …①より従う。¦式$$w$$¦ところで次だ。",
        "なぜか？¦では考えよう。¦解はあるか？と問う。",
    ],
)
def test_stops(sentences, expected):
    assert sentences(expected.replace("¦", " "), "text") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("第1章 数列\n1.1 等差数列\n一般項を求める。", "第1章 数列¦1.1 等差数列¦一般項を求める。"),
        ("はじめに\n本稿の目的を述べる。", "はじめに¦本稿の目的を述べる。"),
        ("二次関数の最大と最小\n最小値を求めよ。", "二次関数の最大と最小¦最小値を求めよ。"),
        (
            "次に答えよ\n(1) 一般項を求めよ\n(2) (1)の和を求めよ\nまとめ\n以上だ。",
            "次に答えよ¦(1) 一般項を求めよ¦(2) (1)の和を求めよ¦まとめ¦以上だ。",
        ),
        (
            "・頂点の座標を\n求める\n・軸を求める\n最後に図をかく。",
            "・頂点の座標を求める¦・軸を求める¦最後に図をかく。",
        ),
        (
            "等差数列の一般項の、初項と公差を用いた表\n示を求める。",
            "等差数列の一般項の、初項と公差を用いた表示を求める。",
        ),
        ("二次関数\nの最小値は\n(1)より明らかだ。", "二次関数の最小値は(1)より明らかだ。"),
        ("条件を満たす\n整数をすべて求め、その和を答えよ。", "条件を満たす整数をすべて求め、その和を答えよ。"),
        ("任意の実数\n$x$について考えることにする。", "任意の実数$x$について考えることにする。"),
        ("答えは3．\n2次式だ．", "答えは3．¦2次式だ．"),
    ],
)
def test_headings_and_bullets_against_wrapped_prose(sentences, text, expected):
    assert sentences(text, "text") == expected


@given(strategies.text("あと$\\[]。.「」()？・ \n\va1"))
def test_splitting_loses_only_spaces(text):
    assert "".join("".join(split_sentences([text, text])).split()) == "".join((text + text).split())

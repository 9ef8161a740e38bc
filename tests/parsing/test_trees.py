import pytest
from hypothesis import given
from hypothesis import strategies as st

from nrlib import NrlibError
from nrlib.parsing import Bunsetsu, Sentence, score
from nrlib.parsing.formulas import formula_spans


def tree(*heads):
    return Sentence.from_chunks(["語"] * len(heads)).with_arcs(heads, "D" * len(heads))


@pytest.mark.parametrize(
    ("text", "content", "form"),
    [
        ("解を，", "解", "を"),
        ("$f(x) = 0$の", "$f(x) = 0$", "の"),
        ("$x$が", "$x$", "が"),
        ("$x$軸上で", "軸", "で"),
        ("$a$, ", "$a$", "$a$"),
        ("求めよ.", "求めよ", "求めよ"),
        ("おく。", "おく", "おく"),
        ("「、", "「", "「"),
        (" ", " ", " "),
    ],
)
def test_content_and_form_words(text, content, form):
    bunsetsu = Bunsetsu(text)
    assert bunsetsu.morphemes[bunsetsu.content_word].text == content
    assert bunsetsu.morphemes[bunsetsu.form_word].text == form


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("$a$$b$と$$c$$", ["$a$", "$b$", "$$c$$"]),
        (r"\$5と$x\$$", [r"$x\$$"]),
        ("閉じない$xの値", []),
        (r"\(a\)と\[b\\ c\]", [r"\(a\)", r"\[b\\ c\]"]),
        ("\\begin{align*}a\n&=b\\end{align*}を", ["\\begin{align*}a\n&=b\\end{align*}"]),
    ],
)
def test_formulas(text, formulas):
    assert [text[start:end] for start, end in formula_spans(text)] == formulas


@given(st.lists(st.sampled_from([*"点をとる。が $\\ \0　⑩㎠𠮷#*", "🇯🇵", "か\u3099", "$x^2$"]), min_size=1).map("".join))
def test_morphemes_spell_the_bunsetsu_but_for_blanks(text):
    spelt = "".join(morpheme.text for morpheme in Bunsetsu(text).morphemes)
    assert "".join(spelt.replace("\0", "").split()) == "".join(text.replace("\0", "").split())


def test_validity_and_crossing():
    assert tree(-1).is_tree and tree(2, 2, -1).is_tree
    assert not any(t.is_tree for t in (tree(-1, -1), tree(0, -1), tree(2, -1), tree(1, 0)))
    assert tree(2, 3, 3, -1).has_crossing
    assert not tree(3, 2, 3, -1).has_crossing


def test_scores():
    result = score([tree(3, 2, 3, -1), tree(1, -1), tree(-1)], [tree(2, 3, 3, -1), tree(1, -1), tree(-1)])
    assert (result["accuracy"], result["arcs"]) == (50, 4)
    assert (result["unforced_accuracy"], result["unforced_arcs"]) == (0, 2)
    assert result["crossing"] == pytest.approx(100 / 3)
    assert result["low"] < 50 < result["high"]
    with pytest.raises(NrlibError, match="same sentences"):
        score([tree(1, -1)], [tree(-1)])

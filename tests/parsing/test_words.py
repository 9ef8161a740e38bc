"""A sentence's words, and its tree of words."""

import unicodedata

import conllu
import pytest
from hypothesis import given, strategies

from nrlib import NrlibError
from nrlib.parsing import Sentence, analyse, format_tree

CIRCLE = "円Cの半径をr、点A(1, 2)とする。"
UPOS = {*"ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()}  # noqa: SIM905


def tree(chunks, heads=None, labels=None):
    sentence = Sentence.from_chunks(chunks.split("/"))
    return sentence.with_arcs(heads or sentence.heads, labels or "D" * len(sentence))


def tokens(sentence):
    (parsed,) = conllu.parse(format_tree(sentence, "conllu", words=True))
    return parsed


@pytest.mark.parametrize(
    ("chunks", "expected"),
    [
        ("解を/求めよ。", "解:解:NOUN を:を:ADP 求めよ:求める:VERB 。:。:PUNCT"),
        ("これを/$t$と/おく.", "これ:これ:PRON を:を:ADP $t$:$t$:NOUN と:と:ADP おく:おく:VERB .:.:PUNCT"),
        ("3.14と/1,000円", "3.14:3.14:NUM と:と:ADP 1,000:1,000:NUM 円:円:NOUN"),
        ("ｺﾝﾋﾟｭｰﾀで/計算した", "ｺﾝﾋﾟｭｰﾀ:コンピュータ:NOUN で:で:ADP 計算:計算:VERB した:する:AUX"),
        ("自然数の/固有値", "自然:自然:NOUN 数:数:NOUN の:の:ADP 固有:固有:NOUN 値:値:NOUN"),
        ("円Ｃは/大きいから", "円:円:NOUN Ｃ:C:NOUN は:は:ADP 大きい:大きい:ADJ から:から:SCONJ"),
    ],
)
def test_lemmas_and_parts_of_speech(chunks, expected):
    assert [f"{word.text}:{word.lemma}:{word.upos}" for word in tree(chunks).words] == expected.split()


def test_decomposed_kana_keep_their_offsets_and_get_composed_lemmas():
    words = tree(unicodedata.normalize("NFD", "グラフが/伸びた")).words
    assert [(word.start, word.end, word.lemma) for word in words] == [(0, 4, "グラフ"), (4, 6, "が"), (6, 10, "伸びる")]


def test_brackets_make_a_formula_wherever_words_are_shown(parser):
    sentence = parser.parse_sentence(CIRCLE)
    for words in (sentence.words, sentence.morphemes, analyse(CIRCLE)):
        assert [word.text for word in words if word.is_formula] == ["A(1, 2)"]
    assert [token["form"] for token in tokens(sentence) if "Formula" in token["misc"]] == ["A(1, 2)"]


def test_a_tree_of_words_has_ud_japaneses_marks():
    sentence = tree("定数/$a$，/$b + 1$ には/この/条件が/課されている。", [2, 2, 5, 4, 5, -1], "APDDDD")
    found = [
        (t["form"], t["head"], t["deprel"], t["misc"]["BunsetuBILabel"], t["misc"]["BunsetuPositionType"])
        for t in tokens(sentence)
    ]
    assert found == [
        ("定数", 4, "appos", "B", "SEM_HEAD"),
        ("$a$", 4, "conj", "B", "SEM_HEAD"),
        ("，", 2, "punct", "I", "CONT"),
        ("$b + 1$", 10, "obl", "B", "SEM_HEAD"),
        ("に", 4, "case", "I", "SYN_HEAD"),
        ("は", 4, "case", "I", "FUNC"),
        ("この", 8, "det", "B", "SEM_HEAD"),
        ("条件", 10, "nsubj", "B", "SEM_HEAD"),
        ("が", 8, "case", "I", "SYN_HEAD"),
        ("課さ", 0, "root", "B", "ROOT"),
        ("れて", 10, "aux", "I", "FUNC"),
        ("いる", 10, "aux", "I", "SYN_HEAD"),
        ("。", 10, "punct", "I", "CONT"),
    ]
    assert [t["form"] for t in tokens(sentence) if "SpaceAfter" not in t["misc"]] == ["$b + 1$"]


@pytest.mark.parametrize(
    ("bunsetsu", "head"),
    [
        ("式(1)を", "式"),
        ("(1)を", "1"),
        ("3分の1を", "1"),
        ("示せばよいことになる", "示せば"),
        ("実数である", "実数"),
        ("」", "」"),
    ],
)
def test_the_head_word_of_a_bunsetsu(bunsetsu, head):
    assert tokens(tree(bunsetsu)).to_tree().token["form"] == head


def test_arcs_that_form_no_tree_are_refused():
    with pytest.raises(NrlibError, match="no tree"):
        tokens(tree("解を/求めよ。", [5, -1]))


PARTS = [
    *"点はをと、。 \t\n\0\u200b\u2028_|#()1,.㎠⑩ｶﾞ¨",
    "$x + 1$",
    "$$a\n\nb$$",
    "求めよ",
    "とおく",
    "する",
    "f(x, y)",
]
CHUNKS = strategies.lists(strategies.sampled_from(PARTS) | strategies.characters(), min_size=1, max_size=8).map("".join)


@given(strategies.lists(CHUNKS, min_size=1, max_size=5))
def test_words_lie_in_their_bunsetsu_and_keep_its_arc(chunks):
    sentence = Sentence.from_chunks(chunks)
    owner = [index for index, chunk in enumerate(chunks) for _ in chunk]
    outside = list(sentence.text)
    for word in sentence.words:
        assert word.text == "".join(outside[word.start : word.end]) != "" and word.upos in UPOS and word.lemma
        assert owner[word.start] == owner[word.end - 1] == word.bunsetsu
        outside[word.start : word.end] = " " * len(word.text)
    assert all(unicodedata.category(character)[0] in "CZ" for character in outside)

    words = tokens(sentence)
    bunsetsu_of, heads = {0: -1}, []
    for token in words:
        bunsetsu_of[token["id"]] = bunsetsu_of[token["id"] - 1] + (token["misc"]["BunsetuBILabel"] == "B")
    for token in words:
        if token["misc"]["BunsetuPositionType"] in ("SEM_HEAD", "ROOT"):
            heads.append(bunsetsu_of[token["head"]])
        else:
            assert bunsetsu_of[token["head"]] == bunsetsu_of[token["id"]]
    assert heads == sentence.heads

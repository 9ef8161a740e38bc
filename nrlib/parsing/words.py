"""A sentence's words for a search engine or a solver: offsets, lemmas, and parts of speech in two tag sets."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from nrlib.parsing.morphemes import NOUN, PARTICLE, SUFFIX, SYMBOL
from nrlib.parsing.tokenizer import Token, tokenize

FORMULA = "数式"  # our subclass of nouns
_COMMON_NOUN, _NUMERAL = "普通名詞", "数詞"
_NUMBER = re.compile(r"\d{1,3}(?:[,，]\d{3})+(?:[.．]\d+)?|\d+(?:[.．]\d+)?")
_INFLECTED_ENDING = re.compile("[うくぐすつぬぶむるたいだなのてでずよ]$")  # 解く and 等しい, but not 残り or 固有
_SIGNS = frozenset("%％#＃&＆*＊/／@＠\\")  # which Unicode counts as punctuation
_PROPER_NOUNS = ("固有名詞", "人名", "地名", "組織名")

# JUMAN's tags in Universal Dependencies' terms. Each table overrides the ones before it.
_UPOS_OF_POS = {
    NOUN: "NOUN",
    "動詞": "VERB",
    "形容詞": "ADJ",
    "連体詞": "ADJ",
    "判定詞": "AUX",
    "助動詞": "AUX",
    "副詞": "ADV",
    "接続詞": "CCONJ",
    "感動詞": "INTJ",
    "接頭辞": "NOUN",
    SUFFIX: "NOUN",
    PARTICLE: "ADP",
    SYMBOL: "SYM",
}
_UPOS_OF_SUBCLASS = {
    **dict.fromkeys(_PROPER_NOUNS, "PROPN"),
    _NUMERAL: "NUM",
    "名詞形態指示詞": "PRON",  # これ
    "連体詞形態指示詞": "DET",  # この
    "副詞形態指示詞": "ADV",  # こう
    "終助詞": "PART",  # か
    "動詞性接尾辞": "AUX",  # れる, ます, いる
    "形容詞性述語接尾辞": "AUX",  # ない, たい
    "形容詞性名詞接尾辞": "ADJ",  # 的だ
}
_UPOS_OF_WORD = {
    **{(NOUN, lemma): "PRON" for lemma in ("私", "僕", "我々", "われわれ", "あなた", "彼", "彼女", "誰")},
    **{("副詞", lemma): "CCONJ" for lemma in ("すなわち", "また", "あるいは", "なお")},
    ("連体詞", "ある"): "DET",
    (PARTICLE, "か"): "PART",
}


class Word(NamedTuple):
    """A word, or a whole formula."""

    text: str
    start: int  # its first character in the sentence's text, from 0
    end: int  # one past its last character
    lemma: str  # its dictionary form, such as 求める for 求めよ
    pos: str  # JUMAN's part of speech, such as 名詞
    subclass: str  # JUMAN's finer class, such as 普通名詞, or * if there is none
    upos: str  # Universal Dependencies' part of speech, such as NOUN
    is_formula: bool
    bunsetsu: int  # the index of the bunsetsu that holds it


def words_of(chunks: Sequence[str]) -> list[Word]:
    """The words of a sentence, given the text of each of its bunsetsu. Spaces are no words."""
    text = "".join(chunks)
    ends = list(accumulate(map(len, chunks)))
    words = [_word(token, text, bisect_right(ends, token.start)) for token in tokenize(chunks)]
    corrected = []
    for _, in_bunsetsu in groupby(words, lambda word: word.bunsetsu):
        corrected += _in_context(_with_whole_numbers(list(in_bunsetsu), text))
    return corrected


def _word(token: Token, sentence: str, bunsetsu: int) -> Word:
    text, entry = sentence[token.start : token.end], token.entry
    pos, subclass = entry.pos, entry.subclass
    lemma = entry.lemma if entry.inflection != "*" and entry.lemma != "*" else unicodedata.normalize("NFKC", text)
    if token.is_formula:
        pos, subclass, lemma = NOUN, FORMULA, text
    elif not any(map(str.isalnum, lemma)):
        pos, subclass, lemma = SYMBOL, subclass if pos == SYMBOL else "記号", text
    elif pos == SYMBOL or (entry.lemma == "*" and subclass in _PROPER_NOUNS):
        # The dictionary takes a lone letter for a symbol, and guesses that any word it lacks is a name.
        pos, subclass = NOUN, _COMMON_NOUN
    upos = _upos(lemma, pos, subclass)
    return Word(text, token.start, token.end, lemma, pos, subclass, upos, token.is_formula, bunsetsu)


def _upos(lemma: str, pos: str, subclass: str) -> str:
    is_punctuation = unicodedata.category(lemma[0]).startswith("P") and lemma not in _SIGNS
    if pos == SYMBOL and is_punctuation:
        return "PUNCT"
    return _UPOS_OF_WORD.get((pos, lemma)) or _UPOS_OF_SUBCLASS.get(subclass) or _UPOS_OF_POS.get(pos, "X")


def _with_whole_numbers(words: list[Word], sentence: str) -> list[Word]:
    """The dictionary cuts 3.14 and 1,000 at their marks. Join them again."""
    index_of_end = {word.end: index for index, word in enumerate(words)}
    joined = []
    index = 0
    while index < len(words):
        word = words[index]
        number = _NUMBER.match(sentence, word.start, words[-1].end)
        if number and number.end() in index_of_end:
            lemma = unicodedata.normalize("NFKC", number[0])
            word = word._replace(text=number[0], end=number.end(), lemma=lemma, pos=NOUN, subclass=_NUMERAL, upos="NUM")
        joined.append(word)
        index = index_of_end[word.end] + 1
    return joined


def _in_context(words: list[Word]) -> list[Word]:
    """One bunsetsu's words, with the tags that depend on a neighbour."""
    words = list(words)
    for index in range(len(words) - 1):
        word, following = words[index : index + 2]
        if following.text == "数" and word.upos != "NUM":  # "number", which the dictionary takes for "several"
            following = _as_noun(following)
        if _is_used_as_noun(word, following):
            word = _as_noun(word)
        if word.upos == "NOUN" and not word.is_formula and following.lemma in ("する", "できる"):  # 計算する: one verb
            word, following = word._replace(upos="VERB"), following._replace(upos="AUX")
        elif word.upos in ("VERB", "ADJ", "AUX") and _is_conjunction(following):
            following = following._replace(upos="SCONJ")
        words[index : index + 2] = word, following
    return words


def _is_used_as_noun(word: Word, following: Word) -> bool:
    """As the first words are in 自然数, 固有値, 残りの and すべてを, though the dictionary lists them otherwise."""
    is_bare_stem = word.upos in ("VERB", "ADJ") and not _INFLECTED_ENDING.search(word.text)
    if word.upos != "ADV" and not is_bare_stem:
        return False
    return following.upos == "NOUN" or following.text in ("が", "を", "の")


def _is_conjunction(word: Word) -> bool:
    """Whether a word after a predicate joins its clause to another, as から ("because") does."""
    return word.text in ("ので", "のに") or (word.subclass == "接続助詞" and word.upos == "ADP" and word.text != "の")


def _as_noun(word: Word) -> Word:
    lemma = unicodedata.normalize("NFKC", word.text)
    return word._replace(lemma=lemma, pos=NOUN, subclass=_COMMON_NOUN, upos="NOUN")

"""Raw text as words, each with its place in the text and the dictionary's view of it."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import regex

from nrlib.parsing.formulas import formula_kind, formula_tokens
from nrlib.parsing.morphemes import tagger
from nrlib.parsing.unmarked import all_formula_spans

FORMULA = "formula"
_STAND_IN = "値"  # a plain noun; the spaces around it keep it from joining its neighbours
_PLAIN_VERB = ("動詞-*", "基本形", "*")
_WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}  # the dictionary knows only full-width characters
_STOPS = re.compile(r"，(?!\d{3})|(?<!\d)，|．(?![０-９Ａ-Ｚａ-ｚ])")
_RELATION = re.compile(r"[=<>≦≧≤≥≠∈⊂≡]|\\(?:[lgn]eq*|in|notin|su[bp]set(?:eq)?|sim(?:eq)?|equiv|cong|approx|perp)\b")


class Word(NamedTuple):
    start: int
    text: str  # normalised
    tags: tuple[str, str, str]  # part of speech, inflection, class of meaning


def read_words(text: str) -> list[Word]:
    """A formula is one word. Spaces and control characters are no words, and no word starts inside a character."""
    formulas = dict(all_formula_spans(text))
    plain, origins = _normalised(text, formulas)
    words: list[Word] = []
    position = 0
    for node in tagger()(plain):
        position = plain.index(node.surface, position)
        start, position = origins[position], position + len(node.surface)
        if start in formulas:
            words.append(Word(start, "X", _formula_tags(text[start : formulas[start]])))
        elif node.surface == "とおく" and words:  # in mathematics it is "put as", never the dictionary's "far"
            words += [Word(start, "と", ("助詞-格助詞", "*", "*")), Word(origins[position - 2], "おく", _PLAIN_VERB)]
        elif not words or start > words[-1].start:
            words.append(Word(start, node.surface, _tags(node.feature_raw)))
    return words


def _normalised(text: str, formulas: dict[int, int]) -> tuple[str, list[int]]:
    """The text as the dictionary expects it, and where each of its characters came from."""
    parts, origins, position = [], [], 0
    for start, end in [*formulas.items(), (len(text), len(text))]:
        for character in regex.findall(r"\X", text[position:start]):
            parts.append(_character(character))
            origins += [position] * len(parts[-1])
            position += len(character)
        if end > start:
            parts.append(f" {_STAND_IN} ")
            origins += [start] * 3
        position = end
    return _STOPS.sub(lambda mark: "、" if mark[0] == "，" else "。", "".join(parts)), origins


@lru_cache(maxsize=20_000)
def _character(character: str) -> str:
    """MeCab stops at a NUL, and cannot take half of a surrogate pair."""
    normal = unicodedata.normalize("NFKC", character.replace("…", "‥"))[:4].translate(_WIDE)
    return "".join(" " if c.isspace() or unicodedata.category(c) in ("Cc", "Cf", "Cs") else c for c in normal)


@lru_cache(maxsize=20_000)
def _tags(features: str) -> tuple[str, str, str]:
    pos, kind, _, inflection, rest = features.split(",", 4)
    meaning = re.search(r"カテゴリ:[^-;: ]+|自他動詞:.|付属動詞候補", rest)
    return f"{pos}-{kind}", inflection, meaning[0] if meaning else "*"


def _formula_tags(formula: str) -> tuple[str, str, str]:
    """Whether it can be a clause, and whether it holds the sentence's punctuation."""
    ending = re.search(r"([,.、。，．])(?:\s|\$|\\[\])]|\\end\{[^}]*\})*$", formula[-60:])
    mark = "*" if not ending else "comma" if ending[1] in ",、，" else "stop"
    symbols = " ".join(formula_tokens(formula)) if formula[0] == "<" else formula
    return FORMULA, "relation" if _RELATION.search(symbols) else formula_kind(symbols[:200]), mark

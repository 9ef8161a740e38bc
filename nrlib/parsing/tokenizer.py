"""Running text as the dictionary's words, each with its place in the text.

The JUMAN dictionary knows only full-width, composed characters, and no formulas. So MeCab reads a normalised copy of
the text, in which a noun stands for each formula, and every character of the copy remembers where it came from.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import regex

from nrlib.parsing.morphemes import STAND_IN, tagger
from nrlib.parsing.unmarked import all_formula_spans

_TO_FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
_CHARACTER = regex.compile(r"\X")  # with its combining marks
_COMMA = re.compile(r"，(?!\d{3})|(?<!\d)，")  # but not that of 1,000
_FULL_STOP = re.compile(r"．(?![０-９Ａ-Ｚａ-ｚ])")  # but not that of 0.5 or example.com


class Entry(NamedTuple):
    """What the dictionary says of a word. `*` means nothing."""

    pos: str  # 名詞
    subclass: str  # 普通名詞
    conjugation: str  # 母音動詞
    inflection: str  # 基本形
    lemma: str
    reading: str
    notes: str  # such as its class of meaning


class Token(NamedTuple):
    """The text's characters from `start` up to `end`, as one word."""

    start: int
    end: int
    surface: str  # normalised
    entry: Entry
    is_formula: bool = False


class _Pieces(NamedTuple):
    """A text cut into characters and whole formulas."""

    typed: list[str]
    normalised: list[str]  # what MeCab reads for each
    formulas: set[int]  # the indices of those that are formulas


# In mathematics, とおく is と ("as") and おく ("put"), never the dictionary's "far".
_TO = Entry("助詞", "格助詞", "*", "*", "と", "と", "*")
_OKU = Entry("動詞", "*", "子音動詞カ行", "基本形", "おく", "おく", "*")


def tokenize(chunks: Sequence[str]) -> list[Token]:
    """The words of one sentence.

    Args:
        chunks: The sentence in parts, such as its bunsetsu. No word runs from one part into the next.

    Returns:
        Its words, with offsets into the joined parts. A formula is one word. Spaces and control characters are no
        words, and no word starts inside a character, as the 2 of ㎠ would.
    """
    pieces = _cut(chunks)
    offsets = list(accumulate(map(len, pieces.typed), initial=0))
    piece_of = [index for index, part in enumerate(pieces.normalised) for _ in part]  # for each normalised character
    normalised = _FULL_STOP.sub("。", _COMMA.sub("、", "".join(pieces.normalised)))

    tokens: list[Token] = []
    position = 0
    for surface, entry in _dictionary_words(normalised):
        position = normalised.index(surface, position)
        first, last = piece_of[position], piece_of[position + len(surface) - 1]
        start, end = offsets[first], offsets[last + 1]
        position += len(surface)
        if tokens and start < tokens[-1].end:  # this word shares a character with the last
            if start == tokens[-1].start:
                tokens[-1] = tokens[-1]._replace(end=end)
                continue
            tokens[-1] = tokens[-1]._replace(end=start)  # the shared character goes to this word
        tokens.append(Token(start, end, surface, entry, first in pieces.formulas))
    return tokens


def _dictionary_words(normalised: str) -> Iterator[tuple[str, Entry]]:
    for index, node in enumerate(tagger()(normalised)):
        if node.surface == "とおく" and index > 0:
            yield from [("と", _TO), ("おく", _OKU)]
        else:
            yield node.surface, _entry(node.feature_raw)


@lru_cache(maxsize=20_000)
def _entry(features: str) -> Entry:
    return Entry(*features.split(",", len(Entry._fields) - 1))


def _cut(chunks: Sequence[str]) -> _Pieces:
    """A space parts the chunks. MeCab joins no words across it, yet still sees each in the other's context."""
    typed: list[str] = []
    normalised: list[str] = []
    formulas = set()
    for chunk in chunks:
        position = 0
        for start, end in [*all_formula_spans(chunk), (len(chunk), len(chunk))]:
            characters = _CHARACTER.findall(chunk[position:start])
            typed += characters
            normalised += map(_normalised_character, characters)
            if end > start:
                formulas.add(len(typed))
                typed.append(chunk[start:end])
                normalised.append(f" {STAND_IN} ")
            position = end
        typed.append("")
        normalised.append(" ")
    return _Pieces(typed, normalised, formulas)


@lru_cache(maxsize=20_000)
def _normalised_character(character: str) -> str:
    composed = unicodedata.normalize("NFKC", character.replace("…", "‥"))[:4]
    return "".join(" " if _is_blank(code) else code for code in composed.translate(_TO_FULL_WIDTH))


def _is_blank(code: str) -> bool:
    """Spaces, and what may not reach MeCab: it stops at a NUL, and cannot take half of a surrogate pair."""
    return code.isspace() or unicodedata.category(code) in ("Cc", "Cf", "Cs")

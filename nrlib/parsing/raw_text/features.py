"""What the network is told of each word: its normalised text, and three tags from the dictionary."""

import re
from functools import lru_cache
from typing import NamedTuple

from nrlib.parsing.formulas import formula_kind, formula_tokens
from nrlib.parsing.tokenizer import Entry, tokenize

FORMULA = "formula"  # a formula's part of speech
_MEANING = re.compile(r"カテゴリ:[^-;: ]+|自他動詞:.|付属動詞候補")  # category, transitivity, or possible auxiliary
_RELATION = re.compile(r"[=<>≦≧≤≥≠∈⊂≡]|\\(?:[lgn]eq*|in|notin|su[bp]set(?:eq)?|sim(?:eq)?|equiv|cong|approx|perp)\b")
_LAST_MARK = re.compile(r"([,.、。，．])(?:\s|\$|\\[\])]|\\end\{[^}]*\})*$")  # with only closing delimiters after it

Tags = tuple[str, str, str]  # part of speech, inflection, class of meaning


class TaggedWord(NamedTuple):
    start: int  # in the sentence
    text: str  # normalised; every formula is X
    tags: Tags


def tag_words(text: str) -> list[TaggedWord]:
    """The words of a sentence, as `tokenize` cuts them."""
    words = []
    for token in tokenize([text]):
        if token.is_formula:
            words.append(TaggedWord(token.start, "X", _formula_tags(text[token.start : token.end])))
        else:
            words.append(TaggedWord(token.start, token.surface, _word_tags(token.entry)))
    return words


@lru_cache(maxsize=20_000)
def _word_tags(entry: Entry) -> Tags:
    meaning = _MEANING.search(entry.notes)
    return f"{entry.pos}-{entry.subclass}", entry.inflection, meaning[0] if meaning else "*"


@lru_cache(maxsize=256)  # a text names the same few variables again and again
def _formula_tags(formula: str) -> Tags:
    """Its kind, since a relation can be a clause; and the sentence's punctuation, if the formula holds it."""
    is_mathml = formula.startswith("<")
    symbols = " ".join(formula_tokens(formula)) if is_mathml else formula
    kind = "relation" if _RELATION.search(symbols) else formula_kind(symbols[:200])
    mark = _LAST_MARK.search(formula[-60:])
    if not mark:
        return FORMULA, kind, "*"
    return FORMULA, kind, "comma" if mark[1] in ",、，" else "stop"

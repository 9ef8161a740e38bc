"""Sentences as training examples."""

from typing import NamedTuple

from nrlib.parsing.raw_text import MAX_POSITIONS
from nrlib.parsing.raw_text.features import TaggedWord, tag_words
from nrlib.parsing.raw_text.vocabulary import Row, Vocabulary
from nrlib.parsing.trees import LABELS, Sentence

MAX_SUBWORDS = MAX_POSITIONS - 2  # the opening and closing tokens take the rest


class Token(NamedTuple):
    """One word of an example."""

    word: TaggedWord
    rows: tuple[Row, ...]  # one for each of its subwords
    arc: tuple[int, int] | None = None  # the head and label of the bunsetsu that starts at this word, if one does
    choices: tuple[tuple[int, float], ...] = ()  # a teacher's likeliest arcs, as (head × len(LABELS) + label, chance)


Example = list[Token]


def make_example(sentence: Sentence | str, vocabulary: Vocabulary) -> Example | None:
    """A tree as an example, or a text as an example with no arcs.

    Returns:
        None if it has no words or over `MAX_SUBWORDS` subwords, or if a bunsetsu starts inside a word.
    """
    text = sentence if isinstance(sentence, str) else sentence.text
    tokens = [Token(word, vocabulary.rows(word)) for word in tag_words(text)]
    if not 0 < count_subwords(tokens) <= MAX_SUBWORDS:
        return None
    return tokens if isinstance(sentence, str) else _with_arcs(tokens, sentence)


def count_subwords(example: Example) -> int:
    """Its length as the network reads it, without the opening and closing tokens."""
    return sum(len(token.rows) for token in example)


def _with_arcs(tokens: Example, tree: Sentence) -> Example | None:
    token_at = {token.word.start: index for index, token in enumerate(tokens)}
    start = 0
    for bunsetsu in tree.bunsetsu:
        leading_spaces = len(bunsetsu.text) - len(bunsetsu.text.lstrip())
        first = token_at.get(start + leading_spaces) if start else 0
        if first is None or tokens[first].arc:
            return None
        tokens[first] = tokens[first]._replace(arc=(bunsetsu.head, LABELS.index(bunsetsu.label)))
        start += len(bunsetsu.text)
    return tokens

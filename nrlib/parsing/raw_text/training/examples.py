"""Sentences as training examples, and the changes that make more of them."""

import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from nrlib.parsing.raw_text.engine import POSITIONS
from nrlib.parsing.raw_text.vocabulary import Row, Vocabulary
from nrlib.parsing.raw_text.words import Word, read_words
from nrlib.parsing.trees import LABELS, Sentence

_OPEN_CLASSES = ("名詞-普通名詞", "名詞-サ変名詞", "名詞-数詞", "名詞-地名", "名詞-人名", "formula", "動詞", "形容詞")


class Token(NamedTuple):
    word: Word
    rows: tuple[Row, ...]
    arc: tuple[int, int] | None = None  # the head and label of the bunsetsu that starts at this word


Example = list[Token]  # labelled if its first token has an arc


def make_example(sentence: Sentence | str, vocabulary: Vocabulary) -> Example | None:
    """None for a sentence that is too long, or whose bunsetsu cut a word."""
    words = read_words(sentence if isinstance(sentence, str) else sentence.text)
    tokens = [Token(word, vocabulary.rows(word)) for word in words]
    if not 0 < size(tokens) <= POSITIONS - 2:
        return None
    if isinstance(sentence, Sentence):
        at = {word.start: n for n, word in enumerate(words)}
        for start, b in zip(
            accumulate((len(b.text) for b in sentence.bunsetsu), initial=0), sentence.bunsetsu, strict=False
        ):
            n = at.get(start + len(b.text) - len(b.text.lstrip())) if start else 0
            if n is None or tokens[n].arc:
                return None
            tokens[n] = tokens[n]._replace(arc=(b.head, LABELS.index(b.label)))
    return tokens


def size(tokens: Example) -> int:
    return sum(len(token.rows) for token in tokens)


def without_dollars(sentence: Sentence) -> Sentence:
    """The same tree as someone would type it who knows no LaTeX."""
    return replace(sentence, bunsetsu=tuple(replace(b, text=b.text.replace("$", "")) for b in sentence.bunsetsu))


def with_long_list(sentence: Sentence, extra: int) -> Sentence | None:
    """The same tree with `extra` more items at the start of its first plain list, if it has one."""
    for index, b in enumerate(sentence.bunsetsu):
        if (b.label, b.head) == ("P", index + 1) and b.text.rstrip()[-1] in "、，," and index not in sentence.heads:
            parts = [replace(other, head=other.head + extra * (other.head > index)) for other in sentence.bunsetsu]
            parts[index:index] = [replace(b, head=index + n + 1) for n in range(extra)]
            return replace(sentence, bunsetsu=tuple(parts))
    return None


class Variations:
    """Copies of examples with small changes, which keep the tree."""

    def __init__(self, examples: Iterable[Example]) -> None:
        self._alike: dict[tuple[str, ...], list[Token]] = defaultdict(list)
        for tokens in examples:
            for token in tokens:
                if token.word.tags[0].startswith(_OPEN_CLASSES):
                    self._alike[token.word.tags].append(token)

    def reworded(self, tokens: Example, rng: random.Random, share: float) -> Example:
        """Swap some words for others with the same tags, and sometimes leave out punctuation."""
        careless = 0.5 if rng.random() < 2 * share else 0.0
        changed = []
        for token in tokens:
            if rng.random() < share and (others := self._alike.get(token.word.tags)):
                changed.append(Token(token.word, rng.choice(others).rows, token.arc))
            elif not (changed and token.word.text in "、。" and not token.arc and rng.random() < careless):
                changed.append(token)
        return changed

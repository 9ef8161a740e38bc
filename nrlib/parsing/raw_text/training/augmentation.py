"""More training sentences, made by changes whose effect on the tree is known."""

import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from nrlib.parsing.raw_text.features import FORMULA, Tags
from nrlib.parsing.raw_text.training.examples import Example, Token
from nrlib.parsing.trees import Sentence

_OPEN_CLASSES = ("名詞-普通名詞", "名詞-サ変名詞", "名詞-数詞", "名詞-地名", "名詞-人名", FORMULA, "動詞", "形容詞")


def without_dollars(sentence: Sentence) -> Sentence:
    """The same tree as someone would type it who knows no LaTeX."""
    parts = [replace(part, text=part.text.replace("$", "")) for part in sentence.bunsetsu]
    return replace(sentence, bunsetsu=tuple(parts))


def with_long_list(sentence: Sentence, extra: int) -> Sentence | None:
    """The same tree with `extra` copies of the first item of its first plain list, or None if it has no such list."""
    for index, item in enumerate(sentence.bunsetsu):
        joins_the_next = item.label == "P" and item.head == index + 1
        has_dependents = index in sentence.heads
        if joins_the_next and item.text.rstrip()[-1] in "、，," and not has_dependents:
            parts = [replace(part, head=part.head + extra) if part.head > index else part for part in sentence.bunsetsu]
            parts[index:index] = [replace(item, head=position + 1) for position in range(index, index + extra)]
            return replace(sentence, bunsetsu=tuple(parts))
    return None


class WordSubstitution:
    """Swaps nouns, verbs, adjectives and formulas for others with the same tags, which keeps the tree.

    Args:
        examples: The sentences from which substitutes are drawn. They need no arcs.
    """

    def __init__(self, examples: Iterable[Example]) -> None:
        self._substitutes: dict[Tags, list[Token]] = defaultdict(list)
        for example in examples:
            for token in example:
                if token.word.tags[0].startswith(_OPEN_CLASSES):
                    self._substitutes[token.word.tags].append(token)

    def __call__(self, example: Example, rng: random.Random, rate: float) -> Example:
        """A copy with each such word swapped at `rate`. At twice that rate, it also loses half of its punctuation."""
        drop_rate = 0.5 if rng.random() < 2 * rate else 0.0
        changed: Example = []
        for token in example:
            substitutes = self._substitutes.get(token.word.tags)
            can_drop = changed and token.word.text in "、。" and not token.arc
            if rng.random() < rate and substitutes:
                changed.append(token._replace(rows=rng.choice(substitutes).rows))
            elif not (can_drop and rng.random() < drop_rate):
                changed.append(token)
        return changed

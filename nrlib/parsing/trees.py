"""Sentences as trees of bunsetsu (phrases: content words with their particles).

Japanese is head-final: each bunsetsu depends on one later bunsetsu, its head, and the last one is the root.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from nrlib.errors import NrlibError
from nrlib.parsing.morphemes import PARTICLE, SUFFIX, SYMBOL, Morpheme, analyse
from nrlib.parsing.words import Word, words_of

LABELS = ("D", "P", "A", "I")  # dependency, coordination, apposition, partial coordination
ROOT = -1  # the head of the bunsetsu that depends on none


@dataclass(frozen=True)
class Bunsetsu:
    """One phrase of a sentence, and its arc.

    Attributes:
        text: Its characters, with any spaces and punctuation that follow it.
        head: The index of the bunsetsu that it depends on, or -1 for the root.
        label: D (dependency), P (coordination), A (apposition) or I (partial coordination).
        confidence: A parser's probability of this head, from 0 to 1. None in a gold tree.
    """

    text: str
    head: int = ROOT
    label: str = "D"
    _gold_morphemes: tuple[Morpheme, ...] = field(default=(), compare=False, repr=False)
    confidence: float | None = field(default=None, compare=False)

    @cached_property
    def morphemes(self) -> tuple[Morpheme, ...]:
        """A KNP corpus's own morphemes, or else those of `analyse`. Blank text is one symbol."""
        return self._gold_morphemes or analyse(self.text) or (Morpheme(self.text, SYMBOL),)

    @property
    def content_word(self) -> int:
        """The index of its 主辞: the last morpheme that is no symbol, particle or suffix."""
        return self._last_morpheme_except(SYMBOL, PARTICLE, SUFFIX)

    @property
    def form_word(self) -> int:
        """The index of its 語形: the last morpheme that is no symbol."""
        return self._last_morpheme_except(SYMBOL)

    @property
    def has_formula(self) -> bool:
        """Whether one of its morphemes is a formula: MATH in the paper, as against WORD."""
        return any(morpheme.is_formula for morpheme in self.morphemes)

    def _last_morpheme_except(self, *parts_of_speech: str) -> int:
        indices = [index for index, morpheme in enumerate(self.morphemes) if morpheme.pos not in parts_of_speech]
        return indices[-1] if indices else 0  # as in CaboCha


class Place(NamedTuple):
    """Where a sentence stands in the file that it came from."""

    source: str  # the file's name
    line: int  # of the sentence's start, from 1
    start: int  # its first character, from 0
    end: int  # one past its last character
    row: int | None = None  # in a CSV or TSV file, its cell's row and column, from 1
    column: int | None = None

    def as_dict(self) -> dict[str, str | int]:
        """The fields by name, without those that do not apply."""
        return {name: value for name, value in self._asdict().items() if value is not None}


@dataclass(frozen=True)
class Sentence:
    """A dependency tree. `len` counts its bunsetsu.

    Attributes:
        bunsetsu: Its phrases in order. They spell its text exactly.
        id: Its name in a corpus, or in a parsed file.
        place: Where a parser found it: `source`, `line`, `start`, `end`, and in a table `row` and `column`.
    """

    bunsetsu: tuple[Bunsetsu, ...]
    id: str = ""
    place: Place | None = field(default=None, compare=False)

    @classmethod
    def from_chunks(cls, chunks: Iterable[str]) -> "Sentence":
        """A sentence ready for a parser that is given the bunsetsu.

        Args:
            chunks: The text of each bunsetsu, such as `["$x$を", "求めよ。"]`.

        Returns:
            The baseline's tree, in which each bunsetsu depends on the next.
        """
        texts = list(chunks)
        if isinstance(chunks, str) or not texts or not all(texts):
            raise NrlibError("a sentence needs a list of bunsetsu, none of them empty")
        heads = [*range(1, len(texts)), ROOT]
        return cls(tuple(map(Bunsetsu, texts, heads)))

    def __len__(self) -> int:
        return len(self.bunsetsu)

    @property
    def text(self) -> str:
        """The whole sentence."""
        return "".join(bunsetsu.text for bunsetsu in self.bunsetsu)

    @property
    def heads(self) -> list[int]:
        """The index of each bunsetsu's head, with -1 for the root."""
        return [bunsetsu.head for bunsetsu in self.bunsetsu]

    @property
    def morphemes(self) -> list[Morpheme]:
        """The morphemes of all its bunsetsu, in order."""
        return [morpheme for bunsetsu in self.bunsetsu for morpheme in bunsetsu.morphemes]

    @property
    def words(self) -> list[Word]:
        """Its words, each with `text`, `start`, `end`, `lemma`, `pos`, `subclass`, `upos`, `is_formula` and `bunsetsu`.

        They are read in the whole sentence's context, whereas `morphemes` are read a bunsetsu at a time.
        """
        return words_of([bunsetsu.text for bunsetsu in self.bunsetsu])

    @property
    def is_tree(self) -> bool:
        """Whether every arc points right, and the last bunsetsu is the only root."""
        heads = self.heads
        if not heads or heads[-1] != ROOT:
            return False
        return all(dependent < head < len(heads) for dependent, head in enumerate(heads[:-1]))

    @property
    def has_crossing(self) -> bool:
        """Whether an arc that starts under another ends beyond it."""
        heads = self.heads
        for dependent, head in enumerate(heads):
            if any(heads[inner] > head for inner in range(dependent + 1, min(head, len(heads)))):
                return True
        return False

    def with_arcs(self, heads: Sequence[int], labels: Sequence[str]) -> "Sentence":
        """A copy with other arcs, and no confidences.

        Args:
            heads: One index for each bunsetsu, with -1 for the root.
            labels: One label for each bunsetsu. A string such as `"APDD"` will do.
        """
        arcs = zip(self.bunsetsu, heads, labels, strict=True)
        bunsetsu = [replace(old, head=head, label=label, confidence=None) for old, head, label in arcs]
        return replace(self, bunsetsu=tuple(bunsetsu))


class Treebank(list[Sentence]):
    """A list of valid trees.

    Args:
        sentences: Any sentences. Those whose arcs form no tree are left out.

    Attributes:
        skipped: How many were left out.
    """

    def __init__(self, sentences: Iterable[Sentence] = ()) -> None:
        given = list(sentences)
        super().__init__(sentence for sentence in given if sentence.is_tree)
        self.skipped = len(given) - len(self)

    def with_heads(self, heads: Mapping[str, Sequence[int]]) -> list[Sentence]:
        """Turn a stored parse of this treebank back into trees.

        Args:
            heads: Each sentence's heads, by its id.

        Returns:
            The sentences in this treebank's order, with those heads and every label D.
        """
        if len({tree.id for tree in self}) < len(self):
            raise NrlibError("a stored parse finds its sentences by id, so each needs an id of its own")
        for tree in self:
            if tree.id not in heads or len(heads[tree.id]) != len(tree):
                raise NrlibError(f"the parse does not fit the sentence {tree.id!r}: was it made on another treebank?")
        return [tree.with_arcs(heads[tree.id], "D" * len(tree)) for tree in self]


def join(tree: Sentence, index: int) -> Sentence:
    """Make one bunsetsu of `index` and the next. It has the dependents of both, and the head of the right one."""
    parts = [replace(part, head=part.head - 1) if part.head > index else part for part in tree.bunsetsu]
    left, right = parts[index : index + 2]
    whole = Bunsetsu(left.text + right.text, right.head, right.label)
    return replace(tree, bunsetsu=(*parts[:index], whole, *parts[index + 2 :]))

"""Sentences as trees of bunsetsu (phrases: content words with their particles)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from nrlib.errors import NrlibError
from nrlib.parsing.morphemes import PARTICLE, SUFFIX, SYMBOL, Morpheme, analyse

LABELS = ("D", "P", "A", "I")  # dependency, coordination, apposition, partial coordination
_SHOWN = 10  # trees of a treebank that Jupyter draws


@dataclass(frozen=True)
class Bunsetsu:
    """`head` is the index of the bunsetsu that this one depends on, or -1 for the root."""

    text: str
    head: int = -1
    label: str = "D"
    _given: tuple[Morpheme, ...] = field(default=(), compare=False, repr=False)  # a corpus's own morphemes
    confidence: float | None = field(default=None, compare=False)  # a parser's probability of this head

    @cached_property
    def morphemes(self) -> tuple[Morpheme, ...]:
        return self._given or analyse(self.text) or (Morpheme(self.text, SYMBOL),)

    @property
    def content_word(self) -> int:
        """The index of its 主辞: the last morpheme that is no symbol, particle or suffix."""
        return self._last_but(SYMBOL, PARTICLE, SUFFIX)

    @property
    def form_word(self) -> int:
        """The index of its 語形: the last morpheme that is no symbol."""
        return self._last_but(SYMBOL)

    @property
    def has_formula(self) -> bool:
        return any(morpheme.is_formula for morpheme in self.morphemes)

    def _last_but(self, *skipped: str) -> int:
        return max((i for i, morpheme in enumerate(self.morphemes) if morpheme.pos not in skipped), default=0)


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
    bunsetsu: tuple[Bunsetsu, ...]
    id: str = ""
    place: Place | None = field(default=None, compare=False)

    @classmethod
    def from_chunks(cls, chunks: Iterable[str]) -> "Sentence":
        """A sentence ready for a parser, with each bunsetsu on the next: the baseline's tree."""
        texts = list(chunks)
        if isinstance(chunks, str) or not texts or not all(texts):
            raise NrlibError("a sentence needs a list of bunsetsu, none of them empty")
        return cls(tuple(Bunsetsu(text, i + 1 if i + 1 < len(texts) else -1) for i, text in enumerate(texts)))

    def __len__(self) -> int:
        return len(self.bunsetsu)

    def _repr_png_(self) -> bytes | None:
        """Jupyter shows a tree as its arc diagram."""
        from nrlib.viz.diagrams import MAX_BUNSETSU, draw_arcs  # matplotlib is slow to import
        from nrlib.viz.theme import png

        return png(draw_arcs(self)) if len(self) <= MAX_BUNSETSU else None

    @property
    def text(self) -> str:
        return "".join(bunsetsu.text for bunsetsu in self.bunsetsu)

    @property
    def heads(self) -> list[int]:
        return [bunsetsu.head for bunsetsu in self.bunsetsu]

    @property
    def morphemes(self) -> list[Morpheme]:
        return [morpheme for bunsetsu in self.bunsetsu for morpheme in bunsetsu.morphemes]

    @property
    def is_tree(self) -> bool:
        """Every arc points right, and the last bunsetsu is the only root."""
        heads = self.heads
        return heads[-1:] == [-1] and all(i < head < len(heads) for i, head in enumerate(heads[:-1]))

    @property
    def has_crossing(self) -> bool:
        return any(j < first < second for (_, first), (j, second) in combinations(enumerate(self.heads), 2))

    def with_arcs(self, heads: Sequence[int], labels: Sequence[str]) -> "Sentence":
        arcs = zip(self.bunsetsu, heads, labels, strict=True)
        return replace(self, bunsetsu=tuple(Bunsetsu(b.text, head, label, b._given) for b, head, label in arcs))


class Treebank(list[Sentence]):
    """The valid trees among some sentences; `skipped` counts the rest."""

    def __init__(self, sentences: Iterable[Sentence] = ()) -> None:
        given = list(sentences)
        super().__init__(sentence for sentence in given if sentence.is_tree)
        self.skipped = len(given) - len(self)

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display(*self[:_SHOWN])
        if not 0 < len(self) <= _SHOWN:
            print(f"{len(self):,} sentences in all")

    def with_heads(self, heads: Mapping[str, Sequence[int]]) -> list[Sentence]:
        """A stored parse as trees, in this treebank's order: `heads` gives each sentence's by its id."""
        if len({tree.id for tree in self}) < len(self):
            raise NrlibError("a stored parse finds its sentences by id, so each needs an id of its own")
        if missing := [tree.id for tree in self if tree.id not in heads or len(heads[tree.id]) != len(tree)]:
            raise NrlibError(f"the parse does not fit the sentence {missing[0]!r}: was it made on another treebank?")
        return [tree.with_arcs(heads[tree.id], "D" * len(tree)) for tree in self]

"""What every reader yields: prose in pieces that remember where they stood."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

MAX_DEPTH = 50  # of lists, quotations, braces and environments


class Piece(NamedTuple):
    """Text that stands for the source's characters from `start` up to `end`."""

    text: str
    start: int = 0
    end: int = 0

    @classmethod
    def at(cls, text: str, start: int) -> "Piece":
        return cls(text, start, start + len(text))

    def spans(self) -> Iterator[tuple[int, int]]:
        """The source of each character other than a space."""
        if len(self.text) == self.end - self.start:
            return ((n, n + 1) for n, c in enumerate(self.text, self.start) if not c.isspace())
        return ((self.start, self.end) for c in self.text if not c.isspace())


BREAK = Piece("\n\n")  # between paragraphs; a sentence may still run on through a displayed formula
WALL = Piece("\n\n\n")  # around a cell or heading: no sentence crosses it


class TooDeep(ValueError):
    def __init__(self) -> None:
        super().__init__(f"it is nested too deeply (the limit is {MAX_DEPTH} levels)")


def located(texts: Iterable[str], source: str, start: int, end: int) -> Iterator[Piece]:
    """For libraries that give no offsets: find each text in turn, letter by letter if markup interrupts it."""
    for text in texts:
        for part in [text] if text.isspace() or source.find(text, start, end) >= 0 else text:
            if part.isspace() or (found := source.find(part, start, end)) < 0:
                yield Piece(part, start, start)
            else:
                yield Piece.at(part, found)
                start = found + len(part)

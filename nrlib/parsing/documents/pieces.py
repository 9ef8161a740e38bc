"""What every reader makes: prose in pieces that remember where they stood, and the regions that it left out."""

import re
from array import array
from bisect import bisect_right
from functools import cached_property
from typing import Literal, NamedTuple

from nrlib.parsing.japanese import CONTINUATION, HIRAGANA
from nrlib.parsing.trees import Place

MAX_DEPTH = 50  # of lists, quotations and braces

Reason = Literal["code", "comment", "preamble", "picture", "hidden", "front matter"]
Cell = tuple[int, int]  # a table's row and column, from 1

# Prose has three kinds of line break. "\n" is the third: plain text's, which may be either of these.
SOFT_BREAK = "\v"  # only the source's line ends, as in LaTeX and HTML
HARD_BREAK = "\f"  # the author asked for a new line, as with <br>

BLANK = r"$\square$"  # an empty answer box, or a formula that is only drawn; it is parsed as one noun

_AFTER_WORD = re.compile(rf"[^\s{HIRAGANA}、，,。．.(（]\s*$")
_FINISHED = re.compile(r"[。．.！？!?][)）」]*\s*$")


class TooDeep(ValueError):
    def __init__(self) -> None:
        super().__init__(f"it is nested too deeply (the limit is {MAX_DEPTH} levels)")


class Source:
    """A file's name and text."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text

    @cached_property
    def _line_ends(self) -> "array[int]":
        return array("q", (match.end() for match in re.finditer("\n", self.text)))

    def place(self, start: int, end: int) -> Place:
        """Where the text's characters from `start` up to `end` are in the file."""
        return Place(self.name, bisect_right(self._line_ends, start) + 1, start, end)


class Piece(NamedTuple):
    """Prose that stands for the characters of `source` from `start` up to `end`. White space needs no source."""

    text: str
    source: Source | None = None
    start: int = 0
    end: int = 0
    cell: Cell | None = None


BREAK = Piece("\n\n")  # between paragraphs; a sentence may still run on through a displayed formula
WALL = Piece("\n\n\n")  # around a cell, item or heading: no sentence crosses it


class Omission(NamedTuple):
    """Characters that a reader left out on purpose."""

    reason: Reason
    source: Source
    start: int
    end: int


class Fault(NamedTuple):
    """Something that could not be read."""

    place: Place
    message: str


class Reading:
    """What a reader has made of one document so far."""

    def __init__(self) -> None:
        self.sources: list[Source] = []  # all whose Japanese must be accounted for
        self.pieces: list[Piece] = []
        self.omissions: list[Omission] = []
        self.faults: list[Fault] = []
        self.cell: Cell | None = None  # where prose is being added, inside a table
        self._interrupted: list[list[Piece]] = []  # the prose around each open aside
        self._asides: list[Piece] = []  # those that wait for a sentence to end

    def add(self, text: str, source: Source, start: int, end: int) -> None:
        """Add prose that stands for the source's characters from `start` up to `end`."""
        if text:
            self.pieces.append(Piece(text, source, start, end, self.cell))

    def space(self, text: str = " ") -> None:
        """Add a space or a line break."""
        self.pieces.append(Piece(text))

    def leave_out(self, reason: Reason, source: Source, start: int, end: int) -> None:
        self.omissions.append(Omission(reason, source, start, end))

    def end_paragraph(self) -> None:
        if self._asides and _FINISHED.search(self.last_words()):
            self.wall()
        elif not self.pieces or self.pieces[-1] not in (BREAK, WALL):
            self.pieces.append(BREAK)

    def wall(self) -> None:
        """End the sentence, whatever follows."""
        self.pieces.append(WALL)
        if not self._interrupted:
            self.pieces += self._asides
            self._asides = []

    def open_aside(self) -> None:
        """Start a footnote, caption or the like. It comes after its paragraph, so that it cuts no sentence."""
        self._interrupted.append(self.pieces)
        self.pieces = []

    def close_aside(self) -> None:
        if self._interrupted:
            self._asides += [*self.pieces, WALL]
            self.pieces = self._interrupted.pop()

    def set_aside(self, first: int) -> None:
        """Make an aside of the pieces from the index `first` on."""
        self._asides += [*self.pieces[first:], WALL]
        del self.pieces[first:]

    def finish(self) -> None:
        """Put all that still waits among the pieces."""
        while self._interrupted:
            self.close_aside()
        self.wall()

    def lacks_word(self, text: str, position: int = 0) -> bool:
        """Whether the text from `position` on opens with a particle, and the prose so far has no word for it."""
        return bool(CONTINUATION.match(text, position)) and not _AFTER_WORD.search(self.last_words())

    def last_words(self) -> str:
        """The end of the prose so far."""
        return "".join(piece.text[-10:] for piece in self.pieces[-8:])


def as_word(code: str) -> str:
    """Inline code or an address as a word of its sentence, whose dollars open no formula."""
    return " ".join(code.split()).replace("$", r"\$")

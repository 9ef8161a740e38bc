"""From pieces of prose to sentences that know their place."""

import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import groupby

from nrlib.errors import NrlibError
from nrlib.parsing.documents.pieces import WALL, Piece, Source
from nrlib.parsing.documents.sentences import split_sentences
from nrlib.parsing.trees import Place

_WORD = re.compile(r"\S{1,200}")  # bounded, because a line of Japanese is one long word


def placed_sentences(pieces: Iterable[Piece], name: str, limit: int) -> Iterator[tuple[str, Place]]:
    """Each sentence with its place. No more than a paragraph is held, which may have `limit` characters."""
    trail = _Trail()
    for is_wall, section in groupby(pieces, lambda piece: piece is WALL):
        if not is_wall:
            for sentence in split_sentences(_paragraphs(trail.following(section), name, limit)):
                yield sentence, trail.place_of(sentence)


def _paragraphs(pieces: Iterable[Piece], name: str, limit: int) -> Iterator[str]:
    """The prose between blank lines."""
    held = io.StringIO()
    line_is_blank = False
    for piece in pieces:
        for part in re.split("(\n)", piece.text) if "\n" in piece.text else [piece.text]:
            if part == "\n" and line_is_blank:
                yield held.getvalue()
                held = io.StringIO()
            line_is_blank = part == "\n" or (line_is_blank and not part.strip())
            held.write(part)
        if held.tell() > limit:
            raise NrlibError(f"a paragraph of {name} is over the limit of {limit:,} characters")
    yield held.getvalue()


class _Trail:
    """The pieces that have gone to be cut and have not yet come back in a sentence.

    Cutting changes only white space, so a sentence's other characters are the next ones that the pieces hold.
    """

    def __init__(self) -> None:
        self._pieces: deque[Piece] = deque()
        self._used = 0  # characters of the first piece's text

    def following(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        for piece in pieces:
            if piece.text.strip():
                self._pieces.append(piece)
            yield piece

    def place_of(self, sentence: str) -> Place:
        """A sentence that runs on into another file has the place of its part in the first."""
        parts = list(self._take(len("".join(sentence.split()))))
        first = parts[0][0]
        assert first.source
        spans: dict[Source, tuple[int, int]] = {}  # a notebook has a source for each cell
        for piece, start, end in parts:
            if piece.source and piece.source.name == first.source.name:
                earliest, latest = spans.get(piece.source, (start, end))
                spans[piece.source] = min(earliest, start), max(latest, end)
        places = [source.place(*span) for source, span in spans.items()]
        place = places[0]._replace(end=max(other.end for other in places))
        return place._replace(row=first.cell[0], column=first.cell[1]) if first.cell else place

    def _take(self, count: int) -> Iterator[tuple[Piece, int, int]]:
        """The pieces of the next `count` characters other than white space, and where their words start and end."""
        while count:
            piece = self._pieces[0]
            word = _WORD.search(piece.text, self._used)
            if not word:
                self._pieces.popleft()
                self._used = 0
                continue
            self._used = min(word.end(), word.start() + count)
            count -= self._used - word.start()
            if len(piece.text) == piece.end - piece.start:
                yield piece, piece.start + word.start(), piece.start + self._used
            else:
                yield piece, piece.start, piece.end

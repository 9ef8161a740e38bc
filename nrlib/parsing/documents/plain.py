"""The prose of plain text and of a table's cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from nrlib.parsing.documents.pieces import BREAK, WALL, Piece, located

_FINISHED = re.compile(r"(?:[。．！？]|[^\x00-\x7f][.!?])[)）]*\s*$")
_RESTING = 2_000  # characters after which a paragraph may end at a finished line, so that no text is held whole


def text_pieces(lines: Iterable[str]) -> Iterator[Piece]:
    start = held = 0
    for line in lines:
        yield Piece.at(line, start)
        start, held = start + len(line), 0 if line.isspace() else held + len(line)
        if held > _RESTING and _FINISHED.search(line[-20:]):
            held = 0
            yield BREAK


def cell_pieces(source: str, delimiters: str) -> Iterator[Piece]:
    """The cells are separated by the first of `delimiters` that the first row has outside quotes and formulas."""
    first_row = re.sub(r'"[^"]*"|\$[^$\n]*\$', "", source[:10_000]).lstrip().partition("\n")[0]
    delimiter = next((mark for mark in delimiters if mark in first_row), delimiters[0])
    file, start = io.StringIO(source), 0
    for row in csv.reader(file, delimiter=delimiter, strict=True):
        for cell in row:
            for piece in located(filter(None, re.split('(")', cell)), source, start, file.tell()):
                start = piece.end
                yield piece
            yield WALL

"""Plain text, read a line at a time so that it may be of any length."""

import re
from collections import deque
from collections.abc import Iterable, Iterator

from nrlib.parsing.documents.lines import BULLET
from nrlib.parsing.documents.pieces import BREAK, Piece, Source
from nrlib.parsing.trees import Place

_FINISHED = re.compile(r"(?:[。．！？]|[^\x00-\x7f][.!?])[)）]*\s*$")
_RESTING = 2_000  # characters after which a paragraph ends with the next sentence to end a line


class _Stream(Source):
    """A source that keeps no text, and forgets the lines before the last place that was asked for."""

    def __init__(self, name: str) -> None:
        super().__init__(name, "")
        self.lines: deque[tuple[int, int]] = deque()  # the number and end of each line that is not blank

    def place(self, start: int, end: int) -> Place:
        while self.lines[0][1] <= start:
            self.lines.popleft()
        return Place(self.name, self.lines[0][0], start, end)


def text_pieces(lines: Iterable[str], name: str) -> Iterator[Piece]:
    """All of the text is prose."""
    stream = _Stream(name)
    end = 0
    held = 0  # characters since the last paragraph ended
    open_quotations = 0
    for number, line in enumerate(lines, 1):
        start, end = end, end + len(line)
        if line.isspace():
            held = open_quotations = 0
            yield BREAK
            continue
        if held > _RESTING and BULLET.match(line):
            held = 0
            yield BREAK
        stream.lines.append((number, end))
        yield Piece(line, stream, start, end)
        held += len(line)
        open_quotations += line.count("「") - line.count("」")
        patience = 2 * _RESTING if open_quotations > 0 else _RESTING
        if held > patience and _FINISHED.search(line[-20:]):
            held = open_quotations = 0
            yield BREAK


def line_sentences(lines: Iterable[str], name: str) -> Iterator[tuple[str, Place]]:
    """Each line that is not blank as one sentence, spaces and all."""
    start = 0
    for number, line in enumerate(lines, 1):
        text = line.removesuffix("\n")
        if text.strip():
            yield text, Place(name, number, start, start + len(text))
        start += len(line)

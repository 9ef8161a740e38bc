"""The account of a document's Japanese: each character is prose, or left out for a reason, or else a fault.

The readers say what they kept and what they left out. Whatever they did not mention is found here, so a construct that
a reader misunderstands gives an error and no silent loss.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nrlib.parsing.documents.pieces import Fault, Omission, Reading, Reason, Source
from nrlib.parsing.japanese import LETTERS
from nrlib.parsing.trees import Place

_RUN = re.compile(f"[{LETTERS}]+")
_OPEN, _SETTLED = b"\0", b"\1"  # a character's state in the account


class Region(NamedTuple):
    """A part of a document that is left out on purpose, and the number of Japanese characters in it."""

    reason: Reason
    place: Place
    characters: int

    def __str__(self) -> str:
        where = f"{self.place.source or 'the text'}, line {self.place.line}"
        return f"{where}: {self.reason}, {self.characters:,} Japanese character{'s' * (self.characters > 1)}"


def settle(reading: Reading) -> tuple[list[Region], list[Fault]]:
    """The regions that hold Japanese, in order, and a fault for each line with Japanese that is unaccounted for."""
    accounts = {source: _open_account(source) for source in reading.sources}
    for piece in reading.pieces:
        if piece.source and not piece.text.isascii():
            _credit(accounts[piece.source], piece.source.text, piece.text, piece.start, piece.end)

    order = {source: number for number, source in enumerate(reading.sources)}

    def outermost_first(omission: Omission) -> tuple[int, int, int]:
        return order[omission.source], omission.start, -omission.end

    regions = []
    for reason, source, start, end in sorted(reading.omissions, key=outermost_first):
        if characters := accounts[source].count(_OPEN, start, end):
            accounts[source][start:end] = _SETTLED * (end - start)
            regions.append(Region(reason, source.place(start, end), characters))
    return regions, [fault for source, account in accounts.items() for fault in _losses(source, account)]


def _open_account(source: Source) -> bytearray:
    """A byte for each character. Only the Japanese ones are open."""
    account = bytearray(_SETTLED * len(source.text))
    for run in _RUN.finditer(source.text):
        account[run.start() : run.end()] = _OPEN * len(run[0])
    return account


def _credit(account: bytearray, text: str, prose: str, start: int, end: int) -> None:
    """Settle those characters from `start` up to `end` that really are in the prose which stands for them."""
    if len(prose) == end - start and text.startswith(prose, start):
        account[start:end] = _SETTLED * len(prose)
        return
    kept = 0
    for run in _RUN.finditer(text, start, end):
        if (found := prose.find(run[0], kept)) >= 0:
            kept = found + len(run[0])
            account[run.start() : run.end()] = _SETTLED * len(run[0])


def _losses(source: Source, account: bytearray) -> Iterator[Fault]:
    position = 0
    while (start := account.find(_OPEN, position)) >= 0:
        line_end = source.text.find("\n", start)
        position = line_end if line_end >= 0 else len(source.text)
        excerpt = source.text[start : min(position, start + 12)]
        yield Fault(source.place(start, position), f"could not read {excerpt!r}: is the markup around it closed?")

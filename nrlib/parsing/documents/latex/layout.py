"""The tables and floats that are open. They are read as asides, since one may stand in the middle of a sentence."""

from typing import NamedTuple

from nrlib.parsing.documents.pieces import Cell, Reading

_MOST_NESTED = 5  # an \end looks no further for its \begin


class _Environment(NamedTuple):
    name: str
    depth: int  # of the groups around it
    is_table: bool
    cell_around: Cell | None


class Layout:
    def __init__(self, reading: Reading) -> None:
        self.column_span = 1  # of the current cell
        self._reading = reading
        self._open: list[_Environment] = []

    def open(self, name: str, depth: int, is_table: bool) -> None:
        self._open.append(_Environment(name, depth, is_table, self._reading.cell))
        self._reading.open_aside()
        if is_table:
            self._reading.cell = (1, 1)

    def is_open(self, name: str) -> bool:
        return any(environment.name == name for environment in self._open[-_MOST_NESTED:])

    def close(self, name: str) -> None:
        """Close it, and those within it that were left open."""
        while self._close_innermost() != name:
            pass

    def close_all(self) -> None:
        while self._open:
            self._close_innermost()

    def _close_innermost(self) -> str:
        environment = self._open.pop()
        self._reading.close_aside()
        self._reading.cell = environment.cell_around
        self.column_span = 1
        return environment.name

    def in_table(self, depth: int) -> bool:
        """Whether & and a line's end part cells at this depth of groups."""
        return bool(self._open) and self._open[-1].is_table and self._open[-1].depth == depth

    def next_cell(self) -> None:
        row, column = self._reading.cell or (1, 1)
        self._move_to((row, column + self.column_span))

    def next_row(self) -> None:
        row, _ = self._reading.cell or (1, 1)
        self._move_to((row + 1, 1))

    def _move_to(self, cell: Cell) -> None:
        self._reading.wall()
        self._reading.cell = cell
        self.column_span = 1

"""The rows and columns of an HTML table."""

import re

from turbohtml import Element

from nrlib.parsing.documents.pieces import Cell


class Table:
    """Numbers the cells of a table, some of which span several rows or columns."""

    def __init__(self) -> None:
        self.row = 0
        self._column = 1
        self._filled_to: dict[int, int] = {}  # for a column, the last row that a cell above reaches

    def next_row(self) -> None:
        self.row += 1
        self._column = 1

    def next_cell(self, cell: Element) -> Cell:
        self.row = max(self.row, 1)  # within MathML the parser supplies no row
        while self._filled_to.get(self._column, 0) >= self.row:
            self._column += 1
        first = self._column
        self._column += _span(cell, "colspan")
        self._filled_to |= dict.fromkeys(range(first, self._column), self.row + _span(cell, "rowspan") - 1)
        return self.row, first


def _span(cell: Element, attribute: str) -> int:
    digits = re.match("[1-9][0-9]{0,2}", cell.attr(attribute) or "")
    return int(digits[0]) if digits else 1

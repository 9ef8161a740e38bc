"""The part of the solver that calculates: two recurrent cells, each of which reads one column of digits at a time.

The first sweep, from the units up, finds which operand is larger. The second writes the digits. All that passes
from one column to the next is one symbol that the cell itself wrote: the order so far, or the carry.
So a column of a 100-digit sum is one of the same few thousand cases as a column of a 3-digit sum.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from nrlib.arithmetic.solver.cells import Cell
from nrlib.arithmetic.solver.teacher import EQUAL, next_column, next_order
from nrlib.arithmetic.solver.tokens import digits_of, number_of

SYMBOLS = ("+", "-", "^", "*")


class Operation(NamedTuple):
    left: int
    operator: str
    right: int

    @property
    def columns(self) -> int:
        """One more than the longer operand has, for the last carry."""
        return 1 + max(len(str(operand).removeprefix("-")) for operand in (self.left, self.right))

    @property
    def heading(self) -> tuple[int, int, int]:
        """The operator and the two signs, which every column is shown."""
        return SYMBOLS.index(self.operator), int(self.left < 0), int(self.right < 0)

    def digit_pairs(self, columns: int) -> list[tuple[int, int]]:
        return list(zip(digits_of(self.left, columns), digits_of(self.right, columns), strict=True))


class Calculator(nn.Module):
    """Works out `left operator right` for integers of any size."""

    def __init__(self, width: int, depth: int) -> None:
        super().__init__()
        # (order so far, digit, digit) → order
        self.compare = Cell((3, 10, 10), (3,), width, depth)
        # (operator, sign, sign, order, carry, digit, digit) → digit, carry, sign
        self.write = Cell((len(SYMBOLS), 2, 2, 3, 2, 10, 10), (10, 2, 2), width, depth)

    def forward(self, operations: Sequence[Operation]) -> list[int]:
        """The result that it writes for each operation."""
        columns = max(operation.columns for operation in operations)
        pairs = self._tensor([operation.digit_pairs(columns) for operation in operations])  # (operations, columns, 2)
        headings = self._tensor([operation.heading for operation in operations])  # (operations, 3)
        order = torch.full_like(headings[:, :1], EQUAL)
        for pair in pairs.unbind(1):
            (order,) = _choices(self.compare, order, pair)
        carry = torch.zeros_like(order)
        digits = []
        for pair in pairs.unbind(1):
            digit, carry, negative = _choices(self.write, headings, order, carry, pair)
            digits.append(digit)
        written = zip(torch.cat(digits, 1).tolist(), negative[:, 0].tolist(), strict=True)
        return [number_of(row, sign) for row, sign in written]

    def loss(self, operations: Sequence[Operation]) -> Tensor:
        """The cross-entropy of every output in every column, given the right order and carry. A mean over columns."""
        comparisons, writings = [], []
        for operation in operations:
            pairs = operation.digit_pairs(operation.columns)
            heading = operation.heading
            order, carry = EQUAL, 0
            for pair in pairs:
                new_order = next_order(order, *pair)
                comparisons.append((order, *pair, new_order))
                order = new_order
            for pair in pairs:
                column = next_column(operation.operator, bool(heading[1]), bool(heading[2]), order, carry, *pair)
                writings.append((*heading, order, carry, *pair, *column))
                carry = column.carry
        return _loss(self.compare, self._tensor(comparisons)) + _loss(self.write, self._tensor(writings))

    def _tensor(self, rows: object) -> Tensor:
        return torch.tensor(rows, dtype=torch.long, device=self.write.offsets.device)


def _choices(cell: Cell, *symbols: Tensor) -> list[Tensor]:
    """The likeliest symbol of each of the cell's outputs, as (operations, 1)."""
    return [logits.argmax(1, keepdim=True) for logits in cell(torch.cat(symbols, 1))]


def _loss(cell: Cell, rows: Tensor) -> Tensor:
    """Each row holds the cell's inputs, and then its right outputs."""
    inputs, targets = rows.split([len(cell.offsets), len(cell.outputs)], 1)
    losses = map(functional.cross_entropy, cell(inputs), targets.unbind(1))
    return torch.stack(list(losses)).sum()

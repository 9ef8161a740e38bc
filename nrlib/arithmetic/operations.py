"""Arith: single operations such as `a = 512 - 77, a =`, which a model learns first, like a times table."""

import random
from dataclasses import dataclass
from string import ascii_lowercase

from nrlib.arithmetic.generators import check_count, check_split
from nrlib.arithmetic.language import OPERATORS, Equation, Problem
from nrlib.errors import NrlibError

# Of an operation's 26 names, one is kept for testing and one for validation.
_NAME_SLOTS = {"test": range(1), "validation": range(1, 2), "train": range(2, 26)}


@dataclass(frozen=True)
class OperationTable:
    """Every operation on two operands within ±`limit`, numbered from 0.

    With `literals`, only those in which an operand is from 0 to `literals` - 1. No format can produce any other.
    """

    limit: int
    literals: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.limit <= 1_000_000:
            raise NrlibError(f"the Arith limit must be from 0 to 1,000,000, not {self.limit}")

    def __len__(self) -> int:
        values, literals = self._counts()
        pairs = values * literals + literals * (values - literals) if literals else values**2
        return pairs * len(OPERATORS)

    def problem(self, number: int, split: str, variant: int = 0) -> Problem:
        """The operation of that number, under one of the split's names. `variant` picks among those."""
        pair, symbol = divmod(number, len(OPERATORS))
        left, right = self._operands(pair)
        slots = _NAME_SLOTS[split]
        name = ascii_lowercase[(pair + symbol + slots[variant % len(slots)]) % 26]
        return Problem((Equation(name, left, list(OPERATORS)[symbol], right),), name)

    def sample(self, split: str, count: int, seed: int = 0) -> list[Problem]:
        """Distinct problems of a split."""
        check_split(split)
        variants = len(_NAME_SLOTS[split])
        check_count(count, len(self) * variants, 1)
        drawn = random.Random(f"arith/{split}/{seed}").sample(range(len(self) * variants), count)
        return [self.problem(index // variants, split, index % variants) for index in drawn]

    def _counts(self) -> tuple[int, int]:
        return 2 * self.limit + 1, min(self.literals, self.limit + 1)

    def _operands(self, pair: int) -> tuple[int, int]:
        values, literals = self._counts()
        if not literals:
            return pair // values - self.limit, pair % values - self.limit
        value, literal = divmod(pair, literals)
        if value < values:  # first come those with the literal on the right
            return value - self.limit, literal
        right = value - values - self.limit
        return literal, right if right < 0 else right + literals  # two literals were counted above


def generate_arith(split: str, count: int, seed: int = 0, limit: int = 1000) -> list[Problem]:
    """A list of `count` distinct single operations, with all four operators, on operands from -`limit` to `limit`.

    Arith is a table to memorise, so any operation may occur in any `split`, but under another name in each.
    """
    return OperationTable(limit).sample(split, count, seed)

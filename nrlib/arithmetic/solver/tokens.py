"""Lines and numbers as the small whole numbers that the network reads."""

import random
from collections.abc import Iterable
from itertools import product

from nrlib.arithmetic.solver.scratchpad import KINDS, Field, Line

# A name is read as its number, in three digits of base 16. So its length does not matter.
NAME_BASE, NAME_DIGITS = 16, 3
MAX_NAMES = NAME_BASE**NAME_DIGITS
NO_NAME = (NAME_BASE,) * NAME_DIGITS
ALL_NAMES = list(product(range(NAME_BASE), repeat=NAME_DIGITS))

_OPERAND_TYPES = (type(None), int, str)
SHAPE = (len(KINDS), len(_OPERAND_TYPES), len(_OPERAND_TYPES))  # how many values each part of a shape can take

Names = dict[Field, tuple[int, ...]]


def shape(line: Line) -> tuple[int, int, int]:
    """A line's kind, and for each operand whether it is nothing, a number or a name."""
    return KINDS.index(line.kind), _OPERAND_TYPES.index(type(line.left)), _OPERAND_TYPES.index(type(line.right))


def number_names(lines: Iterable[Line]) -> Names:
    """Number the names in the order in which they were typed."""
    return dict(zip(_names(lines), ALL_NAMES, strict=False))


def number_names_alike(lines: Iterable[Line], rng: random.Random) -> Names:
    """For training: random numbers from a few digits, so that a short page has the near misses of a long one."""
    names = _names(lines)
    digits = rng.choice([2, 3, 4])
    while digits**NAME_DIGITS < len(names):
        digits += 1
    numbers = list(product(*(rng.sample(range(NAME_BASE), digits) for _ in range(NAME_DIGITS))))
    return dict(zip(names, rng.sample(numbers, len(names)), strict=True))


def digits_of(number: int, columns: int) -> list[int]:
    """A number's digits from the units up, without its sign, and with zeros to fill the columns."""
    return list(map(int, str(number).removeprefix("-").zfill(columns)[::-1]))


def number_of(digits: Iterable[int], negative: bool) -> int:
    """The number with that sign, and those digits from the units up."""
    return int("-" * negative + "".join(map(str, digits))[::-1])


def _names(lines: Iterable[Line]) -> list[Field]:
    return list(dict.fromkeys(line.name for line in lines if line.name is not None))

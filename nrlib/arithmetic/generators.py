"""Seeded problems in the thesis's three formats, and its Arith pretraining data."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from string import ascii_lowercase

from nrlib.arithmetic.language import OPERATORS, Equation, Problem
from nrlib.errors import NrlibError, unknown

SPLITS = ("train", "validation", "test")
MAX_LENGTH = 10_000
MAX_EQUATIONS = 20_000_000  # in one request; they are held in memory, about 4 GB at the limit
_ARITH_SLOTS = {"test": range(1), "validation": range(1, 2), "train": range(2, 26)}  # an operation's 26 names


@dataclass(frozen=True, kw_only=True)
class Language:
    """What problems are made of. The defaults are the thesis's; less makes a cheaper task."""

    operators: str = "+-"
    letters: int = 26
    numbers: int = 100  # literals are 0 to numbers - 1
    split_seed: int = 42  # gives the split that the literals of the thesis's Table 4 come from

    def __post_init__(self) -> None:
        if not self.operators or len(set(self.operators) & set(OPERATORS)) != len(self.operators):
            raise NrlibError(f"operators must be some of + - ^ *, each once, as in '+-'; got {self.operators!r}")
        if not 3 <= self.letters <= 26:
            raise NrlibError(f"letters must be from 3 to 26, not {self.letters}")
        if not 10 <= self.numbers <= 1_000_000:
            raise NrlibError(f"numbers must be from 10 to 1,000,000, not {self.numbers}")

    @cache  # noqa: B019 (a few small, frozen values)
    def literals(self, split: str) -> tuple[int, ...]:
        """The numbers that a split's problems may show: 80% train, 10% validation, 10% test."""
        _check_split(split)
        tenth = self.numbers // 10
        order = random.Random(self.split_seed).sample(range(self.numbers), self.numbers)
        parts = {"test": order[:tenth], "validation": order[tenth : 2 * tenth], "train": order[2 * tenth :]}
        return tuple(sorted(parts[split]))

    def names(self, needed: int) -> list[str]:
        """Single letters, then longer names once a problem has more variables than that."""
        names: list[str] = []
        width = 0
        while len(names) < needed:
            width += 1
            names += map("".join, product(ascii_lowercase[: self.letters], repeat=width))
        return names


THESIS = Language()


def generate(
    format: int, length: int, split: str, count: int, seed: int = 0, language: Language = THESIS
) -> list[Problem]:
    """Distinct problems of `length` + 1 shuffled equations. A larger `count` only adds to the list.

    Format 1 assigns numbers and format 2 operations, and any variable is asked for.
    Format 3 is a chain, and its end is asked for.
    """
    if format not in (1, 2, 3):
        raise NrlibError(f"format must be 1, 2 or 3, not {format}")
    if not 0 <= length <= MAX_LENGTH:
        raise NrlibError(f"length must be from 0 to {MAX_LENGTH:,}, not {length}")
    names, literals, operators = language.names(length + 1), language.literals(split), language.operators
    _check_count(count, _distinct(format, length, len(names), len(literals), len(operators)), length + 1)
    rng = random.Random(f"{format}/{length}/{split}/{seed}")
    problems: dict[Problem, None] = {}
    while len(problems) < count:
        problems[_draw(rng, format, rng.sample(names, length + 1), literals, operators)] = None
    return list(problems)


def generate_arith(split: str, count: int, seed: int = 0, limit: int = 1000) -> list[Problem]:
    """Distinct single operations, with all four operators, on operands from -`limit` to `limit`.

    Arith is a table to memorise, so any operation may occur in any split. Each has one variable name
    kept for validation and one for testing, so that no problem occurs in two splits.
    """
    total = arith_size(split, limit)
    _check_count(count, total, 1)
    slots, problems = _ARITH_SLOTS[split], []
    for index in random.Random(f"arith/{split}/{seed}").sample(range(total), count):
        operation, slot = divmod(index, len(slots))
        operands, symbol = divmod(operation, len(OPERATORS))
        left, right = divmod(operands, 2 * limit + 1)
        name = ascii_lowercase[(operands + symbol + slots[slot]) % 26]
        problems.append(Problem((Equation(name, left - limit, list(OPERATORS)[symbol], right - limit),), name))
    return problems


def arith_size(split: str, limit: int) -> int:
    """How many distinct Arith problems a split has."""
    _check_split(split)
    if not 0 <= limit <= 1_000_000:
        raise NrlibError(f"the Arith limit must be from 0 to 1,000,000, not {limit}")
    return (2 * limit + 1) ** 2 * len(OPERATORS) * len(_ARITH_SLOTS[split])


def hop(rng: random.Random, name: str, source: str, literals: Sequence[int | str], operators: str) -> Equation:
    """An equation that defines `name` from `source`, with the literal on either side."""
    literal, symbol = rng.choice(literals), rng.choice(operators)
    return Equation(name, source, symbol, literal) if rng.random() < 0.5 else Equation(name, literal, symbol, source)


def _draw(rng: random.Random, format: int, names: list[str], literals: Sequence[int], operators: str) -> Problem:
    if format == 1:
        equations = [Equation(name, rng.choice(literals)) for name in names]
    elif format == 2:
        equations = [Equation(n, rng.choice(literals), rng.choice(operators), rng.choice(literals)) for n in names]
    else:
        equations = [Equation(names[0], rng.choice(literals))]
        equations += [hop(rng, names[i], names[i - 1], literals, operators) for i in range(1, len(names))]
    rng.shuffle(equations)
    return Problem(tuple(equations), names[-1])


def _distinct(format: int, length: int, names: int, literals: int, operators: int) -> int:
    equations = length + 1
    if format == 3:
        contents = literals**equations * (2 * operators) ** length * math.factorial(equations)
    else:
        contents = (literals if format == 1 else literals**2 * operators) ** equations * equations
    return math.perm(names, equations) * contents


def _check_split(split: str) -> None:
    if split not in SPLITS:
        raise unknown("split", split, SPLITS)


def _check_count(count: int, distinct: int, equations: int) -> None:
    if count < 0:
        raise NrlibError(f"count must be 0 or more, not {count}")
    if count > distinct:
        raise NrlibError(f"asked for {count:,} distinct problems, but only {distinct:,} exist in this split")
    if count * equations > MAX_EQUATIONS:
        raise NrlibError(f"{count:,} such problems are over the limit of {MAX_EQUATIONS:,} equations a request")

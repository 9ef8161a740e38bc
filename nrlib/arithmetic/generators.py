"""Seeded problems in the thesis's three formats."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from string import ascii_lowercase

from nrlib.arithmetic.language import OPERATORS, Equation, Operator, Problem
from nrlib.errors import NrlibError, unknown

SPLITS = ("train", "validation", "test")
MAX_LENGTH = 10_000
MAX_EQUATIONS = 20_000_000  # in one request; they are held in memory, about 4 GB at the limit
_MOST_PASSED_OVER = 20_000  # problems in a row that a filter may refuse

Operators = Sequence[str | Operator]


@dataclass(frozen=True, kw_only=True)
class Language:
    """What problems are made of. The defaults are the thesis's; less makes a cheaper task.

    Args:
        operators: Some of `+`, `-`, `^` (max) and `*` (min) as one text, or a list that also holds an `Operator`.
        letters: How many letters serve as names.
        numbers: Literals are 0 to `numbers` - 1.
        split_seed: Deals the numbers out to the splits. 42 puts the literals of the thesis's Table 4 in the test.
    """

    operators: Operators = "+-"
    letters: int = 26
    numbers: int = 100
    split_seed: int = 42

    def __post_init__(self) -> None:
        if not isinstance(self.operators, str):
            object.__setattr__(self, "operators", tuple(self.operators))  # a list could not be hashed
        valid = {str(symbol) for symbol in self.operators if isinstance(symbol, Operator) or symbol in OPERATORS}
        if not valid or len(valid) != len(self.operators):
            raise NrlibError(f"operators must be some of + - ^ *, each once, as in '+-'; got {self.operators!r}")
        if not 3 <= self.letters <= 26:
            raise NrlibError(f"letters must be from 3 to 26, not {self.letters}")
        if not 10 <= self.numbers <= 1_000_000:
            raise NrlibError(f"numbers must be from 10 to 1,000,000, not {self.numbers}")

    @cache  # noqa: B019 (a few small, frozen values)
    def literals(self, split: str) -> tuple[int, ...]:
        """The numbers that a split's problems may show: 80% train, 10% validation, 10% test."""
        check_split(split)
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
    format: int,
    length: int,
    split: str,
    count: int,
    seed: int = 0,
    language: Language = THESIS,
    *,
    keep: Callable[[Problem], bool] | None = None,
) -> list[Problem]:
    """A list of distinct problems, each of `length` + 1 shuffled equations.

    Args:
        format: 1 assigns numbers and 2 operations, and any variable is asked for. 3 is a chain, asked at its end.
        length: The distractors of formats 1 and 2, or the hops of format 3.
        split: `train`, `validation` or `test`, each with literals of its own.
        count: How many. A larger one only adds to the list.
        seed: Changes the problems, and never the split.
        language: The operators, names and numbers.
        keep: A filter, such as `order_matters`. Only problems that it is true of count.
    """
    if format not in (1, 2, 3):
        raise NrlibError(f"format must be 1, 2 or 3, not {format}")
    if not 0 <= length <= MAX_LENGTH:
        raise NrlibError(f"length must be from 0 to {MAX_LENGTH:,}, not {length}")
    names, literals, operators = language.names(length + 1), language.literals(split), language.operators
    check_count(count, _distinct(format, length, len(names), len(literals), len(operators)), length + 1)
    rng = random.Random(f"{format}/{length}/{split}/{seed}")
    problems: dict[Problem, None] = {}
    passed_over = 0
    while len(problems) < count:
        problem = _draw(rng, format, rng.sample(names, length + 1), literals, operators)
        if keep is None or (problem not in problems and keep(problem)):
            problems[problem] = None
            passed_over = 0
        elif (passed_over := passed_over + 1) > _MOST_PASSED_OVER:
            raise NrlibError(f"the filter keeps too few problems: found {len(problems):,} of {count:,}")
    return list(problems)


def hop(rng: random.Random, name: str, source: str, literals: Sequence[int | str], operators: Operators) -> Equation:
    """An equation that defines `name` from `source`, with the literal on either side."""
    literal, symbol = rng.choice(literals), rng.choice(operators)
    return Equation(name, source, symbol, literal) if rng.random() < 0.5 else Equation(name, literal, symbol, source)


def _draw(rng: random.Random, format: int, names: list[str], literals: Sequence[int], operators: Operators) -> Problem:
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


def check_split(split: str) -> None:
    """Refuse a name that is no split."""
    if split not in SPLITS:
        raise unknown("split", split, SPLITS)


def check_count(count: int, distinct: int, equations: int) -> None:
    """Refuse a request for more problems than exist, or than memory holds."""
    if count < 0:
        raise NrlibError(f"count must be 0 or more, not {count}")
    if count > distinct:
        raise NrlibError(f"asked for {count:,} distinct problems, but only {distinct:,} exist in this split")
    if count * equations > MAX_EQUATIONS:
        raise NrlibError(f"{count:,} such problems are over the limit of {MAX_EQUATIONS:,} equations a request")

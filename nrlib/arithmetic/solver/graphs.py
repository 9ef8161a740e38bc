"""Problems beyond the thesis's three formats: chains with side branches, long numbers and long names."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from string import ascii_lowercase

from nrlib.arithmetic.generators import MAX_LENGTH, THESIS, Language, hop
from nrlib.arithmetic.language import MAX_DIGITS, Equation, Problem
from nrlib.errors import NrlibError

_BRANCHING = 0.6  # the share of distractors that use another variable
_TRIES = 100  # to draw an equation whose value is within the limit


def generate_graphs(
    hops: int,
    split: str,
    count: int,
    seed: int = 0,
    *,
    distractors: int = 0,
    operators: str = "+-",
    joins: float = 0.0,
    digits: int | None = None,
    name_length: int | None = None,
    starts: Sequence[int] = (),
    limit: int | None = None,
) -> list[Problem]:
    """A list of shuffled chains, each asked at its end.

    Args:
        hops: The length of the chain.
        split, count, seed: As for `generate`.
        distractors: Further equations. One stands alone or branches from any variable, the asked one included.
        operators: Some of `+ - ^ *`.
        joins: The chance that an equation's second operand is a variable too.
        digits: Draw literals of 1 to this many digits and of either sign, and not from the split's numbers.
        name_length: Draw names of 1 to this many letters, and not the shortest that there are.
        starts: The numbers that a chain may begin at, in place of a literal.
        limit: Redraw any equation whose value is beyond ± this. By default nothing is redrawn.
    """
    if min(hops, distractors) < 0 or hops + distractors > MAX_LENGTH:
        raise NrlibError(f"hops and distractors must be 0 or more, and at most {MAX_LENGTH:,} together")
    if limit is not None and limit < max([200, *map(abs, starts)]):
        raise NrlibError("limit must be 200 or more, and no less than any of the starts")
    if digits is not None and not 1 <= digits <= MAX_DIGITS:
        raise NrlibError(f"digits must be from 1 to {MAX_DIGITS}, not {digits}")
    size = hops + distractors + 1
    if name_length is not None and (name_length < 1 or 26 ** min(name_length, 9) < size):
        raise NrlibError(f"there are too few names of {name_length} letters for {size} variables")
    rng = random.Random(f"graphs/{hops}/{distractors}/{split}/{seed}")
    literals = Language(operators=operators).literals(split)

    def literal() -> int:
        return signed_number(rng, digits) if digits else rng.choice(literals)

    graph = Graph(hops=hops, distractors=distractors, operators=operators, joins=joins, literal=literal, limit=limit)
    shortest = THESIS.names(size)
    problems = []
    for _ in range(count):
        names = _long_names(rng, size, name_length) if name_length else rng.sample(shortest, size)
        problems.append(graph.draw(rng, names, rng.choice(starts) if starts else literal()))
    return problems


def signed_number(rng: random.Random, digits: int) -> int:
    """A number of either sign, with each length from 1 to `digits` as likely as another."""
    length = rng.randint(1, digits)
    smallest = 10 ** (length - 1) if length > 1 else 0
    return rng.choice([-1, 1]) * rng.randrange(smallest, 10**length)


@dataclass(frozen=True, kw_only=True)
class Graph:
    """The shape of a problem. `generate_graphs` explains the fields."""

    hops: int
    distractors: int
    operators: str
    joins: float
    literal: Callable[[], int]
    limit: int | None
    varied: bool = False  # also chains that begin with an operation, and hops such as `b = a`

    def draw(self, rng: random.Random, names: list[str], start: int) -> Problem:
        """A problem with these names, whose chain begins at `start`."""
        in_chain = [True] * self.hops + [False] * self.distractors
        rng.shuffle(in_chain)
        end = names[0]
        first = self._alone(rng, end) if self.varied and rng.random() < 0.15 else Equation(end, start)
        equations, values = [first], {end: first.value({})}
        for name, chained in zip(names[1:], in_chain, strict=True):
            if chained:
                equation = self._from(rng, name, end, values)
                end = name
            elif rng.random() < _BRANCHING:
                equation = self._from(rng, name, rng.choice(list(values)), values)
            else:
                equation = self._alone(rng, name)
            equations.append(equation)
            values[name] = equation.value(values)
        rng.shuffle(equations)
        return Problem(tuple(equations), end)

    def _alone(self, rng: random.Random, name: str) -> Equation:
        if rng.random() < 0.5:
            return Equation(name, self.literal())
        return self._within_limit(
            lambda: Equation(name, self.literal(), rng.choice(self.operators), self.literal()), {}
        )

    def _from(self, rng: random.Random, name: str, source: str, values: dict[str, int]) -> Equation:
        if self.varied and rng.random() < 0.1:
            return Equation(name, source)

        def drawn() -> Equation:
            others: list[int | str] = [*values] if rng.random() < self.joins else [self.literal()]
            return hop(rng, name, source, others, self.operators)

        return self._within_limit(drawn, values)

    def _within_limit(self, draw: Callable[[], Equation], values: dict[str, int]) -> Equation:
        for _ in range(_TRIES):
            equation = draw()
            if self.limit is None or abs(equation.value(values)) <= self.limit:
                return equation
        raise NrlibError(f"with the operators {self.operators!r}, values do not stay within ±{self.limit}")


def _long_names(rng: random.Random, count: int, longest: int) -> list[str]:
    names: dict[str, None] = {}
    while len(names) < count:
        names["".join(rng.choices(ascii_lowercase, k=rng.randint(1, longest)))] = None
    return list(names)

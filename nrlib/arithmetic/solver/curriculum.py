"""Problems beyond the thesis's three formats: long chains with side branches, and the solver's training set."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from string import ascii_lowercase

from nrlib.arithmetic.generators import THESIS, Language, hop
from nrlib.arithmetic.language import OPERATORS, Equation, Problem
from nrlib.arithmetic.probes import chain
from nrlib.arithmetic.solver.scratchpad import TRAINED_RANGE, Page, drill, work
from nrlib.errors import NrlibError

MAX_VARIABLES = 26 + 26**2  # every name of one or two letters
_ALL = "".join(OPERATORS)


def generate_graphs(
    hops: int,
    split: str,
    count: int,
    seed: int = 0,
    *,
    distractors: int = 0,
    operators: str = "+-",
    joins: float = 0.0,
    starts: Sequence[int] = (),
    limit: int = TRAINED_RANGE,
) -> list[Problem]:
    """Shuffled chains whose values all lie within ±`limit`; the chain's end is asked for.

    A distractor stands alone or branches from any variable, the asked one included. `joins` is the chance that an
    equation's second operand is a variable too. A chain begins at one of `starts`, or else at a number of the split.
    """
    if min(hops, distractors) < 0 or hops + distractors >= MAX_VARIABLES:
        raise NrlibError(f"hops and distractors must be 0 or more, and under {MAX_VARIABLES} together")
    if limit < max([200, *map(abs, starts)]):
        raise NrlibError("limit must be 200 or more, and no less than any of the starts")
    rng = random.Random(f"graphs/{hops}/{distractors}/{split}/{seed}")
    literals, size = Language(operators=operators).literals(split), hops + distractors + 1
    shape, names = _Shape(hops, distractors, operators, joins, literals, limit), THESIS.names(size)
    return [shape.draw(rng, rng.sample(names, size), rng.choice(starts or literals)) for _ in range(count)]


@dataclass(frozen=True, kw_only=True)
class Lessons:
    """The solver's endless training set: `lessons.page(n)` is always the same page."""

    seed: int = 0
    hops: int = 5
    equations: int = 12
    distractors: bool = True
    drills: float = 0.3  # the share of pages that hold only single operations

    def page(self, number: int) -> Page:
        rng = random.Random(f"page/{self.seed}/{number}")
        return drill(_operation(rng) for _ in range(24)) if rng.random() < self.drills else work(self.problem(number))

    def problem(self, number: int) -> Problem:
        """A problem whose answer rests on at most `hops` + 1 equations, side branches included."""
        rng = random.Random(f"problem/{self.seed}/{number}")
        if rng.random() < 0.05:
            operation = _operation(rng)
            return Problem((operation,), operation.name)
        literals = THESIS.literals("train")
        while True:
            hops = max(rng.randint(0, self.hops), rng.randint(0, self.hops))
            distractors = rng.randint(0, self.equations - hops - 1) if self.distractors else 0
            shape = _Shape(hops, distractors, rng.choice(["+-", _ALL]), rng.choice([0, 0.7]), literals, varied=True)
            names = rng.sample(_look_alikes(rng), hops + distractors + 1)
            problem = shape.draw(rng, names, rng.choice(_wide_starts() if rng.random() < 0.6 else literals))
            if not shape.joins or len(chain(problem)) <= self.hops + 1:
                return problem


@dataclass(frozen=True)
class _Shape:
    hops: int
    distractors: int
    operators: str
    joins: float
    literals: Sequence[int]
    limit: int = TRAINED_RANGE
    varied: bool = False  # also chains that begin with an operation, and `b = a`

    def draw(self, rng: random.Random, names: list[str], start: int) -> Problem:
        in_chain = [True] * self.hops + [False] * self.distractors
        rng.shuffle(in_chain)
        end = names[0]
        equations = [self._alone(rng, end) if self.varied and rng.random() < 0.15 else Equation(end, start)]
        values = {end: equations[0].value({})}
        for name, chained in zip(names[1:], in_chain, strict=True):
            if chained or rng.random() < 0.6:
                equations.append(self._from(rng, name, end if chained else rng.choice(list(values)), values))
            else:
                equations.append(self._alone(rng, name))
            values[name], end = equations[-1].value(values), name if chained else end
        rng.shuffle(equations)
        return Problem(tuple(equations), end)

    def _alone(self, rng: random.Random, name: str) -> Equation:
        left, right = rng.choices(self.literals, k=2)
        return Equation(name, left, rng.choice(self.operators), right) if rng.random() < 0.5 else Equation(name, left)

    def _from(self, rng: random.Random, name: str, source: str, values: dict[str, int]) -> Equation:
        if self.varied and rng.random() < 0.03:
            return Equation(name, source)
        for _ in range(100):
            others = list(values) if rng.random() < self.joins else self.literals
            equation = hop(rng, name, source, others, self.operators)
            if abs(equation.value(values)) <= self.limit:
                return equation
        raise NrlibError(f"with the operators {self.operators!r}, values do not stay within ±{self.limit}")


def _look_alikes(rng: random.Random) -> list[str]:
    """Names from a few letters, so that a short problem has the near misses (ab, ba, a) that a long one is full of."""
    if rng.random() < 0.15:
        return list(ascii_lowercase)
    letters = rng.sample(ascii_lowercase, rng.choice([3, 3, 4, 6]))
    return [*letters, *map("".join, product(letters, repeat=2))]


@cache
def _wide_starts() -> list[int]:
    held_out = {*THESIS.literals("validation"), *THESIS.literals("test")}
    return [n for n in range(-TRAINED_RANGE, TRAINED_RANGE + 1) if n not in held_out]


def _operation(rng: random.Random) -> Equation:
    """An Arith case. Uniform draws would seldom show small numbers, the range's ends, or long carries and borrows."""

    def number() -> int:
        top = rng.choice([10, 100, 100, *[TRAINED_RANGE] * 5])
        return rng.randint(-top, top) if rng.random() < 0.97 else rng.choice([-top, top])

    left, right, case = number(), number(), rng.random()
    if case < 0.3:  # a sum or difference near zero or near a round number
        target = rng.randint(-12, 12) + rng.choice([0, 0, 100 * rng.randint(-10, 10)])
        right = max(-TRAINED_RANGE, min(TRAINED_RANGE, rng.choice([-1, 1]) * (target - left)))
    left, right = (left, right) if rng.random() < 0.5 else (right, left)
    return Equation("".join(rng.choices(ascii_lowercase, k=rng.randint(1, 2))), left, rng.choice("++--^*"), right)

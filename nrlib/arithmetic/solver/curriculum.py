"""The solver's training set: short problems with short numbers, and drills of single operations."""

import random
from dataclasses import dataclass
from itertools import product
from string import ascii_lowercase

from nrlib.arithmetic.generators import THESIS
from nrlib.arithmetic.language import Equation, Problem
from nrlib.arithmetic.probes import chain
from nrlib.arithmetic.solver.graphs import Graph, signed_number
from nrlib.arithmetic.solver.scratchpad import Page
from nrlib.arithmetic.solver.teacher import drill, work

_DRILL_LENGTH = 24  # operations on a page


@dataclass(frozen=True, kw_only=True)
class Lessons:
    """An endless training set, in which a number always gives the same problem and the same page.

    Args:
        seed: Gives another set.
        hops: The most that an answer rests on, side branches included.
        equations: The most in a problem.
        digits: The most in any number, given or worked out.
        distractors: Whether problems have equations that the answer does not need.
        drills: The share of pages that hold only single operations.
    """

    seed: int = 0
    hops: int = 5
    equations: int = 12
    digits: int = 4
    distractors: bool = True
    drills: float = 0.3

    def page(self, number: int) -> Page:
        """The correct working of that number's problem, or else a drill."""
        rng = random.Random(f"page/{self.seed}/{number}")
        if rng.random() < self.drills:
            return drill(self._operation(rng) for _ in range(_DRILL_LENGTH))
        return work(self.problem(number))

    def problem(self, number: int) -> Problem:
        """A problem whose answer rests on at most `hops` + 1 equations."""
        rng = random.Random(f"problem/{self.seed}/{number}")
        as_in_the_thesis = rng.random() < 0.5  # and otherwise with literals of any length and sign

        def literal() -> int:
            return rng.randrange(min(100, self._limit)) if as_in_the_thesis else signed_number(rng, self.digits)

        while True:
            hops = max(rng.randint(0, self.hops), rng.randint(0, self.hops))  # favours the longer
            distractors = rng.randint(0, self.equations - hops - 1) if self.distractors else 0
            graph = Graph(
                hops=hops,
                distractors=distractors,
                operators=rng.choice(["+-", "+-^*"]),
                joins=rng.choice([0, 0.7]),
                literal=literal,
                limit=self._limit,
                varied=True,
            )
            problem = graph.draw(rng, _names(rng, hops + distractors + 1), literal())
            if len(chain(problem)) <= self.hops + 1:
                return problem

    @property
    def _limit(self) -> int:
        return 10**self.digits - 1

    def _operation(self, rng: random.Random) -> Equation:
        """Uniform draws would seldom show operands of one size, or a long run of carries or borrows."""
        name = "".join(rng.choices(ascii_lowercase, k=rng.randint(1, 2)))
        while True:
            left, right = signed_number(rng, self.digits), signed_number(rng, self.digits)
            case = rng.random()
            if case < 0.1:
                right = rng.choice([-1, 1]) * left
            elif case < 0.3:  # a sum or difference near a round number
                target = rng.randint(-12, 12) + 10 ** rng.randrange(self.digits) * rng.randint(-9, 9)
                right = rng.choice([-1, 1]) * (target - left)
            operation = Equation(name, left, rng.choice("++--^*"), right)
            if max(abs(right), abs(operation.value({}))) <= self._limit:
                return operation


def _names(rng: random.Random, count: int) -> list[str]:
    """Names from a few letters, so that a short problem has the near misses (ab, ba, a) of a long one."""
    letters = rng.sample(ascii_lowercase, rng.choice([3, 3, 4, 6]))
    look_alikes = [*letters, *map("".join, product(letters, repeat=2))]
    if count > len(look_alikes) or rng.random() < 0.15:
        return rng.sample(THESIS.names(count), count)
    return rng.sample(look_alikes, count)

"""The page that a solver reads and writes: the problem's equations, and then one line for each step of the working.

    kind      name  left  operator  right  waiter
    given     b     a     +         2              an equation of the problem
    question  b                                    what is the value of b?
    work      b     a     +         2              the equation in hand
    need      a     a     +         2      b       b = a + 2 waits for the value of a
    value     a     1                              a is 1
    stop            3                              the answer is 3

A line is found again by its kind and its name.
"""

import re
from typing import NamedTuple

from nrlib.arithmetic.language import SPELT_OUT, Problem

KINDS = ("blank", "given", "question", "work", "need", "value", "stop")

Field = str | int | None  # a name or an operator, a number, or nothing


class Line(NamedTuple):
    kind: str
    name: Field = None
    left: Field = None
    operator: Field = None
    right: Field = None
    waiter: Field = None


BLANK = Line("blank")  # the first line of every page: what a search finds when there is nothing to find


class Page(NamedTuple):
    """`lines`, and `steps` (i, j): at line i, the solver looks at line j and writes line i + 1."""

    lines: list[Line]
    steps: list[tuple[int, int]]

    def solution(self) -> "Solution":
        return solution([show(self.lines[at + 1]) for at, _ in self.steps])


class Solution(NamedTuple):
    """What a solver wrote, unchecked. `answer` is None if it never stopped, or stopped without a number."""

    answer: int | None
    steps: list[str]


def opening(problem: Problem) -> list[Line]:
    """The lines that a solver starts from: the equations as they were given, and then the question."""
    given = [Line("given", e.name, e.left, str(e.operator) if e.operator else None, e.right) for e in problem.equations]
    return [BLANK, *given, Line("question", problem.asked)]


def show(line: Line) -> str:
    """A line of a page as people write it, such as `b = a + 2`. Whatever a network wrote can be shown."""
    if line.kind == "blank":
        return "nothing"
    name, left, operator, right = ("" if field is None else str(field) for field in line[1:5])
    if line.kind in ("need", "question"):
        return f"{name} ?"
    start = "answer" if line.kind == "stop" else f"{name} ="
    if operator in SPELT_OUT:
        return f"{start} {SPELT_OUT[operator]}({left}, {right})"
    return " ".join(part for part in (start, left, operator, right) if part)


def solution(steps: list[str]) -> Solution:
    """Shown steps, with the answer that the last one gives."""
    found = re.fullmatch(r"answer (-?\d{1,4000})", steps[-1]) if steps else None
    return Solution(int(found[1]) if found else None, steps)


def step_limit(problem: Problem) -> int:
    """A correct working writes at most six lines for an equation."""
    return 6 * len(problem.equations) + 4

"""Working a problem step by step: the lines that the solver reads and writes, and the correct ones to learn from.

Every line has the same 16 columns, so a column always means the same thing:

    kind  name  left     operator  right    waiter
    W     " b"  "    a"  +         "+0002"  "  "    work on b = a + 2
    N     " a"  "    a"  +         "+0002"  " b"    need a, for b = a + 2

The kind and name are the line's heading, by which the solver finds it again.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from string import ascii_lowercase, digits
from typing import NamedTuple

from nrlib.arithmetic.language import OPERATORS, Equation, Problem
from nrlib.errors import NrlibError

GIVEN, QUESTION, WORK, NEED, VALUE, STOP = "GQWNVS"
ALPHABET = " GQWNVS" + "".join(OPERATORS) + digits + ascii_lowercase
COLUMNS, HEADING = 16, 3
BLANK = " " * COLUMNS  # the first line of every page: what a search finds when there is nothing to find
TRAINED_RANGE = 1000
LARGEST = 9999  # a number has a sign and four digits


class Page(NamedTuple):
    """Lines, and the steps to learn: at line `i`, look at line `j` and write line `i + 1`."""

    lines: list[str]
    steps: list[tuple[int, int]]


class Solution(NamedTuple):
    """What a solver wrote. `answer` is None if it never stopped, or stopped without a number."""

    answer: int | None
    steps: list[str]


def line(kind: str, equation: Equation | None = None, needs: str = "") -> str:
    e = equation or Equation("", "")
    name, waiter = (needs, e.name) if needs else (e.name, "")
    return f"{kind}{name:>2}{_operand(e.left)}{e.operator or ' '}{_operand(e.right)}{waiter:>2}"


def opening(problem: Problem) -> list[str]:
    """The page that a solver starts from: the equations as they were given, then the question."""
    lines = [BLANK, *(line(GIVEN, equation) for equation in problem.equations), line(QUESTION, needs=problem.asked)]
    if any(len(text) != COLUMNS for text in lines):
        raise NrlibError(f"the solver reads names of one or two letters, and numbers up to {LARGEST} in size")
    return lines


def show(text: str) -> str:
    """A line as people write it. Whatever a network wrote can be shown."""
    kind, name, left, symbol, right = text[0], text[1:3], text[3:8], text[8], text[9:14]
    if text == BLANK:
        return "nothing"
    if kind in (NEED, QUESTION):
        return f"{name.strip()} ?"
    parts = [*(["answer"] if kind == STOP else [name, "="]), left, symbol, right]
    return " ".join(str(int(p)) if re.fullmatch(r"[-+]\d{4}", p) else p.strip() for p in parts if p.strip())


def solution(steps: list[str]) -> Solution:
    found = re.fullmatch(r"answer (-?\d+)", steps[-1]) if steps else None
    return Solution(int(found[1]) if found else None, steps)


def step_limit(problem: Problem) -> int:
    """A correct working writes at most six lines for an equation."""
    return 6 * len(problem.equations) + 4


def work(problem: Problem) -> Page:
    """The correct working, for training only: go back from the question to what is known, then forward again."""
    page = Page(opening(problem), [])
    given = {equation.name: (index, equation) for index, equation in enumerate(problem.equations, 1)}
    values: dict[str, int] = {}
    value_at: dict[str, int] = {}
    waiting: list[tuple[int, Equation]] = []

    def write(looked_at: int, text: str) -> int:
        page.steps.append((len(page.lines) - 1, looked_at))
        page.lines.append(text)
        return len(page.lines) - 1

    source, equation = given[problem.asked]
    while True:
        write(source, line(WORK, equation))
        if not equation.variables:
            name, values[equation.name] = equation.name, equation.value({})
            value_at[name] = write(0, line(VALUE, Equation(name, values[name])))
            if not waiting:
                write(len(given) + 1, line(STOP, Equation("", values[name])))
                return page
            source, parent = waiting.pop()
            equation = _substituted(parent, values[name])
        elif (name := equation.variables[0]) in values:
            source, equation = value_at[name], _substituted(equation, values[name])
        else:
            waiting.append((write(0, line(NEED, equation, name)), equation))
            source, equation = given[name]


def drill(operations: Iterable[Equation]) -> Page:
    """Single operations on one page, with only their calculation to learn."""
    pairs = [(line(WORK, e), line(VALUE, Equation(e.name, e.value({})))) for e in operations]
    return Page([BLANK, *(text for pair in pairs for text in pair)], [(2 * i + 1, 0) for i in range(len(pairs))])


def _substituted(equation: Equation, value: int) -> Equation:
    return replace(equation, left=value) if isinstance(equation.left, str) else replace(equation, right=value)


def _operand(operand: int | str | None) -> str:
    return f"{operand:+05d}" if isinstance(operand, int) else f"{operand or '':>5}"

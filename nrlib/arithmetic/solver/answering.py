"""Answering a file of problems, as `nrlib solve` does."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

from nrlib.arithmetic.language import MAX_CHARACTERS, Problem, read
from nrlib.arithmetic.solver.checking import first_slip
from nrlib.arithmetic.solver.network import Solver
from nrlib.arithmetic.solver.scratchpad import LARGEST, Solution
from nrlib.errors import NrlibError

_BATCH = 200


def answer_lines(solver: Solver, file: IO[str], at_once: bool) -> Iterator[tuple[dict[str, Any], list[str]]]:
    """A record and its messages for each line that is not blank, in order. `at_once` reads ahead, which is faster."""
    numbered = ((number, line) for number, line in enumerate(_lines(file), 1) if line)
    while batch := list(islice(numbered, _BATCH if at_once else 1)):
        given = [_problem(line) for _, line in batch]
        solutions = iter(solver.solve([p for p in given if isinstance(p, Problem) and _largest(p) <= LARGEST]))
        for (number, line), problem in zip(batch, given, strict=True):
            if isinstance(problem, str):
                yield (
                    {"input": line[:1000], "answer": None, "steps": [], "error": problem},
                    [f"line {number}: {problem}"],
                )
                continue
            found = next(solutions) if _largest(problem) <= LARGEST else Solution(None, [])
            record = {"input": _typed(line), **found._asdict()}
            if slip := first_slip(problem, found):
                yield record | {"answer": None, "error": slip}, [f"line {number}: {slip}"]
            else:
                yield record, []


def _lines(file: IO[str]) -> Iterator[str]:
    """Of an overlong line, only enough is held to refuse it."""
    while line := (rest := file.readline(MAX_CHARACTERS + 2)):
        while rest and not rest.endswith("\n"):
            rest = file.readline(MAX_CHARACTERS)
        yield line.strip()


def _typed(line: str) -> str:
    """A line is a problem, or a record that `nrlib generate` printed."""
    if not line.startswith("{"):
        return line
    try:
        return json.loads(line)["input"] + ""
    except (ValueError, KeyError, TypeError, RecursionError):
        raise NrlibError('a line of JSON needs the problem as text under "input"') from None


def _problem(line: str) -> Problem | str:
    """The problem, or why it cannot be read."""
    try:
        problem = read(_typed(line))
    except NrlibError as error:
        return str(error)[:300]
    name = max((equation.name for equation in problem.equations), key=len)
    return problem if len(name) <= 2 else f"the name {name[:20]!r} is too long: the solver reads one or two letters"


def _largest(problem: Problem) -> int:
    return max(map(abs, problem.literals), default=0)

"""Answering a file of problems, as `nrlib solve` does."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

from nrlib.arithmetic.language import MAX_CHARACTERS, Problem, read, read_typed
from nrlib.arithmetic.solver.base import StepSolver
from nrlib.arithmetic.solver.checking import check_size, first_slip
from nrlib.errors import NrlibError

_BATCH = 200
_ECHOED = 1000  # characters of a line that cannot be read


def answer_lines(solver: StepSolver, file: IO[str], at_once: bool) -> Iterator[tuple[int, dict[str, Any]]]:
    """The number and the record of each line that is not blank, in order. `at_once` reads ahead, which is faster.

    A record has `input`, `answer` and `steps`. If it has `error` too, its answer is None.
    """
    numbered = ((number, line) for number, line in enumerate(_lines(file), 1) if line)
    while batch := list(islice(numbered, _BATCH if at_once else 1)):
        records: dict[int, dict[str, Any]] = {}
        problems: dict[int, Problem] = {}
        for number, line in batch:
            try:
                text, problem = _read_line(line)
                check_size(solver, problem)
            except NrlibError as error:
                records[number] = {"input": line[:_ECHOED], "answer": None, "steps": [], "error": str(error)[:300]}
            else:
                records[number], problems[number] = {"input": text}, problem
        for number, solution in zip(problems, solver.solve(list(problems.values())), strict=True):
            records[number] |= solution._asdict()
            if slip := first_slip(problems[number], solution):
                records[number] |= {"answer": None, "error": slip}
        yield from records.items()


def _lines(file: IO[str]) -> Iterator[str]:
    """Of an overlong line, only enough is held to refuse it."""
    longest = MAX_CHARACTERS + 1000  # a record has more than its problem
    while line := file.readline(longest):
        rest = line
        while len(rest) == longest and not rest.endswith("\n"):
            rest = file.readline(longest)
        yield line.strip() if rest is line else line  # one that was cut short stays too long to be read


def _read_line(line: str) -> tuple[str, Problem]:
    """A line is a typed problem, or a record that `nrlib generate` printed, which keeps the thesis's ^ and *."""
    if not line.startswith("{"):
        return line, read_typed(line)
    try:
        text = json.loads(line).get("input")
    except (ValueError, RecursionError):
        text = None
    if not isinstance(text, str):
        raise NrlibError('a line of JSON needs the problem as text under "input"')
    return text, read(text)

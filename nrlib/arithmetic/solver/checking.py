"""Comparing a solver's working with the exact evaluator. The check may refuse an answer; it never supplies one."""

from typing import TYPE_CHECKING

from nrlib.arithmetic.language import Problem, read_equation
from nrlib.arithmetic.probes import chain
from nrlib.arithmetic.solver.scratchpad import Solution
from nrlib.errors import NrlibError

if TYPE_CHECKING:
    from nrlib.arithmetic.solver.base import StepSolver

MAX_VALUE_DIGITS = 200  # a chain that doubles its value could reach 1,300, and take many minutes
_QUOTED = 120  # characters of a step


def check_size(solver: "StepSolver", problem: Problem) -> None:
    """Refuse a problem that the solver cannot read, or would take too long over."""
    solver.check_size(problem)
    values = problem.values()
    for name in chain(problem):
        if abs(values[name]) >= 10**MAX_VALUE_DIGITS:
            raise NrlibError(f"the value of {name[:40]!r} is over the limit of {MAX_VALUE_DIGITS} digits")


def first_slip(problem: Problem, solution: Solution) -> str | None:
    """The first thing that is wrong with a solution, in words; or None if every step is true and it has an answer."""
    values = problem.values()
    for number, step in enumerate(solution.steps, 1):
        if not _is_true(step, values, problem.answer):
            return f"the network slipped at step {number}, where it wrote {step[:_QUOTED]!r}"
    if solution.answer != problem.answer:
        return f"the network gave no answer within {len(solution.steps)} steps"
    return None


def _is_true(step: str, values: dict[str, int], answer: int) -> bool:
    name, _, rest = step.partition(" ")
    if rest == "?":
        return name in values
    if name == "answer" and "=" not in rest:
        return rest == str(answer)
    try:
        equation = read_equation(step)
        return equation.value(values) == values[equation.name]
    except (NrlibError, KeyError):
        return False

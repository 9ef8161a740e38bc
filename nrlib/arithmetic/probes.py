"""Changes to one problem, each of which asks the model a sharper question."""

import random
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from nrlib.arithmetic.generators import THESIS, Language, hop
from nrlib.arithmetic.language import Equation, Problem


def ask(problem: Problem, name: str) -> Problem:
    """The same equations, with another variable asked for."""
    return replace(problem, asked=name).checked()


def chain(problem: Problem) -> list[str]:
    """The variables that the answer depends on, from the first to be known to the asked one."""
    needed, names = {problem.asked}, []
    for equation in reversed(problem.in_order().equations):
        if equation.name in needed:
            needed.update(equation.variables)
            names.append(equation.name)
    return names[::-1]


def cut_at(problem: Problem, name: str) -> Problem:
    """Ask for `name`, keeping only the equations that it needs, in their written order."""
    needed = set(chain(ask(problem, name)))
    return Problem(tuple(equation for equation in problem.equations if equation.name in needed), name)


def after_hops(start: Equation, hops: Iterable[Equation]) -> int:
    """The result of applying `hops` one after another, whatever names they use."""
    value = start.value({})
    for equation in hops:
        value = equation.value(dict.fromkeys(equation.variables, value))
    return value


def order_matters(problem: Problem) -> bool:
    """Whether a chain's hops, taken in reverse, give another answer. With max and min, most short chains' do not."""
    start, *hops = problem.in_order().equations
    return after_hops(start, reversed(hops)) != problem.answer


def redraw(problem: Problem, name: str, split: str, seed: int = 0, language: Language = THESIS) -> Problem:
    """Replace each literal in the equation of `name` with another. The model should care only if the answer does."""
    rng, literals = _rng(problem, name, seed), language.literals(split)

    def other(operand: Any) -> Any:
        return rng.choice([n for n in literals if n != operand] or literals) if isinstance(operand, int) else operand

    def redrawn(e: Equation) -> Equation:
        return Equation(e.name, other(e.left), e.operator, other(e.right))

    return replace(problem, equations=tuple(redrawn(e) if e.name == name else e for e in problem.equations))


def add_hop(problem: Problem, split: str, seed: int = 0, language: Language = THESIS) -> Problem:
    """Define a new variable from the asked one, and ask for that: the thesis's meta-test problem."""
    rng = _rng(problem, "hop", seed)
    name = _new_name(problem, rng, language)
    equation = hop(rng, name, problem.asked, language.literals(split), language.operators)
    return replace(_inserted(problem, equation, rng), asked=name)


def add_distractor(problem: Problem, split: str, seed: int = 0, language: Language = THESIS) -> Problem:
    """Add an assignment that the answer does not need."""
    rng = _rng(problem, "distractor", seed)
    return _inserted(problem, Equation(_new_name(problem, rng, language), rng.choice(language.literals(split))), rng)


def _rng(problem: Problem, purpose: str, seed: int) -> random.Random:
    return random.Random(f"{problem}/{purpose}/{seed}")


def _new_name(problem: Problem, rng: random.Random, language: Language) -> str:
    taken = {equation.name for equation in problem.equations}
    return rng.choice([name for name in language.names(len(taken) + 1) if name not in taken])


def _inserted(problem: Problem, equation: Equation, rng: random.Random) -> Problem:
    place = rng.randint(0, len(problem.equations))
    return replace(problem, equations=(*problem.equations[:place], equation, *problem.equations[place:]))

"""What kind of mistake a wrong answer is."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace
from statistics import mode

import numpy as np
import pandas as pd

from nrlib.arithmetic.answers import final_answer
from nrlib.arithmetic.language import OPERATORS, Problem
from nrlib.arithmetic.probes import after_hops, chain

# An answer that fits several kinds gets the first.
KINDS = ("wrong variable", "wrong operator", "sign", "digit slip", "malformed", "other")
_ORDERS = 40
_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,3999}")


def explanations(problem: Problem, written: str) -> list[str]:
    """Every kind of error that would give `written`; `["correct"]` if it is the answer."""
    answer = str(problem.answer)
    if written == answer:
        return ["correct"]
    if not _NUMBER.fullmatch(written):
        return ["malformed"]
    fits = {
        "wrong variable": bool(holders(problem, written)),
        "wrong operator": int(written) in _with_another_operator(problem),
        "sign": int(written) == -problem.answer,
        "digit slip": written.startswith("-") == answer.startswith("-") and _one_edit_apart(written, answer),
    }
    return [kind for kind, fit in fits.items() if fit] or ["other"]


def holders(problem: Problem, written: str) -> list[str]:
    """The variables whose value is `written`, in the order of their equations."""
    values = problem.values()
    return [equation.name for equation in problem.equations if str(values[equation.name]) == written]


def diagnose(problems: Sequence[Problem], written: Sequence[object]) -> pd.DataFrame:
    """Sort what a system wrote for each problem. That may be a number, or text such as "The answer is 7".

    Returns one row an answer: `input`, `answer`, `written`, its `kind`, the other kinds that `also` fit, and the
    `variables` that have its value.
    """
    rows = []
    for problem, text in zip(problems, map(final_answer, written), strict=True):
        kind, *also = explanations(problem, text)
        rows.append((str(problem), problem.answer, text, kind, ", ".join(also), ", ".join(holders(problem, text))))
    return pd.DataFrame(rows, columns=["input", "answer", "written", "kind", "also", "variables"])


def error_shares(problems: Sequence[Problem], written: Sequence[object], seed: int = 0) -> pd.DataFrame:
    """Each kind's `errors`, its `share` of all errors, and the share that coincidence alone would give it.

    With few literals, a wrong number often equals some variable by luck. `chance` measures that
    by dealing the same wrong answers out to the other failed problems.
    """
    failed = [(p, text) for p, text in zip(problems, map(final_answer, written), strict=True) if text != str(p.answer)]
    rng = random.Random(seed)
    dealt = [(problem, rng.choice(failed)[1]) for problem, _ in failed for _ in range(5)]
    errors, lucky = _count_kinds(failed), _count_kinds(dealt)
    return pd.DataFrame({"errors": errors, "share": 100 * errors / errors.sum(), "chance": 100 * lucky / lucky.sum()})


def position_confusion(problems: Sequence[Problem], written: Sequence[object]) -> pd.DataFrame:
    """Counts of the asked equation's position (rows) against that of the variable whose value was written.

    An answer that several variables hold is shared equally among them. One that none holds is under `none`.
    """
    size = max((len(problem.equations) for problem in problems), default=0)
    counts = np.zeros((size, size + 1))
    for problem, text in zip(problems, map(final_answer, written), strict=True):
        names = [equation.name for equation in problem.equations]
        answered = [names.index(name) for name in holders(problem, text)] or [size]
        counts[names.index(problem.asked), answered] += 1 / len(answered)
    positions = range(1, size + 1)
    return pd.DataFrame(counts, pd.Index(positions, name="asked"), pd.Index([*positions, "none"], name="answered"))


def chance_level(problems: Sequence[Problem]) -> float:
    """The accuracy in percent of a model that calculates rightly, but answers for a variable picked at random."""
    shares = [len(holders(problem, str(problem.answer))) / len(problem.equations) for problem in problems]
    return 100 * float(np.mean(shares))


def blind_level(problems: Sequence[Problem], seed: int = 0) -> float:
    """The accuracy on chains of a model that calculates rightly, but cannot read the variables' names.

    It does not know the order of the hops, so it tries many and gives the most common result.
    """
    rng = random.Random(seed)

    def guess(problem: Problem) -> int:
        start, *hops = problem.in_order().equations
        return mode(after_hops(start, rng.sample(hops, len(hops))) for _ in range(_ORDERS))

    return 100 * float(np.mean([guess(problem) == problem.answer for problem in problems]))


def _count_kinds(cases: list[tuple[Problem, str]]) -> pd.Series:
    kinds = pd.Series([explanations(problem, written)[0] for problem, written in cases])
    return kinds.value_counts().reindex(KINDS, fill_value=0)


def _with_another_operator(problem: Problem) -> set[int]:
    """The answers after changing one operator on the way to the asked variable."""
    needed, equations = set(chain(problem)), problem.equations
    return {
        replace(problem, equations=(*equations[:i], replace(equation, operator=symbol), *equations[i + 1 :])).answer
        for i, equation in enumerate(equations)
        if equation.operator and equation.name in needed
        for symbol in OPERATORS
    }


def _one_edit_apart(a: str, b: str) -> bool:
    """One digit changed, dropped or added, while another stays: 3 for 7 is no slip."""
    short, long = sorted((a.lstrip("-"), b.lstrip("-")), key=len)
    if len(short) == len(long):
        return len(long) > 1 and sum(x != y for x, y in zip(short, long, strict=True)) == 1
    return any(long[:i] + long[i + 1 :] == short for i in range(len(long)))

"""Running a solver on every case of each of its parts, after Cai, Shin and Song (2017, arXiv 1704.06611).

Every step of every problem is made of these cases, and nothing else passes between steps or columns.
So if none is wrong, then by induction the solver writes the correct page for any problem within its limits.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import torch
from torch import Tensor

from nrlib.arithmetic.language import read
from nrlib.arithmetic.solver.calculator import SYMBOLS
from nrlib.arithmetic.solver.cells import Cell
from nrlib.arithmetic.solver.network import FIELDS, Solver
from nrlib.arithmetic.solver.scratchpad import KINDS, Line
from nrlib.arithmetic.solver.teacher import EQUAL, next_column, next_order, work
from nrlib.arithmetic.solver.tokens import ALL_NAMES, NO_NAME, shape
from nrlib.errors import NrlibError
from nrlib.training.inference import evaluating

# The variable x, defined in each way that the language has. The numbers differ, and so do the operators,
# so a field that comes from the wrong place shows.
_DEFINITIONS = ("7", "a", "7 - 11", "a - 11", "7 - b", "a - b")
_USES = ("x", "x + 500", "500 + x", "x + c")  # y, defined in each way that waits for x
_QUESTIONS = ("x =", "y =", "z =")  # z finds x first, so that y then meets it as known


class _Search(NamedTuple):
    sought: tuple[str, ...]  # the kinds of line to find under the name; at most one is on the page
    absent: tuple[str, ...]  # the kinds that no line with that name can have yet, since equations form no cycle
    may_fail: bool  # the blank line is then the right one


_SEARCHES = {
    "question": _Search(("given",), absent=("work", "need", "value"), may_fail=False),
    "need": _Search(("given",), absent=("question", "work", "value"), may_fail=False),
    "value": _Search(("need", "question"), absent=(), may_fail=False),
    "work": _Search(("value",), absent=("question",), may_fail=True),
}
_NO_SEARCH = _Search((), absent=("value",), may_fail=True)  # after an equation of numbers


class Cases(NamedTuple):
    """How many cases a part has, and how many of them the network gets wrong."""

    cases: int
    wrong: int


def verify(solver: Solver) -> dict[str, Cases]:
    """Try every case of each of the solver's parts: `comparing`, `calculating`, `writing` and `searching`."""
    if not isinstance(solver, Solver) or solver.position is not None:
        raise NrlibError("only the digit-by-digit solver, without positions, has finitely many cases")
    with evaluating(solver):
        return {
            "comparing": _try_cell(solver.calculator.compare, list(_comparisons())),
            "calculating": _try_cell(solver.calculator.write, list(_columns())),
            "writing": _try_writing(solver),
            "searching": _try_searching(solver),
        }


def line_steps() -> list[tuple[Line, Line, Line]]:
    """(last line, line found, next line), with every pair of shapes that a correct working can have."""
    steps = []
    for definition, use, question in product(_DEFINITIONS, _USES, _QUESTIONS):
        page = work(read(f"a = 1000, b = 20000, c = 300000, x = {definition}, y = {use}, z = x ^ y, {question}"))
        steps += [(page.lines[at], page.lines[found], page.lines[at + 1]) for at, found in page.steps]
    return steps


def _comparisons() -> Iterator[tuple[int, ...]]:
    for case in product(range(3), range(10), range(10)):
        yield *case, next_order(*case)


def _columns() -> Iterator[tuple[int, ...]]:
    for symbol, left_negative, right_negative in product(SYMBOLS, (False, True), (False, True)):
        sizes_add = symbol in "+-" and (left_negative == right_negative) == (symbol == "+")
        for order, carry, left, right in product(range(3), (0, 1), range(10), range(10)):
            can_carry = sizes_add or (symbol in "+-" and order != EQUAL)
            if (carry and not can_carry) or (order == EQUAL and left != right):
                continue  # no calculation has such a column
            case = (left_negative, right_negative, order, carry, left, right)
            yield SYMBOLS.index(symbol), *case, *next_column(symbol, *case)


def _try_cell(cell: Cell, cases: list[tuple[int, ...]]) -> Cases:
    rows = torch.tensor(cases, dtype=torch.long, device=cell.offsets.device)
    inputs, targets = rows.split([len(cell.offsets), len(cell.outputs)], 1)
    written = torch.stack([logits.argmax(1) for logits in cell(inputs)], 1)
    return Cases(len(cases), int((written != targets).any(1).sum()))


def _try_writing(solver: Solver) -> Cases:
    lasts, founds, wanted = zip(*line_steps(), strict=True)
    cases = [shape(last) + shape(found) for last, found in zip(lasts, founds, strict=True)]
    written = zip(cases, solver.next_lines(lasts, founds), wanted, strict=True)
    return Cases(len(set(cases)), len({case for case, line, right in written if line != right}))


def _try_searching(solver: Solver) -> Cases:
    """A case is a last line's shape, the name that it seeks, and the kind and name of any line on the page."""
    device = solver.kind_key.weight.device
    names = torch.tensor(ALL_NAMES, device=device)
    nothing = torch.tensor([NO_NAME], device=device)
    zeros = torch.zeros(len(names), dtype=torch.long, device=device)
    keys = {kind: solver.keys(zeros + KINDS.index(kind), names, zeros) for kind in KINDS[1:-1]}
    blank = solver.keys(zeros[:1], nothing, zeros[:1])[0]
    cases = wrong = 0
    for last in {shape(last): last for last, _, _ in line_steps()}.values():
        variables = [field for field in (last.left, last.right) if isinstance(field, str)]
        name = variables[0] if last.kind == "work" and variables else last.name
        search = _NO_SEARCH if last.kind == "work" and not variables else _SEARCHES[last.kind]
        queries = _queries(solver, last, name, names)
        # A line that is sought must beat the blank one. All others must lose to whichever is then found.
        found = [(queries * keys[kind]).sum(1) for kind in search.sought]
        wrong += sum(int((score <= queries @ blank).sum()) for score in found)
        to_beat = queries @ blank if search.may_fail else torch.stack(found).amin(0)
        for kind in keys:
            beats = queries @ keys[kind].T >= to_beat[:, None]  # (name sought, name of the other line)
            cases += beats.numel() - len(names) * (kind in search.absent)
            if kind in search.sought or kind in search.absent:
                beats.fill_diagonal_(False)
            wrong += int(beats.count_nonzero())
    return Cases(cases, wrong)


def _queries(solver: Solver, last: Line, name: object, names: Tensor) -> Tensor:
    """The query after a line like `last`, for each name that `name` could be. Shape: (names, key)."""
    fields = torch.tensor(NO_NAME, device=names.device).repeat(len(names), FIELDS, 1)
    for index, field in enumerate(last[1:]):
        if field == name:
            fields[:, index] = names
        elif isinstance(field, str) and field not in SYMBOLS:
            fields[:, index] = names.roll(index + 1, 0)  # other names, so that seeking one of them shows
    shapes = torch.tensor(shape(last), device=names.device).expand(len(names), -1)
    return solver.queries(shapes, fields, shapes[:, 0])[0]

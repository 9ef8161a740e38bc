"""An explorer for the step-by-step solver."""

from html import escape
from typing import TYPE_CHECKING

import ipywidgets

from nrlib.arithmetic import read, show
from nrlib.arithmetic.solver.checking import first_slip
from nrlib.arithmetic.solver.scratchpad import solution
from nrlib.errors import NrlibError
from nrlib.viz.theme import PALETTE

if TYPE_CHECKING:
    from nrlib.arithmetic import Solver

_KINDS = {"G": "given", "Q": "question", "W": "work on", "N": "need", "V": "value", "S": "stop"}
_ROLES = {"reads": PALETTE[5], "looks at": PALETTE[4], "writes": PALETTE[2]}
_SHOWN = 40  # of a longer page, only the newest lines and the one looked at


def explore_steps(solver: "Solver", example: str) -> ipywidgets.VBox:
    """Type a problem and slide through the steps: the line that the solver reads, looks at, and writes."""
    typed = ipywidgets.Text(example, description="Problem", continuous_update=False, layout={"width": "40em"})
    step = ipywidgets.IntSlider(1, min=1, description="Step")
    message, table = ipywidgets.Label(), ipywidgets.HTML()  # a Label shows markup as text
    page = None

    def draw(_: object = None) -> None:
        if page is None:
            return
        last, found = page.steps[step.value - 1]
        roles = dict(zip((last, found, last + 1), _ROLES, strict=True))
        numbers = sorted({found, *range(max(1, last + 2 - _SHOWN), last + 2)})
        rows = "".join(_row(page.lines[n], roles.get(n, "")) for n in numbers)
        table.value = f'<table style="line-height: 1.3; font-family: monospace">{rows}</table>'

    def solve(_: object = None) -> None:
        nonlocal page
        try:
            page = solver.page(problem := read(typed.value))
        except NrlibError as error:
            page, message.value, table.value = None, str(error), ""
            return
        slip = first_slip(problem, solution([show(page.lines[at + 1]) for at, _ in page.steps]))
        message.value = f"No answer: {slip}." if slip else f"After {len(page.steps)} steps: {show(page.lines[-1])}."
        step.value, step.max = 1, len(page.steps)
        draw()

    typed.observe(solve, "value")
    step.observe(draw, "value")
    solve()
    return ipywidgets.VBox([typed, message, step, table])


def _row(line: str, role: str) -> str:
    cells = (_KINDS.get(line[0], ""), show(line), f"← {role}" if role else "")
    colour = f' style="background: {_ROLES[role]}55"' if role else ""
    return f"<tr{colour}>" + "".join(f'<td style="padding: 0 1em">{escape(cell)}</td>' for cell in cells) + "</tr>"

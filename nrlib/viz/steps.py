"""An explorer for the step-by-step solver."""

from html import escape
from typing import TYPE_CHECKING

import ipywidgets

from nrlib.arithmetic.language import read_typed, spelt_out
from nrlib.arithmetic.solver.checking import check_size, first_slip
from nrlib.arithmetic.solver.scratchpad import Line, show
from nrlib.errors import NrlibError
from nrlib.viz.theme import PALETTE

if TYPE_CHECKING:
    from nrlib.arithmetic.solver.base import StepSolver

_ROLES = {"reads": PALETTE[5], "looks at": PALETTE[4], "writes": PALETTE[2]}
_SHOWN = 40  # of a longer page, only the newest lines and the one looked at
_HINT = "The operations are a + b, a - b, max(a, b) (the larger) and min(a, b) (the smaller), on whole numbers."


def explore_steps(solver: "StepSolver", example: str) -> ipywidgets.VBox:
    """A widget: type a problem, and slide through the lines that `solver` reads, looks at and writes.

    The box starts with `example`. The working is checked, and a slip is named in place of an answer.
    """
    typed = ipywidgets.Text(spelt_out(example), description="Problem", continuous_update=False)
    typed.layout.width = "40em"
    step = ipywidgets.IntSlider(1, min=1, description="Step")
    message = ipywidgets.Label()  # a Label shows markup as text
    table = ipywidgets.HTML()
    page = None

    def draw(_: object = None) -> None:
        if page is None:
            return
        last, found = page.steps[step.value - 1]
        written = last + 1
        roles = dict(zip((last, found, written), _ROLES, strict=True))
        newest = range(max(1, written + 1 - _SHOWN), written + 1)
        rows = "".join(_row(page.lines[number], roles.get(number, "")) for number in sorted({found, *newest}))
        table.value = f'<table style="line-height: 1.3; font-family: monospace">{rows}</table>'

    def solve(_: object = None) -> None:
        nonlocal page
        try:
            problem = read_typed(typed.value)
            check_size(solver, problem)
        except NrlibError as error:
            page, message.value, table.value = None, str(error), ""
            return
        page = solver.page(problem)
        if slip := first_slip(problem, page.solution()):
            message.value = f"No answer: {slip}."
        else:
            message.value = f"After {len(page.steps)} steps: {show(page.lines[-1])}. Every step is right."
        step.value, step.max = 1, len(page.steps)
        draw()

    typed.observe(solve, "value")
    step.observe(draw, "value")
    solve()
    return ipywidgets.VBox([typed, ipywidgets.Label(_HINT), message, step, table])


def _row(line: Line, role: str) -> str:
    cells = (line.kind, show(line), f"← {role}" if role else "")
    colour = f' style="background: {_ROLES[role]}55"' if role else ""
    return f"<tr{colour}>" + "".join(f'<td style="padding: 0 1em">{escape(cell)}</td>' for cell in cells) + "</tr>"

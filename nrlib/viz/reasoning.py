"""A reasoner's attention as a picture, and an explorer for typed problems."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING

import ipywidgets
import pandas as pd
from matplotlib.figure import Figure

from nrlib import arithmetic
from nrlib.arithmetic.language import read_typed, spelt_out
from nrlib.errors import NrlibError
from nrlib.viz.theme import new_figure, png

if TYPE_CHECKING:
    from nrlib.arithmetic import Reasoner

_TOKENS_A_LINE = 40
_MARKS = {"<s>": "start", "</s>": "end"}


def draw_attention(weights: pd.DataFrame, title: str = "") -> Figure:
    """A heat map of the `weights` that `attention` returned, of shape (written tokens, input tokens).

    A long input wraps, as a text does, so the figure is never wider than a page.
    """
    rows, columns = weights.shape
    line_length = min(columns, _TOKENS_A_LINE)
    lines = [weights.iloc[:, start : start + line_length] for start in range(0, columns, line_length)]
    width, height = max(6, 2 + 0.22 * line_length), 0.9 + len(lines) * (0.5 + 0.22 * rows)
    figure, panels = new_figure(width, height, nrows=len(lines), squeeze=False)
    for axes, line in zip(panels.flat, lines, strict=True):
        image = axes.imshow(line, cmap="Blues", vmin=0, vmax=weights.to_numpy().max(), aspect="auto")
        axes.set_xticks(range(line.shape[1]), [_MARKS.get(token, token) for token in line.columns], parse_math=False)
        axes.set_yticks(range(rows), [_MARKS.get(token, token) for token in line.index], parse_math=False)
        for label in axes.get_xticklabels():
            if label.get_text() in _MARKS.values():
                label.set(rotation=90, size=8)
        axes.set(ylabel="written", xlim=(-0.5, line_length - 0.5))
        axes.grid(visible=False)
    axes.set(xlabel="input")
    figure.colorbar(image, ax=panels, label="attention", aspect=8 * len(lines))
    figure.suptitle(title, size=12, parse_math=False)
    return figure


def explore_problems(models: Mapping[str, Callable[[], "Reasoner"]], example: str) -> ipywidgets.VBox:
    """Type a problem and choose a model; see its answer and attention.

    Args:
        models: By name, a function that loads each model. It is called when the model is first chosen.
        example: The problem that the box starts with.
    """
    load = cache(lambda name: models[name]())
    typed = ipywidgets.Text(
        spelt_out(example), description="Problem", continuous_update=False, layout={"width": "40em"}
    )
    chosen = ipywidgets.Dropdown(options=list(models), description="Model")
    message, picture = ipywidgets.Label(), ipywidgets.Image(format="png")  # a Label shows markup as text

    def update(_: object = None) -> None:
        try:
            problem = read_typed(typed.value)
            reasoner = load(chosen.value)
            (written,) = reasoner.answer([problem])
            weights = arithmetic.attention(reasoner, problem)
        except NrlibError as error:
            message.value, picture.layout.display = str(error), "none"
            return
        kind = arithmetic.diagnose([problem], [written]).kind.item()
        message.value = f"The model writes {written or 'nothing'}. The answer is {problem.answer}: {kind}."
        picture.value, picture.layout.display = png(draw_attention(weights)), None

    for control in (typed, chosen):
        control.observe(update, "value")
    update()
    return ipywidgets.VBox([typed, chosen, message, picture], layout={"align_items": "flex-start"})

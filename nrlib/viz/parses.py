"""Explorers for the parsing study: parses against gold trees, and a typed formula's neighbours."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import ipywidgets
import pandas as pd

from nrlib.errors import NrlibError
from nrlib.parsing import Sentence
from nrlib.viz.diagrams import draw_arcs
from nrlib.viz.tables import text_table
from nrlib.viz.theme import png

if TYPE_CHECKING:
    from nrlib.parsing import FormulaIndex


def explore_parses(
    gold: Sequence[Sentence], parses: Mapping[str, Sequence[Sentence]], groups: Mapping[str, Sequence[int]]
) -> ipywidgets.VBox:
    """Choose a group of sentences, given as indices, and step through it: gold arcs above, each parse's in colour."""
    options = [(f"{name} ({len(members)})", name) for name, members in groups.items() if len(members)]
    if not options:
        raise NrlibError("every group is empty, so there is no sentence to show")
    group = ipywidgets.Dropdown(options=options, description="Show", layout={"width": "40em"})
    number = ipywidgets.BoundedIntText(1, min=1, max=len(groups[group.value]), description="Sentence")
    picture = ipywidgets.Image(format="png")

    def draw(_: object = None) -> None:
        index = groups[group.value][number.value - 1]
        others = {name: trees[index] for name, trees in parses.items()}
        picture.value = png(draw_arcs(gold[index], others, title=gold[index].id))

    def restart(_: object) -> None:
        number.value = 1
        number.max = len(groups[group.value])
        draw()

    number.observe(draw, "value")
    group.observe(restart, "value")
    draw()
    return ipywidgets.VBox([group, number, picture], layout={"align_items": "flex-start"})


def explore_formulas(indexes: Mapping[str, "FormulaIndex"], example: str) -> ipywidgets.VBox:
    """Type a formula, with words round it if you like, and see its nearest formulas in each index."""
    typed = ipywidgets.Text(example, description="Text", continuous_update=False, layout={"width": "40em"})
    message, table = ipywidgets.Label(), ipywidgets.HTML()  # a Label shows markup as text

    def update(_: object = None) -> None:
        try:
            found = pd.concat({name: index.nearest(typed.value) for name, index in indexes.items()})
        except NrlibError as error:
            message.value, table.value = str(error), ""
            return
        message.value, table.value = "", text_table(found.round(3))._repr_html_()

    typed.observe(update, "value")
    update()
    return ipywidgets.VBox([typed, message, table])

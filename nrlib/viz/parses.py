"""Explorers for the parsing study: parses against gold trees, and a typed formula's neighbours."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import ipywidgets
import numpy as np
import pandas as pd

from nrlib.errors import NrlibError
from nrlib.parsing import Sentence
from nrlib.parsing.formulas import formula_spans
from nrlib.viz.diagrams import draw_arcs
from nrlib.viz.pictures import ScrollingPicture
from nrlib.viz.tables import text_table

if TYPE_CHECKING:
    from nrlib.parsing import FormulaIndex

Member = int | tuple[int, int]  # a sentence's index, alone or with the index of one of its bunsetsu


def explore_parses(
    gold: Sequence[Sentence], parses: Mapping[str, Sequence[Sentence]], groups: Mapping[str, Iterable[Member]]
) -> ipywidgets.VBox:
    """A widget to choose a group of sentences and step through it. Gold arcs are above, and wrong ones below.

    Args:
        gold: The right trees.
        parses: Each parser's trees of the same sentences, by its name.
        groups: Each group's members, by its name. A member is an index into `gold`, or a pair of that and the index
            of a bunsetsu, which is then highlighted with its arcs.

    Returns:
        The widget, which shows when it is a cell's value.
    """
    sentences = {name: _by_sentence(members) for name, members in groups.items()}
    options = [(f"{name} ({len(members)})", name) for name, members in sentences.items() if members]
    if not options:
        raise NrlibError("every group is empty, so there is no sentence to show")
    group = ipywidgets.Dropdown(options=options, description="Show", layout={"width": "40em"})
    number = ipywidgets.BoundedIntText(1, min=1, max=len(sentences[group.value]), description="Sentence")
    picture = ScrollingPicture()

    def draw(_: object = None) -> None:
        index, marked = sentences[group.value][number.value - 1]
        others = {name: trees[index] for name, trees in parses.items()}
        picture.show(draw_arcs(gold[index], others, title=gold[index].id, marked=marked, labels=True))

    def restart(_: object) -> None:
        number.value = 1
        number.max = len(sentences[group.value])
        draw()

    number.observe(draw, "value")
    group.observe(restart, "value")
    draw()
    return ipywidgets.VBox([group, number, picture])


def _by_sentence(members: Iterable[Member]) -> list[tuple[int, list[int]]]:
    """Each sentence's index, once, with the bunsetsu to highlight in it."""
    marked: dict[int, list[int]] = {}
    for member in members:
        sentence, *bunsetsu = np.atleast_1d(member).tolist()
        marked.setdefault(sentence, []).extend(bunsetsu)
    return list(marked.items())


def explore_formulas(
    indexes: Mapping[str, "FormulaIndex"], example: str, contexts: Mapping[str, str] | None = None
) -> ipywidgets.VBox:
    """A widget to type a formula, with words round it if you like, and see its nearest formulas.

    Args:
        indexes: The indexes to search, by the name that the table gives each.
        example: The text that the box starts with. Its formula stands between dollar signs.
        contexts: Sentences to pick from, by their glosses. The typed formula takes the place of the ▢ in each.

    Returns:
        The widget, which shows when it is a cell's value.
    """
    typed = ipywidgets.Text(example, description="Text", continuous_update=False, layout={"width": "40em"})
    message = ipywidgets.Label()  # a Label shows markup as text
    table = ipywidgets.HTML()

    def update(_: object = None) -> None:
        message.value, table.value = "Searching. The first new text loads the encoders, and may download them.", ""
        try:
            found = pd.concat({name: index.nearest(typed.value) for name, index in indexes.items()})
        except NrlibError as error:
            message.value = str(error)
            return
        message.value, table.value = "", text_table(found.round(3))._repr_html_()

    typed.observe(update, "value")
    update()
    pickers = [_context_picker(contexts, typed)] if contexts else []
    return ipywidgets.VBox([typed, *pickers, message, table])


def _context_picker(contexts: Mapping[str, str], typed: ipywidgets.Text) -> ipywidgets.Dropdown:
    """A menu that puts the first formula of the `typed` text into another sentence."""
    picker = ipywidgets.Dropdown(options=contexts, value=None, description="Context", layout=typed.layout)

    def put_in_context(_: object) -> None:
        formulas = [typed.value[start:end] for start, end in formula_spans(typed.value)]
        typed.value = picker.value.replace("▢", formulas[0] if formulas else "$x$")

    picker.observe(put_in_context, "value")
    return picker

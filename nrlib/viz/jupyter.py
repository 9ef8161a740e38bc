"""Trees draw themselves in Jupyter.

IPython is told how by the names of their types. So `nrlib.parsing` need not know of diagrams, and matplotlib, which is
slow to import, loads only when a tree is shown.
"""

from typing import TYPE_CHECKING

from IPython.core.getipython import get_ipython
from IPython.display import display

from nrlib.errors import NrlibError

if TYPE_CHECKING:
    from nrlib.parsing import Sentence, Treebank

SHOWN = 10  # trees of a treebank
_TREES_MODULE = "nrlib.parsing.trees"


def register_formatters() -> None:
    """Have the running IPython, if there is one, show a `Sentence` or a `Treebank` as arc diagrams."""
    shell = get_ipython()
    if shell is None or shell.display_formatter is None:
        return
    formatter = shell.display_formatter
    formatter.formatters["image/png"].for_type_by_name(_TREES_MODULE, "Sentence", _picture)
    formatter.ipython_display_formatter.for_type_by_name(_TREES_MODULE, "Treebank", _display_treebank)


def _picture(sentence: "Sentence") -> tuple[bytes, dict[str, bool]] | None:
    """A sentence that cannot be drawn has no picture, and shows as text."""
    from nrlib.viz.diagrams import draw_arcs
    from nrlib.viz.theme import png

    try:
        figure = draw_arcs(sentence)
    except NrlibError:
        return None
    return png(figure), {"unconfined": True}  # a wide picture then scrolls, where it would shrink


def _display_treebank(treebank: "Treebank") -> None:
    display(*treebank[:SHOWN])
    if not 0 < len(treebank) <= SHOWN:
        print(f"{len(treebank):,} sentences in all")

"""Figures that the notebooks share."""

from nrlib.viz.arcs import draw_arcs
from nrlib.viz.charts import accuracy_bars, learning_curves
from nrlib.viz.claims import claims_table
from nrlib.viz.reasoning import draw_attention, explore_problems
from nrlib.viz.theme import INK, PAPERS, use_theme

__all__ = [
    "INK",
    "PAPERS",
    "accuracy_bars",
    "claims_table",
    "draw_arcs",
    "draw_attention",
    "explore_problems",
    "learning_curves",
    "use_theme",
]

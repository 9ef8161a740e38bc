"""Figures that the notebooks share."""

from nrlib.parsing.diagrams import draw_arcs
from nrlib.theme import INK, PAPERS, use_theme
from nrlib.viz.charts import accuracy_bars, learning_curves
from nrlib.viz.corrections import explore_text
from nrlib.viz.parses import explore_formulas, explore_parses
from nrlib.viz.reasoning import draw_attention, explore_problems
from nrlib.viz.steps import explore_steps
from nrlib.viz.tables import claims_table, text_table

__all__ = [
    "INK",
    "PAPERS",
    "accuracy_bars",
    "claims_table",
    "draw_arcs",
    "draw_attention",
    "explore_formulas",
    "explore_parses",
    "explore_problems",
    "explore_steps",
    "explore_text",
    "learning_curves",
    "text_table",
    "use_theme",
]

"""Figures that the notebooks share."""

from nrlib.viz.arcs import draw_arcs
from nrlib.viz.charts import accuracy_bars, learning_curves
from nrlib.viz.theme import PAPERS, use_theme

__all__ = ["PAPERS", "accuracy_bars", "draw_arcs", "learning_curves", "use_theme"]

"""One look for every figure."""

from io import BytesIO
from typing import Any

import matplotlib.pyplot as plt
import matplotlib_fontja  # noqa: F401 (importing it registers the font)
import seaborn as sns
from matplotlib.figure import Figure

FONTS = ["IPAexGothic", "DejaVu Sans"]  # the first has Japanese, the second more mathematical symbols
# Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]
INK, PAPERS = "#333333", "#999999"  # grey always marks a paper's own figure


def use_theme() -> None:
    """Give matplotlib and seaborn nrlib's colours, and a font with Japanese."""
    sns.set_theme(style="whitegrid", palette=PALETTE, rc={"font.family": FONTS, "figure.constrained_layout.use": True})


def new_figure(width: float, height: float, **grid: Any) -> tuple[Figure, Any]:
    """A figure that shows as a cell's value, and not a second time at the cell's end."""
    figure, axes = plt.subplots(figsize=(width, height), layout="constrained", **grid)
    plt.close(figure)
    return figure, axes


def png(figure: Figure) -> bytes:
    """A figure as a widget's picture."""
    file = BytesIO()
    figure.savefig(file, format="png")
    return file.getvalue()

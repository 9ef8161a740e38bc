"""A figure inside a widget."""

import ipywidgets
from matplotlib.figure import Figure

from nrlib.viz.theme import png


class ScrollingPicture(ipywidgets.Box):
    """Shows a figure at its own size. One that is wider than the page scrolls, where an image would shrink."""

    def __init__(self) -> None:
        self.image = ipywidgets.Image(format="png", layout={"max_width": "none", "flex": "none"})
        super().__init__([self.image], layout={"width": "100%", "overflow": "auto", "align_items": "flex-start"})

    def show(self, figure: Figure | None) -> None:
        """Replace the picture with `figure`, or with nothing."""
        self.layout.display = "none" if figure is None else None
        self.image.value = b"" if figure is None else png(figure)

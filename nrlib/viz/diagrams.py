"""Dependency trees as arc diagrams. All lengths here are in points."""

from collections.abc import Collection, Mapping, Sequence
from itertools import cycle
from math import sqrt
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, Rectangle
from matplotlib.path import Path

from nrlib.errors import NrlibError
from nrlib.parsing.trees import Bunsetsu, Sentence
from nrlib.viz.theme import FONTS, INK, PALETTE, new_figure
from nrlib.viz.typesetting import plain_span, typeset

MAX_BUNSETSU = 500
SURE = 0.9  # an arc with less confidence shows it

_WORD_SIZE = 12
_GLOSS_SIZE = 9
_NOTE_SIZE = 10  # of the title and the legend
_GAP = 16  # between bunsetsu
_LEVEL = 17  # between an arc and one that spans it
_LINE = 14  # the height of a line of glosses, the title or the legend
_FORMULA_COLOUR = PALETTE[0]
_MARK_COLOUR = "#FFF0A8"
_POINTS_PER_INCH = 72
_DPI = 100
_MAX_SIDE, _MAX_AREA = 30_000, 30_000_000  # pixels that a browser still shows
# Without parse_math, matplotlib would take any two dollars for a formula.
_TEXT: dict[str, Any] = {"family": FONTS, "parse_math": False, "va": "center"}


class _Arc(NamedTuple):
    dependent: int
    head: int
    caption: str
    colour: str


class _Row(NamedTuple):
    """Where the bunsetsu were drawn."""

    centres: list[float]
    width: float
    top: float
    bottom: float


def draw_arcs(
    sentence: Sentence,
    others: Mapping[str, Sentence] | None = None,
    glosses: Sequence[str] = (),
    title: str = "",
    *,
    marked: Collection[int] = (),
    labels: bool | None = None,
) -> Figure:
    """Draw a tree as arcs from each bunsetsu to its head.

    Args:
        sentence: The tree whose arcs go above the words. It has up to 500 bunsetsu.
        others: Other parses of it, by name. Their arcs go below, in colour, where the head differs.
        glosses: A text to put under each bunsetsu.
        title: A line above the diagram.
        marked: The indices of bunsetsu to highlight, with their arcs.
        labels: Whether the arcs of `sentence` show their labels. A parser that predicts none leaves D on every arc.
            So by default, a tree shows labels only if it has another label or a confidence.

    Returns:
        A figure as wide as the sentence needs.
    """
    others = others or {}
    _check(sentence, others, glosses)
    figure, axes = new_figure(1, 1)
    figure.set_layout_engine("none")
    row = _draw_words(axes, sentence, glosses, marked)

    above = _arcs(sentence, INK, _has_labels(sentence) if labels is None else labels)
    below, legend = [], []
    for (name, other), colour in zip(others.items(), cycle(PALETTE[1:]), strict=False):
        arcs = _arcs(other, colour, _has_labels(other))
        differing = [arc for arc in arcs if arc.head != sentence.bunsetsu[arc.dependent].head]
        below += differing
        legend.append((f"{name}: {'differing heads below' if differing else 'same heads'}", colour))
    top = _draw_side(axes, above, row.centres, marked, base=row.top, direction=1) + 10
    bottom = _draw_side(axes, below, row.centres, marked, base=row.bottom, direction=-1) - 8

    notes = []
    if title:
        notes.append(axes.text(4, top + _LINE / 2, title, color=INK, size=_NOTE_SIZE, **_TEXT))
        top += _LINE + 2
    for text, colour in legend:
        notes.append(axes.text(4, bottom - _LINE / 2, text, color=colour, size=_NOTE_SIZE, **_TEXT))
        bottom -= _LINE
    note_widths = [note.get_window_extent().width * _POINTS_PER_INCH / figure.dpi + 8 for note in notes]
    _fit(figure, axes, max([row.width, *note_widths]), bottom, top)
    return figure


def _check(sentence: Sentence, others: Mapping[str, Sentence], glosses: Sequence[str]) -> None:
    size = len(sentence)
    if size > MAX_BUNSETSU:
        raise NrlibError(f"a diagram holds up to {MAX_BUNSETSU} bunsetsu, not {size}")
    if len(glosses) not in (0, size) or any(len(other) != size for other in others.values()):
        raise NrlibError(f"the glosses and the other trees must have the sentence's {size} bunsetsu")
    if any(head >= size for tree in (sentence, *others.values()) for head in tree.heads):
        raise NrlibError(f"a head lies beyond the sentence's {size} bunsetsu")


def _has_labels(tree: Sentence) -> bool:
    return any(bunsetsu.label != "D" or bunsetsu.confidence is not None for bunsetsu in tree.bunsetsu)


def _arcs(tree: Sentence, colour: str, labels: bool) -> list[_Arc]:
    return [
        _Arc(index, bunsetsu.head, _caption(bunsetsu) if labels else "", colour)
        for index, bunsetsu in enumerate(tree.bunsetsu)
        if bunsetsu.head >= 0
    ]


def _caption(bunsetsu: Bunsetsu) -> str:
    if bunsetsu.confidence is None or bunsetsu.confidence >= SURE:
        return bunsetsu.label
    return f"{bunsetsu.label} {bunsetsu.confidence:.0%}"


def _draw_words(axes: Axes, sentence: Sentence, glosses: Sequence[str], marked: Collection[int]) -> _Row:
    """Draw the bunsetsu side by side on the baseline y = 0, each above its gloss."""
    words = [typeset(bunsetsu.text, _WORD_SIZE) for bunsetsu in sentence.bunsetsu]
    notes = [plain_span(gloss, _GLOSS_SIZE) for gloss in glosses]
    every_span = [span for word in words for span in word]
    top = max([10, *(span.ascent for span in every_span)]) + 3
    bottom = -max([2, *(span.descent for span in every_span)]) - 3

    centres, left = [], 0.0
    for index, word in enumerate(words):
        word_width = sum(span.width for span in word)
        width = max(word_width, notes[index].width if notes else 0) + _GAP
        centre = left + width / 2
        if index in marked:
            axes.add_patch(Rectangle((left + 4, bottom), width - 8, top - bottom, color=_MARK_COLOUR, zorder=0))
        x = centre - word_width / 2
        for span in word:
            colour = _FORMULA_COLOUR if span.is_formula else INK
            axes.text(x, 0, span.text, color=colour, fontproperties=span.font, parse_math=span.is_mathtext)
            x += span.width
        if notes:
            axes.text(centre, bottom - 6, notes[index].text, size=_GLOSS_SIZE, color="#666666", ha="center", **_TEXT)
        centres.append(centre)
        left += width
    return _Row(centres, left, top, bottom - _LINE if notes else bottom)


def _draw_side(
    axes: Axes, arcs: list[_Arc], centres: list[float], marked: Collection[int], base: float, direction: int
) -> float:
    """Draw each arc one level beyond the shorter ones that it overlaps, and return the y of the farthest."""
    levels = [0] * len(centres)  # the highest level over each gap between bunsetsu
    for arc in sorted(arcs, key=lambda arc: abs(arc.head - arc.dependent)):
        first, last = sorted((arc.dependent, arc.head))
        level = 1 + max(levels[first:last], default=0)
        levels[first:last] = [level] * (last - first)

        start, end = centres[arc.dependent] + 4, centres[arc.head] - 4
        y = base + direction * level * _LEVEL
        path = Path([(start, base), (start, y), (end, y), (end, base)])
        thickness = 2.5 if arc.dependent in marked else 1
        axes.add_patch(FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=10, color=arc.colour, lw=thickness))
        if arc.caption:
            backing = {"color": "white", "pad": 1}
            axes.text((start + end) / 2, y, arc.caption, size=8, color=arc.colour, ha="center", bbox=backing, **_TEXT)
    return base + direction * max(levels, default=0) * _LEVEL


def _fit(figure: Figure, axes: Axes, width: float, bottom: float, top: float) -> None:
    """Size the figure so that one unit of the axes is one point."""
    axes.set(xlim=(0, width), ylim=(bottom, top), position=(0, 0, 1, 1))
    axes.set_axis_off()
    across, down = width / _POINTS_PER_INCH, (top - bottom) / _POINTS_PER_INCH
    figure.set_size_inches(across, down)
    figure.set_dpi(min(_DPI, _MAX_SIDE / max(across, down), sqrt(_MAX_AREA / (across * down))))

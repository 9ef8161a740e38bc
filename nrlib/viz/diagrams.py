"""Dependency trees as arc diagrams."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, cycle
from typing import Any

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from nrlib.errors import NrlibError
from nrlib.parsing.trees import Bunsetsu, Sentence
from nrlib.viz.theme import FONTS, INK, PALETTE, new_figure

MAX_BUNSETSU = 500
_MAX_CHARACTERS = 30  # shown of one bunsetsu
_SIZE, _GLOSS_SIZE, _GAP, _LEVEL = 12, 9, 16, 17  # all lengths here are in points
# Without parse_math, matplotlib would read a formula as its own subset of TeX, and fail on most.
_TEXT: dict[str, Any] = {"ha": "center", "va": "center", "family": FONTS, "parse_math": False}


def draw_arcs(
    sentence: Sentence, others: Mapping[str, Sentence] | None = None, glosses: Sequence[str] = (), title: str = ""
) -> Figure:
    """Draw `sentence`'s arcs above its bunsetsu, and below them, in colour, the heads where `others` differ."""
    others = others or {}
    if len(sentence) > MAX_BUNSETSU:
        raise NrlibError(f"a diagram holds up to {MAX_BUNSETSU} bunsetsu, not {len(sentence)}")
    if {len(glosses) or len(sentence), *map(len, others.values())} != {len(sentence)}:
        raise NrlibError(f"the glosses and the other trees must have the sentence's {len(sentence)} bunsetsu")
    texts = [_shortened(bunsetsu.text) for bunsetsu in sentence.bunsetsu]
    notes = [_shortened(gloss) for gloss in glosses] or [""] * len(texts)
    widths = [max(_width(t, _SIZE), _width(n, _GLOSS_SIZE)) + _GAP for t, n in zip(texts, notes, strict=True)]
    centres = [end - width / 2 for end, width in zip(accumulate(widths), widths, strict=True)]

    above = [(i, b.head, _caption(b), INK) for i, b in enumerate(sentence.bunsetsu) if b.head >= 0]
    colours = dict(zip(others, cycle(PALETTE[1:])))
    below = [
        (i, b.head, b.label, colours[name])
        for name, other in others.items()
        for i, b in enumerate(other.bunsetsu)
        if b.head != sentence.bunsetsu[i].head
    ]
    figure, axes = new_figure(1, 1)
    figure.set_layout_engine("none")
    for x, text, note in zip(centres, texts, notes, strict=True):
        axes.text(x, 0, text, size=_SIZE, color=INK, **_TEXT)
        axes.text(x, -15, note, size=_GLOSS_SIZE, color="#666666", **_TEXT)
    top = _draw(axes, above, centres, base=9, direction=1) + 10
    bottom = _draw(axes, below, centres, base=-23 if glosses else -9, direction=-1) - 8
    left = {**_TEXT, "ha": "left", "size": 10}
    if title:
        axes.text(4, top + 6, title, color=INK, **left)
        top += 16
    for name, colour in colours.items():
        note = "differing heads below" if any(arc[3] == colour for arc in below) else "same heads"
        axes.text(4, bottom - 6, f"{name}: {note}", color=colour, **left)
        bottom -= 14
    axes.set(xlim=(0, sum(widths)), ylim=(bottom, top), position=(0, 0, 1, 1))
    axes.set_axis_off()
    figure.set_size_inches(sum(widths) / 72, (top - bottom) / 72)
    figure.set_dpi(min(100, 72 * 20_000 / max(sum(widths), top - bottom) / 3))  # keeps a huge tree's image drawable
    return figure


def _draw(axes: Any, arcs: list[tuple[int, int, str, str]], centres: list[float], base: float, direction: int) -> float:
    """Draw each arc one level beyond the shorter ones that it overlaps, and return how far they reach."""
    levels, reach = [0] * len(centres), base  # the highest level over each gap between bunsetsu
    for dependent, head, label, colour in sorted(arcs, key=lambda arc: abs(arc[1] - arc[0])):
        first, last = sorted((dependent, head))
        level = 1 + max(levels[first:last], default=0)
        levels[first:last] = [level] * (last - first)
        start, end, y = centres[dependent] + 4, centres[head] - 4, base + direction * level * _LEVEL
        path = Path([(start, base), (start, y), (end, y), (end, base)])
        axes.add_patch(FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=10, color=colour, linewidth=1))
        axes.text((start + end) / 2, y, label, size=8, color=colour, bbox={"color": "white", "pad": 1}, **_TEXT)
        reach = max(reach, y, key=abs)
    return reach


def _caption(bunsetsu: Bunsetsu) -> str:
    """The label, with the parser's confidence where that is under 90%."""
    sure = bunsetsu.confidence is None or bunsetsu.confidence >= 0.9
    return bunsetsu.label if sure else f"{bunsetsu.label} {bunsetsu.confidence:.0%}"


def _shortened(text: str) -> str:
    text = " ".join(text.replace("\0", " ").split())
    return text if len(text) <= _MAX_CHARACTERS else f"{text[: _MAX_CHARACTERS - 9]}…{text[-8:]}"


def _width(text: str, size: int) -> float:
    font = FontProperties(family=FONTS, size=size)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]

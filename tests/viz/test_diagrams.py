import io
from itertools import pairwise

import pytest
from matplotlib.patches import FancyArrowPatch, Rectangle
from PIL import Image

from nrlib import NrlibError
from nrlib.parsing import Bunsetsu, Sentence
from nrlib.viz import draw_arcs
from nrlib.viz.theme import png
from nrlib.viz.typesetting import typeset

CHUNKS = ["定数", r"$a \le \frac12$，", r"$\begin{cases}b\end{cases}$を", "求めよ。"]
UNLABELLED = Sentence.from_chunks(CHUNKS)
GOLD = UNLABELLED.with_arcs([2, 2, 3, -1], "APDD")


def captions(figure):
    return [text.get_text() for text in figure.axes[0].texts if text.get_bbox_patch()]


def patches(figure, kind):
    return [patch for patch in figure.axes[0].patches if isinstance(patch, kind)]


@pytest.mark.filterwarnings("error")  # a missing glyph is a warning
def test_japanese_and_formulas_are_drawn_side_by_side():
    figure = draw_arcs(GOLD, {"parser": UNLABELLED}, ["$", "$a$", "b", "find"])
    png(figure)
    assert len(patches(figure, FancyArrowPatch)) == 3 + 1  # the gold arcs, and the one that differs
    boxes = [text.get_window_extent() for text in figure.axes[0].texts if text.get_position()[1] == 0]
    assert len(boxes) == 6
    assert all(left.x1 <= right.x0 + 1 for left, right in pairwise(boxes))


@pytest.mark.parametrize(
    "formula",
    [r"$a \le \frac12$", r"\(\sqrt2\)", r"$$\displaystyle\sum_{k=1}^n k$$", r"\[ x \geqq \dfrac{1}{2} \]", r"$\bm{v}$"],
)
def test_a_formula_is_typeset(formula):
    before, middle, after = typeset(f"点{formula}を", 12)
    assert (before.text, after.text) == ("点", "を")
    assert middle.is_mathtext


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("formula", "shown"),
    [(r"$\mine{x}$", r"\mine{x}"), ("$x_{あ}$", "x_{あ}"), ("$a^^b{$", "a^^b{"), ("$" + "{" * 99 + "$", "{" * 21)],
)
def test_a_formula_that_mathtext_cannot_read_is_shown_without_its_dollars(formula, shown):
    (span,) = typeset(formula, 12)
    assert span.is_formula and not span.is_mathtext
    assert span.text.startswith(shown) and "$" not in span.text
    png(draw_arcs(Sentence.from_chunks([formula, "5$だ。"])))


def test_a_parser_that_predicts_no_labels_is_drawn_without_them():
    assert captions(draw_arcs(UNLABELLED)) == []
    assert sorted(captions(draw_arcs(GOLD, {"parser": UNLABELLED}))) == ["A", "D", "P"]
    assert sorted(captions(draw_arcs(UNLABELLED, {"gold": GOLD}, labels=True))) == ["A", "D", "D", "D"]


def test_an_unsure_arc_shows_its_confidence():
    parts = (Bunsetsu("和と", 1, confidence=0.55), Bunsetsu("差を", 2, confidence=0.95), Bunsetsu("求めよ。"))
    assert captions(draw_arcs(Sentence(parts))) == ["D 55%", "D"]


def test_a_marked_bunsetsu_is_highlighted_with_its_arcs():
    figure = draw_arcs(GOLD, {"parser": UNLABELLED}, marked=[0])
    (highlight,) = patches(figure, Rectangle)
    assert highlight.get_window_extent().overlaps(figure.axes[0].texts[0].get_window_extent())
    assert sum(arc.get_linewidth() > 1 for arc in patches(figure, FancyArrowPatch)) == 2


def test_a_long_tree_is_drawn_at_the_size_of_a_short_one():
    short, long = (Image.open(io.BytesIO(png(draw_arcs(Sentence.from_chunks(["定理の"] * n))))) for n in (4, 120))
    assert long.height == short.height
    assert long.width == pytest.approx(30 * short.width, rel=0.01)


def test_trees_that_cannot_be_drawn_are_refused():
    with pytest.raises(NrlibError, match="4 bunsetsu"):
        draw_arcs(GOLD, {"parser": Sentence.from_chunks(["以上。"])})
    with pytest.raises(NrlibError, match="a head lies beyond"):
        draw_arcs(GOLD.with_arcs([9, 2, 3, -1], "DDDD"))
    with pytest.raises(NrlibError, match="up to 500"):
        draw_arcs(Sentence.from_chunks(["の"] * 501))

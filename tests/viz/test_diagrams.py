import io

import pytest

from nrlib import NrlibError
from nrlib.parsing import Sentence
from nrlib.viz import draw_arcs

SENTENCE = Sentence.from_chunks(["定数", r"$a \le \frac12$，", r"$\begin{cases}b$を", "求めよ。"]).with_arcs(
    [2, 2, 3, -1], "APDD"
)


@pytest.mark.filterwarnings("error")  # a missing glyph is a warning
def test_japanese_and_raw_latex_are_drawn_side_by_side():
    figure = draw_arcs(SENTENCE, {"parser": SENTENCE.with_arcs([1, 2, 3, -1], "DPDD")}, ["$", "a", "b", "find"])
    figure.savefig(io.BytesIO(), format="png")
    (axes,) = figure.axes
    assert len(axes.patches) == 3 + 1  # the gold arcs, and the one that differs
    words = [text for text in axes.texts if text.get_text() in [b.text for b in SENTENCE.bunsetsu]]
    boxes = [word.get_window_extent() for word in words]
    assert len(boxes) == 4 and all(boxes[i].x1 < boxes[i + 1].x0 for i in range(3))


def test_trees_of_other_sentences_are_refused():
    with pytest.raises(NrlibError, match="4 bunsetsu"):
        draw_arcs(SENTENCE, {"parser": Sentence.from_chunks(["以上。"])})

import pytest

from nrlib import NrlibError
from nrlib.parsing import Encoder, FormulaIndex

SENTENCES = ["$x$のねは$1$だ", "なにもない", "$y$をとる", "$ x $をみる", "これは$2$だ"]


def index(formulas):
    return FormulaIndex(Encoder.build("tiny", formulas=formulas), SENTENCES)


def test_math_sees_only_the_context_and_exprbert_only_the_formula():
    math, exprbert = index("math"), index("exprbert")
    assert list(math.table.formula) == ["$x$", "$1$", "$y$", "$ x $", "$2$"]
    best = math.nearest("$a+b$をとる").iloc[0]
    assert best.formula == "$y$" and best.cosine == pytest.approx(1)
    assert exprbert.nearest("$z$をとる").cosine.tolist() == pytest.approx(exprbert.nearest("$z$").cosine.tolist())
    assert exprbert.vectors[0] @ exprbert.vectors[3] == pytest.approx(1)


def test_neighbours_are_distinct_and_leave_out_the_query():
    assert sorted(index("math").nearest("$1$だ").kind) == ["number", "variable", "variable"]


def test_same_kind_counts_other_formulas_only():
    found = index("math")
    found.vectors = found.vectors.new_tensor([[1, 0], [0, 1], [1, 0], [0, 1], [0, 1]])
    assert found.same_kind(1).same.tolist() == [100] * 4
    assert found.same_kind(3).same.tolist() == pytest.approx(found.same_kind(3).chance.tolist())
    with pytest.raises(NrlibError, match="4 distinct formulas"):
        found.same_kind(4)


@pytest.mark.parametrize("formulas", ["math", "exprbert"])
def test_a_saved_index_places_new_text_as_it_placed_its_own(formulas):
    index(formulas).save("a.safetensors")
    loaded = FormulaIndex.load("a.safetensors")
    known, new = loaded.nearest("$y$をとる"), loaded.nearest(" $y$をとる")
    assert known.formula.tolist() == new.formula.tolist() and loaded.table.equals(index(formulas).table)
    assert known.cosine.tolist() == pytest.approx(new.cosine.tolist(), abs=0.01)

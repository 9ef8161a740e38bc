from pathlib import Path

import pytest
import torch

from nrlib import DATA, NrlibError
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


def test_an_index_of_format_1_finds_what_it_did_then():
    found = FormulaIndex.load(Path(__file__).parents[2] / "format_1/formulas.safetensors").nearest("$z$をみる")
    assert found.formula.tolist() == ["$y$", "$x$", "$1$", "$2$"]
    assert found.cosine.tolist() == pytest.approx([0.9999, 0.9976, 0.8963, 0.6535], abs=1e-3)


def test_a_formula_without_dollar_signs_moves_no_vector_to_another_row():
    found = FormulaIndex(Encoder.build("tiny", formulas="exprbert"), ["点A(1, 2)と$x$", "$x$をとる"])
    assert len(found.vectors) == 2 and found.vectors[0] @ found.vectors[1] == pytest.approx(1)


@pytest.fixture
def adapted(pretrained):
    """An encoder in which training has changed each dense layer along two directions."""
    encoder = Encoder.build(pretrained(), formulas="math")
    for layer in encoder.bert.encoder.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.weight.data += 0.05 * torch.randn(layer.out_features, 2) @ torch.randn(2, layer.in_features)
    return encoder


def test_a_compact_file_keeps_the_change_that_training_made(adapted):
    whole = FormulaIndex(adapted, SENTENCES)
    whole.save("whole.safetensors")
    FormulaIndex(adapted, SENTENCES, saved_rank=2).save("compact.safetensors")
    compact = FormulaIndex.load("compact.safetensors")
    assert Path("compact.safetensors").stat().st_size < Path("whole.safetensors").stat().st_size
    expected, found = whole.nearest("あの$z$をみる"), compact.nearest("あの$z$をみる")
    assert found.formula.tolist() == expected.formula.tolist()
    assert found.cosine.tolist() == pytest.approx(expected.cosine.tolist(), abs=0.03)


def test_a_compact_file_is_never_laid_over_other_pretrained_weights(adapted, pretrained):
    FormulaIndex(adapted, SENTENCES, saved_rank=2).save("compact.safetensors")
    pretrained(seed=1)
    with pytest.raises(NrlibError, match="no longer has the weights"):
        FormulaIndex.load("compact.safetensors").nearest("あの$z$")


@pytest.mark.parametrize(("formula", "twin"), [(r"$\sqrt{2}$", r"$\sqrt{3}$"), ("$ABC$", "$ABCD$")])
def test_the_bundled_exprbert_finds_formulas_that_look_alike(formula, twin):
    index = FormulaIndex.load(DATA / "results/adapted_formulas/formulas=exprbert/formulas.safetensors")
    firsts = index.table.drop_duplicates("sentence")  # a known sentence needs no encoder
    sentence = firsts[firsts.formula == formula].sentence.iloc[0]
    assert twin in set(index.nearest(sentence).formula)

import pytest

from nrlib.arithmetic import Reasoner, attention, attention_test, generate, read, tokenize
from nrlib.storage.files import DATA


@pytest.fixture(scope="module")
def reasoner():
    return Reasoner.load(DATA / "results/small_table3/format=2,length=2,setting=LM+Arith/reasoner.safetensors")


def test_attention_has_a_row_for_each_written_token(reasoner):
    problem = read("a = 31 + 55, b = 3 - 17, c = 4 + 28, a =")
    weights = attention(reasoner, problem)
    assert list(weights.index) == ["8", "6", "</s>"] and list(weights.columns) == tokenize(problem)
    assert weights.sum(axis=1).tolist() == pytest.approx([1, 1, 1], abs=1e-5)


def test_a_trained_model_looks_at_the_asked_equation_and_reads_from_it(reasoner):
    table = attention_test(reasoner, generate(2, 2, "test", 30))
    asked, others = (table[rows][["most_attended", "changes"]].mean() for rows in (table.asked, ~table.asked))
    assert (asked > others + 0.4).all() and table.attention.sum() == pytest.approx(30)

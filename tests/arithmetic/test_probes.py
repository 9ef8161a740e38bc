import pytest
from hypothesis import given, strategies

from nrlib import NrlibError
from nrlib.arithmetic import Language, add_distractor, add_hop, ask, chain, cut_at, generate, order_matters, read
from nrlib.arithmetic.probes import redraw

PROBLEM = read("c = b * 7, x = 2, a = 5, b = a ^ 9, c =")
chains = strategies.builds(
    lambda n, seed: generate(3, n, "train", 1, seed)[0], strategies.integers(1, 30), strategies.integers()
)


def test_a_chain_is_cut_without_its_distractor():
    assert chain(PROBLEM) == ["a", "b", "c"]
    assert cut_at(PROBLEM, "b") == read("a = 5, b = a ^ 9, b =")


def test_only_a_defined_variable_can_be_asked():
    assert ask(PROBLEM, "x").answer == 2
    with pytest.raises(NrlibError, match="'y' is not defined"):
        ask(PROBLEM, "y")


def test_order_matters():
    assert order_matters(cut_at(PROBLEM, "c")) and not order_matters(read("a = 8, b = a ^ 7, c = b * 9, c ="))


@given(chains)
def test_a_hop_extends_the_chain_and_asks_for_its_end(problem):
    longer = add_hop(problem, "train")
    assert cut_at(longer, problem.asked) == problem and chain(longer) == [*chain(problem), longer.asked]
    assert set(longer.literals) <= set(Language().literals("train"))


@given(chains)
def test_a_distractor_changes_no_answer(problem):
    probed = add_distractor(problem, "test")
    assert len(probed.values()) == len(problem.equations) + 1 and probed.answer == problem.answer


def test_redrawing_changes_one_equations_literals():
    redrawn = redraw(PROBLEM, "b", "test")
    assert [old.name for old, new in zip(PROBLEM.equations, redrawn.equations, strict=True) if old != new] == ["b"]
    assert chain(redrawn) == chain(PROBLEM)

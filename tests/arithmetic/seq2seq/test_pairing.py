from collections import Counter
from difflib import SequenceMatcher

import pytest

from nrlib import NrlibError
from nrlib.arithmetic import cut_at, generate, meta_pairs

PROBLEMS = generate(3, 2, "train", 200)


def test_the_thesis_pairs_each_problem_with_itself_plus_a_hop():
    for problem, longer in meta_pairs(PROBLEMS):
        assert len(longer.equations) == 4 and cut_at(longer, problem.asked) == problem


@pytest.mark.parametrize("pairing", ["random", "similar"])
def test_other_pairings_deal_out_the_same_problems(pairing):
    own, other = meta_pairs(PROBLEMS), meta_pairs(PROBLEMS, pairing)
    assert [first for first, _ in other] == PROBLEMS
    assert Counter(second for _, second in other) == Counter(second for _, second in own)
    assert len(set(own) & set(other)) < 5 and other == meta_pairs(PROBLEMS, pairing)


def test_similar_partners_lie_between_random_ones_and_extensions():
    def likeness(pairing):
        return sum(SequenceMatcher(None, str(a), str(b)).ratio() for a, b in meta_pairs(PROBLEMS, pairing))

    assert likeness("random") < likeness("similar") < likeness("hop")


def test_a_misspelt_pairing():
    with pytest.raises(NrlibError, match="did you mean 'similar'"):
        meta_pairs(PROBLEMS, "similarity")

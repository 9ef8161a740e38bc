import pytest

from nrlib.parsing import load_treebank

SIZES = {"exam": 3610, "problems": 6602, "prose": 3890, "web": 2580, "scope": 1599}  # as docs/treebank.md gives them


@pytest.mark.parametrize("part", SIZES)
def test_every_sentence_is_a_tree_with_an_id_of_its_own(part):
    trees = load_treebank(part)
    assert (len({tree.id for tree in trees}), trees.skipped) == (SIZES[part], 0)
    assert not any(tree.has_crossing for tree in trees)


def test_the_problems_repeat_no_sentence_on_which_the_shipped_parser_may_be_tested():
    others = {tree.text for part in ("exam", "prose", "web") for tree in load_treebank(part)}
    assert others.isdisjoint(tree.text for tree in load_treebank("problems"))

from hypothesis import given
from hypothesis import strategies as st

from nrlib.parsing import Sentence, load_treebank
from nrlib.parsing.trees import join
from nrlib.viz.tree_edits import split, split_points, with_heads_in_range

TREES = load_treebank()[::50]


def test_a_split_leaves_the_arcs_with_the_right_part():
    tree = Sentence.from_chunks(["その", "和と差と", "積を", "求めよ。"]).with_arcs([1, 2, 3, -1], "DPDD")
    expected = Sentence.from_chunks(["その", "和と", "差と", "積を", "求めよ。"]).with_arcs([2, 2, 3, 4, -1], "DDPDD")
    assert split(tree, 1, 2) == expected


@given(st.sampled_from(TREES), st.data())
def test_splits_and_joins_keep_the_text_and_a_valid_tree(tree, data):
    index = data.draw(st.integers(0, len(tree) - 1))
    changed = [split(tree, index, offset) for offset in split_points(tree, index)]
    assert all(join(other, index) == tree for other in changed)
    if index < len(tree) - 1:
        changed.append(join(tree, index))
    for other in changed:
        assert other.text == tree.text and other.is_tree
        assert tree.has_crossing or not other.has_crossing


def test_no_split_cuts_a_formula_or_a_character():
    tree = Sentence.from_chunks(["その", " 定理$a + b$ か\u3099"])
    assert split_points(tree, 1) == {2: False, 3: True, 11: True}


def test_an_invalid_tree_keeps_its_good_arcs():
    tree = Sentence.from_chunks(["一", "二", "三", "四", "五"]).with_arcs([4, 0, 99, -1, 2], "DDDDD")
    assert with_heads_in_range(tree).heads == [4, 2, 3, 4, -1]

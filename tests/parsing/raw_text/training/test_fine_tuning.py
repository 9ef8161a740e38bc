import pytest
from hypothesis import given
from hypothesis import strategies as st

from nrlib import NrlibError
from nrlib.parsing import Sentence, load_treebank
from nrlib.parsing.raw_text.training.excerpts import excerpt

TREES = [tree for tree in load_treebank()[::20] if not tree.has_crossing]
SHORT = Sentence.from_chunks(["和を", "求めよ。"])


@given(st.sampled_from(TREES), st.data())
def test_an_excerpt_is_a_tree_in_which_its_stretch_keeps_its_arcs(tree, data):
    start = data.draw(st.integers(0, len(tree) - 2))
    stretch = range(start, data.draw(st.integers(start + 1, len(tree) - 1)))
    part = excerpt(tree, stretch)
    assert part.is_tree and not part.has_crossing
    for new, old in zip(part.bunsetsu, tree.bunsetsu[start : stretch.stop], strict=False):
        assert (new.text, new.label) == (old.text, old.label)
        assert part.bunsetsu[new.head].text == tree.bunsetsu[old.head].text


def test_a_correction_in_a_sentence_of_over_400_characters_is_learned(parser):
    clauses = "".join(f"$x_{{{n}}}$の値を求め，" for n in range(60))
    first = parser.parse_sentence(f"新しい定理の証明を読み，{clauses}和を示せ。")
    heads = [3 - first.heads[0], *first.heads[1:]]
    corrected = first.with_arcs(heads, [bunsetsu.label for bunsetsu in first.bunsetsu])
    assert len(corrected.morphemes) > 256
    assert parser.fine_tuned([corrected], steps=15).parse_sentence(first.text).heads[0] == heads[0]


def test_a_tree_that_cannot_be_learned_is_named_and_blocks_no_other(parser):
    trees = [Sentence.from_chunks(["定", "理"]), Sentence.from_chunks(["箱と" * 300]), SHORT]
    with pytest.warns(UserWarning, match="cannot learn") as caught:
        parser.fine_tuned(trees, steps=1)
    inside_a_word, too_long = (str(warning.message) for warning in caught if warning.filename == __file__)
    assert "'理' starts inside a word" in inside_a_word
    assert "too many in one bunsetsu" in too_long


def test_an_invalid_tree_is_an_error(parser):
    with pytest.raises(NrlibError, match="cannot learn '和を求めよ。': its arcs must point right"):
        parser.fine_tuned([SHORT, SHORT.with_arcs([0, -1], "DD")])

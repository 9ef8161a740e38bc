"""The sentences are the paper's own examples (its section 4 and appendix), unless they test the folds."""

import pytest

from nrlib import NrlibError
from nrlib.parsing import Sentence, compare_arcs, cross_validation, gain, load_treebank, noun_lists, score_by_type
from nrlib.parsing.structures import error_type


def tree(chunks, heads, labels):
    return Sentence.from_chunks(chunks.split("/")).with_arcs([*heads, -1], labels + "D")


CONSTANTS = tree("定数/$a$，/$b$を/実数と/する。", [2, 2, 4, 4], "APDD")


@pytest.mark.parametrize(
    ("gold", "index", "predicted", "expected"),
    [
        (CONSTANTS, 0, 1, "apposition"),
        (tree("$s$，/$t$は/整数と/する。", [1, 2, 3], "PDD"), 0, 3, "coordination"),
        (tree("これを/満たす/$x$，/$y$は/存在する。", [1, 3, 3, 4], "DDPD"), 2, 4, "coordination"),
        (tree("$x$，/$y$を/求めよ。", [1, 2], "PD"), 0, 2, "imperative with no subject"),
        (tree("$(a+b)^4$，/$(a-b)^4$を/展開せよ。", [1, 2], "PD"), 0, 2, "imperative with no subject"),
        (tree("$x$は/自然数と/する。", [1, 2], "DD"), 0, 2, "AはBとする"),
        (tree(r"$\alpha$は/$\alpha \neq \beta$を/みたすと/する。", [2, 2, 3], "DDD"), 0, 3, "AはBとする"),
        (
            tree("この/とき，/$x>1$と/なる/ことを/示せ。", [1, 3, 3, 4, 5], "DDDDD"),
            1,
            5,
            "condition before an imperative",
        ),
        (tree("父は/山、/母は/海が/好きだ", [1, 3, 3, 4], "IPID"), 2, 4, "partial coordination"),
        (CONSTANTS, 2, 3, "other"),
    ],
)
def test_the_papers_error_types(gold, index, predicted, expected):
    assert error_type(gold, index, predicted) == expected


def test_mended_and_introduced_errors():
    before, after = CONSTANTS.with_arcs([1, 2, 4, 4, -1], "DDDDD"), CONSTANTS.with_arcs([2, 4, 4, 4, -1], "DDDDD")
    arcs = compare_arcs([CONSTANTS], [before], [after])
    assert arcs.change.tolist() == ["mended", "introduced", "right", "right"]
    assert arcs.error[:2].tolist() == ["apposition", "coordination"] and arcs.list_length.tolist() == [0, 2, 0, 0]
    assert gain([CONSTANTS] * 3, [before] * 3, [CONSTANTS] * 3) == pytest.approx([100 / 3] * 3)
    scores = score_by_type([CONSTANTS], [after])
    assert (scores["word_math"], scores["math_math"], round(scores["math_word"])) == (100, 0, 67)


def test_only_commas_make_a_noun_list():
    assert noun_lists(tree("$a$，/$b$、/$c$と/$d$を/足し、/引く。", [1, 2, 3, 4, 5], "PPPDP")) == [[0, 1, 2]]


def test_five_folds_test_every_sentence_once_and_keep_batches_whole():
    trees = load_treebank()
    folds = [cross_validation(trees, fold) for fold in range(5)]
    assert sorted(tree.id for _, _, test in folds for tree in test) == sorted(tree.id for tree in trees)
    for parts in folds:
        assert [len({tree.id[:2] for tree in part}) for part in parts] == [28, 4, 8]
    with pytest.raises(NrlibError, match="fold must be from 0 to 4"):
        cross_validation(trees, 5)

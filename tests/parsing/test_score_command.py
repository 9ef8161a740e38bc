"""`nrlib score`."""

import json
from pathlib import Path

import pytest

from nrlib.parsing import Sentence, format_tree, load_treebank, score_raw, write_trees

BOX = Sentence.from_chunks(["赤い", "箱の", "ふたを", "開ける"]).with_arcs([2, 2, 3, -1], "PDDD")
SUM = Sentence.from_chunks(["和を", "求めよ。"])
NO_TREE = Sentence.from_chunks(["積を", "求めよ。"]).with_arcs([-1, -1], "DD")


def scores(nrlib, *arguments):
    status, out, error = nrlib("score", *arguments, "--format", "json")
    assert status == 0, error
    return json.loads(out)


def test_two_files_are_compared_whatever_their_format_and_order(nrlib):
    write_trees([BOX, NO_TREE, SUM], "gold.knp")
    write_trees([SUM, NO_TREE, BOX.with_arcs([1, 2, 3, -1], "DDAD")], "found.jsonl")
    status, out, error = nrlib("score", "gold.knp", "found.jsonl")
    assert status == 0 and error.endswith("form no tree: 1\n")
    assert out.splitlines() == [
        "Sentences        2",
        "Arcs             2",
        "Head accuracy    50.0 (95% interval 50.0 to 50.0)",
        "Coordination     0.0",
        "Arc F1           75.0",
        "Labelled arc F1  50.0",
        "Bunsetsu F1      100.0",
    ]


def test_with_no_predictions_the_parser_reads_the_gold_text(nrlib, parser):
    gold = load_treebank("web")[:40]
    write_trees(gold, "gold.jsonl")
    expected = score_raw(gold, [parser.parse_sentence(tree.text) for tree in gold])
    found = scores(nrlib, "gold.jsonl", "--jobs", 2)
    assert found == pytest.approx({"sentences": 40, "skipped": 0, **expected}, abs=0.006) and found["arc_f1"] < 100


def test_a_prediction_that_is_no_tree_is_scored_and_not_skipped(nrlib):
    write_trees([BOX], "gold.jsonl")
    write_trees([BOX.with_arcs([9, 0, 3, -1], "PDDD")], "found.jsonl")
    found = scores(nrlib, "gold.jsonl", "found.jsonl")
    assert (found["head_accuracy"], found["arc_f1"]) == (0, 33.33)


def test_a_score_with_nothing_to_count_is_null(nrlib):
    write_trees([SUM], "gold.jsonl")
    assert scores(nrlib, "gold.jsonl", "gold.jsonl")["head_accuracy"] is None
    assert "Head accuracy    none to score\n" in nrlib("score", "gold.jsonl", "gold.jsonl")[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gold.jsonl", "found.jsonl"], "found.jsonl lacks 1 of the 2 gold sentences, such as '和を求めよ。'"),
        (["empty.jsonl"], "holds no valid tree"),
        (["none.jsonl"], "no file or folder"),
        (["gold.jsonl", "--model", "nowhere"], "cannot read"),
        (["gold.jsonl", "gold.jsonl", "--model", "mine"], "not both"),
    ],
)
def test_mistakes_are_named(nrlib, arguments, cause):
    for name, trees in {"gold": [BOX, SUM], "found": [BOX], "empty": []}.items():
        write_trees(trees, f"{name}.jsonl")
    status, out, error = nrlib("score", *arguments)
    assert (status, out, error.count("\n")) == (1, "", 1) and cause in error


def test_gold_trees_may_be_in_another_encoding(nrlib):
    write_trees([BOX], "found.jsonl")
    Path("gold.knp").write_text(format_tree(BOX, "knp"), encoding="euc_jp")
    assert scores(nrlib, "gold.knp", "found.jsonl", "--encoding", "euc_jp")["arc_f1"] == 100

"""Many texts in one call, and in a pool of processes."""

import multiprocessing
import os
import pickle
from concurrent.futures import ProcessPoolExecutor
from itertools import count, islice
from pathlib import Path

import pytest

from nrlib import NrlibError
from nrlib.parsing import TextParser
from nrlib.parsing.raw_text.parallel import map_in_order

TEXTS = ["和を求めよ。積も求めよ。", "", "定数$a$，$b$を求めよ。", " \n", *(f"{n}は素数か。" for n in range(20))]


def contents(treebanks):
    return [[(tree.bunsetsu, tree.place.start, tree.bunsetsu[0].confidence) for tree in trees] for trees in treebanks]


@pytest.mark.parametrize("jobs", [1, 2])
def test_each_text_gets_the_trees_that_it_gets_alone(parser, jobs):
    found = list(parser.parse_many(iter(TEXTS), jobs=jobs))
    assert contents(found) == contents(map(parser.parse, TEXTS))
    assert [[tree.id for tree in trees] for trees in found[:3]] == [["text_1-1", "text_1-2"], [], ["text_3-1"]]


def test_a_bad_text_is_named_after_the_others_are_parsed(parser):
    found = []
    with pytest.raises(NrlibError, match=r"^text 1 is a float, not a string; text 2, line 1: .* 50,000"):
        found.extend(parser.parse_many([float("nan"), "あ" * 50_001, "和を求めよ。"]))
    assert list(map(len, found)) == [0, 0, 1]


@pytest.mark.parametrize(
    ("texts", "options", "cause"),
    [("和を求めよ。", {}, "use parse"), (TEXTS, {"jobs": 0}, "above 0"), (TEXTS, {"markup": "tex"}, "unknown markup")],
)
def test_a_wrong_argument_is_refused_before_any_tree(parser, texts, options, cause):
    with pytest.raises(NrlibError, match=cause):
        next(parser.parse_many(texts, **options))


def test_a_folders_trees_come_before_its_faults(parser):
    Path("notes").mkdir()
    Path("notes/a.txt").write_text("和を求めよ。", encoding="cp932")
    Path("notes/b.md").write_text("積を求めよ。", encoding="utf-8")
    found = []
    with pytest.raises(NrlibError, match=r"a\.txt is not UTF-8"):
        found.extend(parser.parse_file("notes", jobs=2))
    assert [tree.text for tree in found] == ["積を求めよ。"]


def test_the_shipped_parser_and_ones_own_work_in_a_users_pool(parser):
    parser.save("mine")
    mine = TextParser.load("mine")
    Path("mine/text_parser.safetensors").unlink()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        for some in (parser, mine):
            assert contents(pool.map(some.parse, TEXTS[:3])) == contents(map(parser.parse, TEXTS[:3]))
    assert len(pickle.dumps(parser)) < 1000
    assert pickle.loads(pickle.dumps(mine)) is pickle.loads(pickle.dumps(mine))  # built once in each process


def test_an_endless_input_is_read_only_a_little_ahead():
    numbers = count()
    assert list(islice(map_in_order(str, numbers, 2), 1000)) == list(map(str, range(1000)))
    assert next(numbers) < 1500


def test_a_worker_that_dies_is_an_error():
    with pytest.raises(NrlibError, match="worker process died"):
        list(map_in_order(os._exit, [1], 2))

import math

import pandas as pd
import pytest

from nrlib import NrlibError
from nrlib.parsing import Sentence, StoredParses, write_trees

BASELINE, ADAPTED, SUPERVISED = "① [UNK]", "② MLM, [MATH]", "③ MLM, math trees, [MATH]"
RIGHT, WRONG = [1, 2, -1], [2, 2, -1]
MLM = {"mlm": "math", "formulas": "math"}


@pytest.fixture(autouse=True)
def gold(isolated):
    tree = Sentence.from_chunks(["この", "値を", "求めよ。"])
    write_trees([Sentence(tree.bunsetsu, f"t{n}") for n in range(10)], "gold.jsonl")


def run(right, ids=range(10), **changes):
    """The table of a run that has the one unforced arc right in the sentences numbered below `right`."""
    settings = {"mlm": "none", "formulas": "unk", "fold": -1, "seed": 0, "mlm_share": 1.0, "mlm_sentences": 2000}
    settings |= {"math_corpus": "gold.jsonl", "corpus": "wac", "training_sentences": 64, "epochs": 1.0}
    settings |= {"encoder": "maker/bert", "layers": 0}
    return pd.DataFrame({"id": f"t{n}", "heads": RIGHT if n < right else WRONG, **settings | changes} for n in ids)


def stored(*runs, **options):
    return StoredParses(pd.concat(runs, ignore_index=True), **options)


def test_shared_seeds_give_the_gap_and_its_interval():
    runs = stored(run(5), run(6, seed=1), run(7, **MLM), run(9, seed=1, **MLM))
    by_sentences = stored(run(5), run(7, **MLM)).gap(BASELINE, ADAPTED)
    half = math.hypot(12.706 * 5, (by_sentences.high - by_sentences.low) / 2)
    assert runs.gap(BASELINE, ADAPTED) == pytest.approx((25, 25 - half, 25 + half), abs=0.01)
    assert runs.seed_noise() == pytest.approx(4.303 * (2 * (50 + 200) / 2) ** 0.5, abs=0.01)
    assert runs.budget(BASELINE, ADAPTED) == "2 seeds, 10 test sentences"


def test_a_single_run_inherits_the_noise_of_those_with_seeds():
    alone = stored(run(5), run(7, **MLM)).gap(BASELINE, ADAPTED)
    widened = stored(run(5), run(6, seed=1), run(7, **MLM)).gap(BASELINE, ADAPTED)
    assert alone.value == widened.value == 20 and widened.low < alone.low and alone.high < widened.high


def test_folds_make_one_parse_and_missing_ones_narrow_every_test():
    runs = stored(run(5), run(9, range(3), fold=0, **MLM), run(9, range(7, 10), fold=1, **MLM))
    assert runs.accuracies().loc[0].to_dict() == pytest.approx({BASELINE: 50, SUPERVISED: 500 / 6})
    assert runs.only(lambda tree: tree.id < "t5").accuracies().loc[0].tolist() == [100, 100] and len(runs.gold) == 6


def test_the_text_with_the_most_seeds_counts_and_then_the_largest():
    little, other = run(1, mlm_sentences=50, **MLM), run(2, mlm_sentences=9000, math_text="other", **MLM)
    assert stored(little, run(8, **MLM)).accuracies()[ADAPTED].tolist() == [80]
    assert stored(little, other, run(8, **MLM), run(9, seed=1, **MLM)).accuracies()[ADAPTED].tolist() == [80, 90]


def test_the_seeds_that_would_decide_a_gap():
    runs = stored(run(5), run(6, seed=1), run(5, **MLM))  # the first seeds agree on every sentence
    # Seeds deviate by 7.07, so n of them give ± t(n - 1) · 10 / √n: 12.4 for five, 10.5 for six and 9.2 for seven.
    assert runs.seeds_to_decide(BASELINE, ADAPTED, margin=10) == 7
    assert runs.seeds_to_decide(BASELINE, ADAPTED, margin=1) is None
    assert stored(run(5), run(5, **MLM)).seeds_to_decide(BASELINE, ADAPTED, margin=10) is None


def test_stand_ins_fill_gaps_and_the_words_say_so():
    ours = pd.concat([run(1), run(2, seed=1), run(3, **MLM)])
    runs = stored(run(9, seed=5, encoder="/models/mine", layers=6, epochs=5.0), stand_ins=ours)
    assert list(runs.parses[BASELINE]) == [5] and ADAPTED in runs  # ours would be no seeds of that experiment
    assert runs.conditions() == "6 layers of mine or bert, tested on gold.jsonl"
    assert runs.training() == "64 trees of WAC; epochs: 5 or 1; MLM on 2,000 sentences"


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ({"seed": 1, "epochs": 2.0}, r"differ in epochs \(1.0 or 2.0\)"),
        ({"math_corpus": "treebank", **MLM}, "tested on different trees"),
        ({"ids": range(20, 30), **MLM}, "parsed by every run"),
    ],
)
def test_runs_that_cannot_be_compared_are_refused(other, cause):
    with pytest.raises(NrlibError, match=cause):
        stored(run(5), run(5, **other))


def test_a_missing_setting_says_how_to_run_it():
    with pytest.raises(NrlibError, match="mlm=math, formulas=math and a fold"):
        stored(run(5)).first(SUPERVISED)

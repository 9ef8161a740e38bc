import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from nrlib import NrlibError
from nrlib.arithmetic import Language, Pretraining, schedule_for, starting_point, thesis
from nrlib.arithmetic.language import OPERATORS
from nrlib.arithmetic.operations import OperationTable
from nrlib.arithmetic.seq2seq import pretraining
from nrlib.arithmetic.seq2seq.denoising import english, infilling, lookup, shuffled_infilling
from nrlib.arithmetic.seq2seq.small import small_config
from nrlib.arithmetic.seq2seq.tokens import MASK, Vocabulary
from nrlib.storage.stages import BUNDLED
from nrlib.training.optimizers import optimizers_for

RECIPE = Pretraining(model="tiny", lm_steps=2, arith_steps=2, arith_limit=20, batch_size=4, learning_rate=1e-3)


def cached():
    """When each cached stage was written."""
    return {path.stem: path.stat().st_mtime_ns for path in Path(os.environ["NRLIB_CACHE"]).glob("stages/*.safetensors")}


def test_each_stage_is_trained_once_and_reused():
    first = {setting: starting_point(setting, RECIPE) for setting in pretraining.SETTINGS}
    assert len({model.bart.lm_head.weight.sum().item() for model, _ in first.values()}) == 4
    stages = cached()
    assert sorted(name.rpartition("-")[0] for name in stages) == ["arith", "lm", "lm-arith"]

    again, report = starting_point("LM+Arith", RECIPE, seed=5)
    starting_point("LM", replace(RECIPE, arith_steps=3))
    assert cached() == stages
    assert torch.equal(again.bart.lm_head.weight, first["LM+Arith"][0].bart.lm_head.weight)
    assert report["under_trained"] and report["lm_examples"] == report["arith_examples"] == 8

    starting_point("LM+Arith", replace(RECIPE, arith_limit=10))
    assert len(cached()) == 4


def test_a_changed_model_folder_gets_a_new_stage():
    small_config("tiny").save_pretrained("model")
    recipe = replace(RECIPE, model="model")
    assert starting_point("Arith", recipe)[0].bart.config.d_model == 32
    starting_point("Arith", recipe)
    assert len(cached()) == 1
    config = Path("model/config.json")
    config.write_text(json.dumps(json.loads(config.read_text()) | {"d_model": 48}))
    assert starting_point("Arith", recipe)[0].bart.config.d_model == 48


@pytest.mark.parametrize("setting", ["Arith", "LM+Arith"])
def test_a_bundled_stage_is_not_taken_once_an_operator_means_something_else(monkeypatch, setting):
    def is_bundled():
        return (BUNDLED / f"{pretraining.name_of(setting, Pretraining.of('small'))}.safetensors").exists()

    assert is_bundled(), "the code that trains the stages has changed: run scripts/bundle_stages.py"
    monkeypatch.setitem(OPERATORS, "*", lambda left, right: left * right)
    assert not is_bundled()


@pytest.mark.parametrize("setting", ["Arith", "LM+Arith"])
def test_the_small_models_stages_can_calculate(setting):
    recipe = Pretraining.of("small", arith_steps=None)
    assert (BUNDLED / f"{pretraining.name_of(setting, recipe)}.safetensors").exists()
    model, report = starting_point(setting, recipe)
    operations = OperationTable(recipe.arith_limit, recipe.arith_literals).sample("test", 200, seed=1)
    assert not report["under_trained"] and report["arith_coverage"] == 100 and model.accuracy(operations) >= 99


def test_the_small_models_arith_stage_has_every_operation_of_the_three_formats():
    recipe, literals = Pretraining.of("small"), Language().numbers
    assert recipe.arith_literals >= literals and recipe.arith_limit >= 5 * (literals - 1)  # before the fifth hop


def test_a_recipes_seed_gives_other_stages_that_start_from_its_own_weights():
    (first, _), (second, _) = (starting_point("LM", replace(RECIPE, seed=seed)) for seed in (0, 1))
    own_start, _ = starting_point("Scratch", RECIPE, seed=1)
    to_first, to_second = (torch.dist(m.bart.lm_head.weight, own_start.bart.lm_head.weight) for m in (first, second))
    assert to_second < to_first / 10


def test_with_muon_the_table_of_positions_learns_slowly():
    model, _ = starting_point("Scratch", RECIPE)
    groups = optimizers_for(model, schedule_for("muon", steps=1, learning_rate=1.0))["adamw"].param_groups
    (slow,) = (group["params"] for group in groups if group["peak"] < 1)
    assert [id(table) for table in slow] == [id(model.bart.model.encoder.embed_positions.weight)]
    assert not schedule_for("adamw", steps=1).rates


@pytest.mark.parametrize(("limit", "literals"), [(4, 0), (4, 2), (4, 9)])
def test_the_table_holds_each_operation_once(limit, literals):
    table, values = OperationTable(limit, literals), range(-limit, limit + 1)
    equations = [table.problem(number, "train").equations[0] for number in range(len(table))]
    pairs = [(a, b) for a in values for b in values if not literals or a in range(literals) or b in range(literals)]
    expected = sorted((a, b, symbol) for a, b in pairs for symbol in OPERATORS)
    assert sorted((equation.left, equation.right, equation.operator) for equation in equations) == expected


def test_the_paper_profile_shows_every_operation():
    recipe = Pretraining.of(thesis.MODEL, arith_steps=thesis.ARITH_STEPS)
    assert recipe.arith_steps * recipe.batch_size >= len(OperationTable(recipe.arith_limit)) == 4 * 2001**2


def test_a_misspelt_setting():
    with pytest.raises(NrlibError, match="did you mean 'Scratch'"):
        starting_point("scratch", RECIPE)


def test_the_lookup_stage_hides_the_end_of_a_word_that_occurs_again():
    words = english()
    assert len(words) > 10_000 and "".join(words).isalpha()
    pairs = lookup(words, 100, seed=0)
    for passage, hidden in pairs:
        restored = passage.replace(MASK, hidden) if MASK in passage else passage + hidden
        (place,) = (i for i, (a, b) in enumerate(zip(passage.split(","), restored.split(","), strict=True)) if a != b)
        assert restored.split(",").count(restored.split(",")[place]) >= 2
        assert len(Vocabulary().encode(passage)) == len(passage) + 2
    assert 30 < sum(MASK in passage for passage, _ in pairs) < 70


def test_plain_denoising_restores_the_texts_own_passages_unless_the_words_are_shuffled():
    words = english()
    text = ",".join(words)
    for damaged, passage in infilling(words, 100, seed=0):
        before, after = damaged.split(MASK)
        assert passage in text and passage.startswith(before) and passage.endswith(after)
    assert sum(passage in text for _, passage in shuffled_infilling(words, 100, seed=0)) < 5


def test_training_with_muon_renames_no_stage():
    """In a new process, since torch changes an optimiser's class when the first one is made."""
    code = """
from nrlib.arithmetic import Pretraining, starting_point
from nrlib.arithmetic.seq2seq.pretraining import name_of
before = name_of("LM+Arith", Pretraining.of("small"))
starting_point("LM+Arith", Pretraining.of("tiny", optimizer="muon"))
assert name_of("LM+Arith", Pretraining.of("small")) == before
"""
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0

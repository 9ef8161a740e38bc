from dataclasses import replace

import pytest
import torch

from nrlib import NrlibError
from nrlib.arithmetic import Pretraining, generate_arith, starting_point
from nrlib.arithmetic.seq2seq import pretraining
from nrlib.arithmetic.seq2seq.denoising import english, infilling
from nrlib.arithmetic.seq2seq.tokens import MASK, encode

RECIPE = Pretraining(model="tiny", lm_steps=2, arith_steps=2, batch_size=4, learning_rate=1e-3)


def test_each_stage_is_trained_once_and_reused(monkeypatch):
    labels, train = [], pretraining.train
    monkeypatch.setattr(pretraining, "train", lambda *a, **k: labels.append(k["label"]) or train(*a, **k))
    first = {setting: starting_point(setting, RECIPE) for setting in pretraining.SETTINGS}
    assert labels == ["Arith stage", "LM stage", "Arith stage"]
    assert len({model.bart.lm_head.weight.sum().item() for model, _ in first.values()}) == 4

    again, report = starting_point("LM+Arith", RECIPE, seed=5)
    starting_point("LM", replace(RECIPE, arith_steps=3))
    assert len(labels) == 3
    assert torch.equal(again.bart.lm_head.weight, first["LM+Arith"][0].bart.lm_head.weight)
    assert report["under_trained"] and report["lm_examples"] == report["arith_examples"] == 8

    starting_point("LM+Arith", replace(RECIPE, arith_limit=10))
    assert labels[3:] == ["Arith stage"]


def test_a_misspelt_setting():
    with pytest.raises(NrlibError, match="did you mean 'Scratch'"):
        starting_point("scratch", RECIPE)


def test_the_lm_stage_hides_the_end_of_a_word_that_occurs_again():
    words = english()
    assert len(words) > 10_000 and "".join(words).isalpha()
    for passage, hidden in infilling(words, 100, seed=0):
        (damaged,) = (word for word in passage.split(",") if MASK in word)
        assert hidden and damaged.replace(MASK, hidden) in passage.split(",")
        assert len(encode(passage)) == len(passage) + 2


@pytest.mark.parametrize("setting", ["Arith", "LM+Arith"])
def test_the_small_models_stages_are_bundled_and_can_calculate(monkeypatch, setting):
    monkeypatch.setattr(pretraining, "train", None)
    model, report = starting_point(setting, Pretraining.of("small", arith_steps=None))
    assert not report["under_trained"] and model.accuracy(generate_arith("test", 200, seed=1, limit=100)) >= 99

from dataclasses import replace

import pytest
import torch

from nrlib import NrlibError
from nrlib.arithmetic import Pretraining, pretraining, starting_point
from nrlib.arithmetic.denoising import english, infilling
from nrlib.arithmetic.tokens import MASK, encode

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


def test_the_lm_stage_fills_gaps_in_english_that_has_no_assignments():
    text = english()
    assert len(text) > 100_000 and "=" not in text
    for noisy, passage in infilling(text, 100, seed=0):
        assert MASK in noisy and MASK not in passage
        assert passage.startswith(noisy.split(MASK)[0]) and passage.endswith(noisy.split(MASK)[-1])
        assert len(encode(passage)) == len(passage) + 2

import math
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from torch import nn

from nrlib import NrlibError
from nrlib.training import Schedule, train
from nrlib.training.devices import pick_device, uses_bfloat16

EXAMPLES = [(x / 10, 3 * x / 10 - 1) for x in range(-11, 12)]
SCHEDULE = Schedule(steps=20, batch_size=5, learning_rate=0.05, validations=4, device="cpu")


def network(dropout=0.3):
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(1, 8), nn.Dropout(dropout), nn.Linear(8, 1))


def squared_error(model, batch):
    x, y = torch.tensor(batch, device=model[0].weight.device).T
    return (model(x[:, None])[:, 0] - y).square().mean()


def fit(model, schedule=SCHEDULE, **options):
    options = {"loss": squared_error, "validate": lambda m: -squared_error(m, EXAMPLES).item(), **options}
    return train(model, EXAMPLES, schedule, **options)


def weights(model):
    return nn.utils.parameters_to_vector(model.parameters()).detach()


@pytest.mark.parametrize("device", sorted({"cpu", pick_device().type}))
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_it_learns(device, precision):
    history = fit(network(0), replace(SCHEDULE, steps=102, device=device, precision=precision))
    assert history.step.tolist() == [26, 51, 77, 102]
    assert history.score.max() > -0.01


def fit_until_killed(step):
    calls = iter(range(1, 99))

    def loss(model, batch):
        if next(calls) == step:
            signal.raise_signal(signal.SIGKILL)
        return squared_error(model, batch)

    fit(network(), loss=loss, size=lambda example: example[0], folder="run", save_seconds=0)


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_killed_training_ends_as_an_unbroken_one():
    code = f"import runpy; runpy.run_path({__file__!r})['fit_until_killed'](13)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == -signal.SIGKILL
    resumed, unbroken, batches = network(), network(), []
    options = {"size": lambda example: example[0]}
    history = fit(resumed, loss=lambda m, b: batches.append(b) or squared_error(m, b), folder="run", **options)
    assert len(batches) == 8
    assert history.drop(columns="seconds").equals(fit(unbroken, **options).drop(columns="seconds"))
    assert torch.equal(weights(resumed), weights(unbroken))


def test_a_finished_training_is_only_loaded():
    first, second = network(), network()
    assert fit(first, folder="run").equals(fit(second, folder="run", loss=None))
    assert torch.equal(weights(first), weights(second))
    assert all(name.startswith("best/") for name in load_file("run/checkpoint.safetensors"))


def test_another_trainings_checkpoint_is_refused_and_kept():
    fit(network(), folder="run")
    before = Path("run/checkpoint.safetensors").read_bytes()
    with pytest.raises(NrlibError, match="another model, data or schedule"):
        fit(network(), replace(SCHEDULE, learning_rate=0.1), folder="run")
    assert Path("run/checkpoint.safetensors").read_bytes() == before


def test_the_best_checkpoint_is_kept_and_patience_ends_the_training():
    model, seen, scores = network(), [], iter([1, 5, 2, 3, 9])

    def validate(model):
        assert not model.training and not torch.is_grad_enabled()
        seen.append(weights(model))
        return next(scores)

    history = fit(model, replace(SCHEDULE, validations=5, patience=2), validate=validate)
    assert history.score.tolist() == [1, 5, 2, 3]
    assert torch.equal(weights(model), seen[1])


def test_accumulation_equals_one_large_batch():
    whole, parts = network(0), network(0)
    fit(whole)
    fit(parts, replace(SCHEDULE, micro_batch=2))
    torch.testing.assert_close(weights(whole), weights(parts))


def test_frozen_weights_stay_and_rates_go_by_prefix():
    model, start = network(), network()
    model[0].bias.requires_grad_(False)
    fit(model, replace(SCHEDULE, rates={"0.": 1e-12}))
    assert torch.equal(weights(model[0]), weights(start[0]))
    assert not torch.allclose(weights(model[2]), weights(start[2]))


def test_nan_stops_the_training_and_keeps_the_last_good_checkpoint():
    model, factors = network(), iter([1] * 7 + [math.nan])
    with pytest.raises(NrlibError, match="NaN or infinite at step 8"):
        fit(model, loss=lambda m, b: squared_error(m, b) * next(factors), folder="run", save_seconds=0)
    stored = load_file("run/checkpoint.safetensors")
    assert all(tensor.isfinite().all() for tensor in stored.values())
    assert torch.equal(model[0].weight, stored["best/0.weight"])


def test_every_epoch_shows_every_example_once():
    batches = list(SCHEDULE.batches(EXAMPLES, lambda example: example[0], done=0))
    first, second = ([e for batch in batches[start : start + 5] for e in batch] for start in (0, 5))
    assert sorted(first) == sorted(second) == EXAMPLES and first != second


@pytest.mark.parametrize(("features", "expected"), [({"avx2": True}, False), ({"avx512_bf16": True}, True)])
def test_bfloat16_is_for_large_models_on_processors_that_have_it(monkeypatch, features, expected):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)
    assert uses_bfloat16("auto", torch.device("cpu"), nn.Linear(4000, 4000, device="meta")) == expected
    assert not uses_bfloat16("auto", torch.device("cpu"), network())


def test_bad_settings():
    with pytest.raises(NrlibError, match="steps must be above 0"):
        Schedule(steps=0)
    with pytest.raises(NrlibError, match="cannot use device 'gpu'"):
        fit(network(), replace(SCHEDULE, device="gpu"))
    with pytest.raises(NrlibError, match="no examples"):
        train(network(), [], SCHEDULE, loss=squared_error, validate=float)

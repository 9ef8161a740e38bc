import math
import os
import shutil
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
from nrlib.training.batches import batches
from nrlib.training.checkpoints import State
from nrlib.training.devices import pick_device, uses_bfloat16
from nrlib.training.loop import checkpoint_interval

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


SEEN = []  # the batches of `counting`, in this process


def counting(model, batch):
    SEEN.append(batch)
    if len(SEEN) == int(os.environ.get("KILL_AT_STEP", 0)):
        signal.raise_signal(signal.SIGKILL)
    return squared_error(model, batch)


def fit_counting(model, optimizer="adamw", **options):
    SEEN.clear()
    schedule = replace(SCHEDULE, optimizer=optimizer)
    return fit(model, schedule, loss=counting, size=lambda example: example[0], **options)


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
@pytest.mark.parametrize("optimizer", ["adamw", "muon"])
def test_a_killed_training_ends_as_an_unbroken_one(optimizer):
    code = f"import sys; sys.path.append({str(Path(__file__).parent)!r}); import test_loop as t\n"
    code += f"t.fit_counting(t.network(), {optimizer!r}, folder='run', save_seconds=0)"
    killed = subprocess.run([sys.executable, "-c", code], env=os.environ | {"KILL_AT_STEP": "13"}, check=False)
    assert killed.returncode == -signal.SIGKILL
    resumed, unbroken = network(), network()
    history = fit_counting(resumed, optimizer, folder="run")
    assert len(SEEN) == 8
    assert history.drop(columns="seconds").equals(fit_counting(unbroken, optimizer).drop(columns="seconds"))
    assert torch.equal(weights(resumed), weights(unbroken))


def test_a_finished_training_is_only_loaded():
    first, second = network(), network()
    assert fit_counting(first, folder="run").equals(fit_counting(second, folder="run")) and not SEEN
    assert torch.equal(weights(first), weights(second))
    assert all(name.startswith("best/") for name in load_file("run/checkpoint.safetensors"))


@pytest.mark.parametrize("changed", [1, 302, 599])
def test_one_corrected_example_in_600_is_another_training(changed):
    examples = [(x / 600, 0.0) for x in range(600)]
    options = {"loss": squared_error, "validate": lambda model: 0, "folder": "run"}
    train(network(), examples, SCHEDULE, **options)
    examples[changed] = (examples[changed][0], 1.0)
    with pytest.raises(NrlibError, match="the data changed"):
        train(network(), examples, SCHEDULE, **options)


def test_other_starting_weights_do_not_get_a_finished_trainings_result():
    fit(network(), folder="run")
    other = network()
    nn.init.zeros_(other[0].weight)
    with pytest.raises(NrlibError, match="the starting weights changed"):
        fit(other, folder="run")


def test_another_loss_is_another_training():
    fit(network(), folder="run")
    with pytest.raises(NrlibError, match="the code changed"):
        fit(network(), folder="run", loss=lambda model, batch: 2 * squared_error(model, batch))


def test_a_checkpoint_of_format_1_resumes():
    """The file is from the first release, killed in step 13."""
    shutil.copytree(Path(__file__).parent.parent / "format_1/training", "run")
    resumed, unbroken = network(), network()
    fit_counting(resumed, folder="run")
    assert len(SEEN) == 8
    fit_counting(unbroken)
    torch.testing.assert_close(weights(resumed), weights(unbroken), atol=1e-4, rtol=1e-4)


def test_a_larger_checkpoint_is_written_less_often():
    assert checkpoint_interval(State(network(), {})) == 120
    assert checkpoint_interval(State(nn.Linear(10_000, 10_000, bias=False, device="meta"), {})) == 1600


def test_a_mac_trains_on_its_cpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert pick_device("auto").type == "cpu"


def test_the_rate_rises_holds_and_falls():
    schedule = Schedule(steps=100, warmup=0.1, cooldown=0.2)
    assert [schedule.rate_factor(step) for step in (5, 10, 81, 91, 100)] == [0.5, 1, 1, 0.5, 0.05]


def test_another_trainings_checkpoint_is_refused_and_kept():
    fit(network(), folder="run")
    before = Path("run/checkpoint.safetensors").read_bytes()
    with pytest.raises(NrlibError, match="the schedule changed"):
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


def test_reaching_the_goal_ends_the_training_for_good():
    scores = iter([1, 7, 9])
    for _ in range(2):  # the second call finds the first finished
        history = fit(network(), validate=lambda _: next(scores), goal=7, folder="run")
        assert history.score.tolist() == [1, 7]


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
    drawn = list(batches(EXAMPLES, SCHEDULE, lambda example: example[0], done=0))
    first, second = ([e for batch in drawn[start : start + 5] for e in batch] for start in (0, 5))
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

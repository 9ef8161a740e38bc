"""The training loop of both studies."""

import math
import os
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, TypeVar

import pandas as pd
import torch
import tqdm
import tqdm.auto
from torch import Tensor, nn

from nrlib.errors import NrlibError
from nrlib.training.checkpoints import Progress, State, fingerprint
from nrlib.training.devices import autocast, evaluating, pick_device
from nrlib.training.schedule import Schedule, chunks

M = TypeVar("M", bound=nn.Module)
E = TypeVar("E")


def train(
    model: M,
    examples: Sequence[E],
    schedule: Schedule,
    *,
    loss: Callable[[M, Sequence[E]], Tensor],
    validate: Callable[[M], float],
    size: Callable[[E], int] | None = None,
    folder: Path | str | None = None,
    save_seconds: float = 120,
    label: str = "training",
) -> pd.DataFrame:
    """Train `model`, leave it at its best validation score, and return one row for each validation.

    `loss` is a mean over the batch's examples. `validate` gives a score, where higher is better.
    With a `folder`, the same call resumes after a kill and ends as an unbroken one would.
    """
    path = Path(folder) / "checkpoint.safetensors" if folder else None
    state = _begin(model, examples, schedule, path)
    progress, saved = state.progress, time.monotonic()
    batches = [] if progress.finished else schedule.batches(examples, size, progress.step)
    with _bar(label, schedule.steps, progress.step) as bar:
        for batch in batches:
            started = time.monotonic()
            _step(state, batch, loss, schedule)
            if schedule.validates_at(progress.step):
                with evaluating(model):
                    _record(state, validate(model), time.monotonic() - started)
                bar.set_postfix({name: progress.history[-1][name] for name in ("loss", "score")}, refresh=False)
            progress.seconds += time.monotonic() - started
            bar.update()
            if _out_of_patience(progress.history, schedule.patience):
                break
            if path and time.monotonic() - saved >= save_seconds:
                state.save(path)
                saved = time.monotonic()
    state.finish()
    if path:
        state.save(path)
    model.eval()
    return pd.DataFrame(progress.history)


def _begin(model: nn.Module, examples: Sequence[object], schedule: Schedule, path: Path | None) -> State:
    if not len(examples):
        raise NrlibError("there are no examples to train on")
    model.to(pick_device(schedule.device)).train().zero_grad()
    by_rate: dict[float, list[nn.Parameter]] = {}
    for name, parameter in model.named_parameters():
        if parameter.requires_grad:
            rates = (rate for prefix, rate in schedule.rates.items() if name.startswith(prefix))
            by_rate.setdefault(next(rates, schedule.learning_rate), []).append(parameter)
    groups = [{"params": parameters, "peak": rate} for rate, parameters in by_rate.items()]
    # The second moment forgets quickly (0.98), which keeps short runs stable at high rates.
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=schedule.weight_decay, fused=True)
    state = State(model, optimizer, Progress(fingerprint(model, examples, schedule)))
    if path and path.exists():
        state.restore(path)
    return state


def _step(state: State, batch: list[E], loss: Callable[[Any, Sequence[E]], Tensor], schedule: Schedule) -> None:
    model, progress, step = state.model, state.progress, state.progress.step + 1
    device = next(model.parameters()).device
    torch.manual_seed((schedule.seed * 1_000_003 + step) % 2**63)  # so a resumed step draws the same dropout
    total = 0.0
    for part in chunks(batch, schedule.micro_batch or len(batch)):
        with autocast(schedule.precision, model):
            share = loss(model, part) * (len(part) / len(batch))
        share.backward()
        total += share.item()
    parameters = [p for group in state.optimizer.param_groups for p in group["params"]]
    norm = nn.utils.clip_grad_norm_(parameters, schedule.clip, foreach=device.type != "mps")
    if not math.isfinite(total + norm.item()):
        model.load_state_dict(state.best, strict=False)
        raise NrlibError(
            f"the loss or its gradient became NaN or infinite at step {step}: lower the learning rate. "
            "The last good checkpoint is kept"
        )
    for group in state.optimizer.param_groups:
        group["lr"] = group["peak"] * schedule.rate_factor(step)
    state.optimizer.step()
    state.optimizer.zero_grad()
    progress.step, progress.examples = step, progress.examples + len(batch)
    progress.losses.append(total)


def _record(state: State, score: float, step_seconds: float) -> None:
    progress = state.progress
    if all(score >= row["score"] for row in progress.history):  # of equal scores, the longer trained wins
        state.keep_as_best()
    row = {"step": progress.step, "examples": progress.examples, "loss": fmean(progress.losses)}
    progress.history.append({**row, "score": float(score), "seconds": progress.seconds + step_seconds})
    progress.losses.clear()


def _out_of_patience(history: list[dict[str, float]], patience: int) -> bool:
    scores = [row["score"] for row in history]
    return 0 < patience < len(scores) and max(scores[-patience:]) <= max(scores[:-patience])


def _bar(label: str, total: int, done: int) -> tqdm.tqdm:
    """A widget in JupyterLab. Where nobody watches the notebook, text for the process's own log."""
    if os.environ.get("NRLIB_TEXT_PROGRESS"):
        return tqdm.tqdm(desc=label, total=total, initial=done, unit="step", file=sys.__stderr__, mininterval=5)
    return tqdm.auto.tqdm(desc=label, total=total, initial=done, unit="step")

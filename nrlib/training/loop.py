"""The training loop of both studies."""

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, TypeVar

import pandas as pd
import torch
from torch import Tensor, nn

from nrlib.errors import NrlibError
from nrlib.storage.files import user_path
from nrlib.storage.progress import progress_bar
from nrlib.training.batches import batches, chunks
from nrlib.training.checkpoints import Checkpoint, State
from nrlib.training.devices import autocast, pick_device
from nrlib.training.inference import evaluating
from nrlib.training.optimizers import optimizers_for
from nrlib.training.schedule import Schedule

M = TypeVar("M", bound=nn.Module)
E = TypeVar("E")

_SHORTEST_INTERVAL = 120  # seconds between checkpoints
_BYTES_A_SECOND = 1e6  # the most that checkpoints write on average, since many cells may share one disk


def train(
    model: M,
    examples: Sequence[E],
    schedule: Schedule,
    *,
    loss: Callable[[M, Sequence[E]], Tensor],
    validate: Callable[[M], float],
    goal: float | None = None,
    size: Callable[[E], int] | None = None,
    folder: Path | str | None = None,
    save_seconds: float | None = None,
    label: str = "training",
) -> pd.DataFrame:
    """Train `model`, and leave it at its best validation score.

    Args:
        model: Any torch module. It is moved to the schedule's device.
        examples: The training set, in any form that `loss` takes.
        schedule: The steps, the optimiser and its rates.
        loss: (model, batch of examples) → their mean loss, a tensor of shape ().
        validate: model → a score, where higher is better.
        goal: Stop once the score reaches this, such as an accuracy of 100 that cannot be bettered.
        size: example → its length. Examples of like length then share a batch, which saves padding.
        folder: Where checkpoints go. The same call then resumes after a kill, and ends as an unbroken one would.
            A checkpoint of other examples, another schedule or another loss is refused.
        save_seconds: The time between checkpoints. By default a second for each megabyte, and 120 at least.
        label: Of the progress bar.

    Returns:
        One row a validation: `step`, `examples`, the mean training `loss` since the last, `score` and `seconds`.
    """
    if not len(examples):
        raise NrlibError("there are no examples to train on")
    model.to(pick_device(schedule.device)).train().zero_grad()
    state = State(model, optimizers_for(model, schedule))
    checkpoint = Checkpoint(user_path(folder), model, examples, schedule, loss) if folder else None
    if checkpoint:
        checkpoint.restore(state)
    progress = state.progress
    interval = checkpoint_interval(state) if save_seconds is None else save_seconds
    last_saved = time.monotonic()
    remaining = [] if progress.finished else batches(examples, schedule, size, progress.step)
    with progress_bar(label, schedule.steps, "step", progress.step) as bar:
        for batch in remaining:
            started = time.monotonic()
            _step(state, batch, loss, schedule)
            if schedule.validates_at(progress.step):
                with evaluating(model):
                    _record(state, validate(model), time.monotonic() - started)
                bar.set_postfix({name: progress.history[-1][name] for name in ("loss", "score")}, refresh=False)
            progress.seconds += time.monotonic() - started
            bar.update()
            scores = [row["score"] for row in progress.history]
            has_arrived = goal is not None and any(score >= goal for score in scores)
            if has_arrived or _out_of_patience(scores, schedule.patience):
                break
            if checkpoint and time.monotonic() - last_saved >= interval:
                checkpoint.save(state)
                last_saved = time.monotonic()
    state.return_to_best()
    if checkpoint and not progress.finished:
        progress.finished = True
        checkpoint.save(state)
    model.eval()
    return pd.DataFrame(progress.history)


def checkpoint_interval(state: State) -> float:
    """Seconds between checkpoints. One holds the weights four times: current, best, and two moments."""
    size = 4 * sum(tensor.nbytes for tensor in state.weights().values())
    return max(_SHORTEST_INTERVAL, size / _BYTES_A_SECOND)


def _step(state: State, batch: list[E], loss: Callable[[Any, Sequence[E]], Tensor], schedule: Schedule) -> None:
    model, progress = state.model, state.progress
    step = progress.step + 1
    torch.manual_seed((schedule.seed * 1_000_003 + step) % 2**63)  # so a resumed step draws the same dropout
    shares = []
    for part in chunks(batch, schedule.micro_batch or len(batch)):
        with autocast(schedule.precision, model):
            share = loss(model, part) * (len(part) / len(batch))
        share.backward()
        shares.append(share.detach())
    groups = [group for optimizer in state.optimizers.values() for group in optimizer.param_groups]
    parameters = [parameter for group in groups for parameter in group["params"]]
    norm = nn.utils.clip_grad_norm_(parameters, schedule.clip, foreach=not parameters[0].is_mps)
    total = sum(share.item() for share in shares)
    if not math.isfinite(total + norm.item()):
        state.return_to_best()
        raise NrlibError(
            f"the loss or its gradient became NaN or infinite at step {step}: lower the learning rate. "
            "The last good checkpoint is kept"
        )
    for group in groups:
        group["lr"] = group["peak"] * schedule.rate_factor(step)
    for optimizer in state.optimizers.values():
        optimizer.step()
        optimizer.zero_grad()
    progress.step = step
    progress.examples += len(batch)
    progress.losses.append(total)


def _record(state: State, score: float, step_seconds: float) -> None:
    progress = state.progress
    if all(score >= row["score"] for row in progress.history):  # of equal scores, the longer trained wins
        state.keep_as_best()
    row = {"step": progress.step, "examples": progress.examples, "loss": fmean(progress.losses)}
    progress.history.append({**row, "score": float(score), "seconds": progress.seconds + step_seconds})
    progress.losses.clear()


def _out_of_patience(scores: list[float], patience: int) -> bool:
    if not patience or len(scores) <= patience:
        return False
    return max(scores[-patience:]) <= max(scores[:-patience])

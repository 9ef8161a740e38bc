"""Which device and precision to use, and how to run a model without training it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import torch
from torch import nn

from nrlib.errors import NrlibError, first_line, unknown
from nrlib.training.schedule import chunks

E = TypeVar("E")
R = TypeVar("R")

_PRECISIONS = ("auto", "float32", "bfloat16")
_LARGE = 500_000  # parameters; below this, casting costs a CPU more than bfloat16 saves


def pick_device(name: str = "auto") -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise NrlibError(f"cannot use device {name!r}: try 'auto' ({first_line(error)})") from error


def autocast(precision: str, model: nn.Module) -> torch.autocast:
    device = next(model.parameters()).device
    return torch.autocast(device.type, torch.bfloat16, enabled=uses_bfloat16(precision, device, model))


def uses_bfloat16(precision: str, device: torch.device, model: nn.Module) -> bool:
    """`auto` takes bfloat16 only where the hardware has it: emulated, it is several times slower."""
    if precision not in _PRECISIONS:
        raise unknown("precision", precision, _PRECISIONS)
    if precision != "auto":
        return precision == "bfloat16"
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    if device.type == "cpu" and sum(p.numel() for p in model.parameters()) >= _LARGE:
        features = torch.cpu.get_capabilities()
        return bool(features.get("avx512_bf16") or features.get("amx_bf16"))
    return False


@contextmanager
def evaluating(model: nn.Module) -> Iterator[None]:
    """No dropout, position shift or gradients inside; the model's mode is put back afterwards."""
    was_training = model.training
    model.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        model.train(was_training)


def in_batches(
    predict: Callable[[list[E]], Sequence[R]], items: Sequence[E], size: Callable[[E], int], batch_size: int
) -> list[R]:
    """`predict` on batches of like size, which saves padding; the results keep the items' order."""
    results: dict[int, R] = {}
    for batch in chunks(sorted(range(len(items)), key=lambda i: size(items[i])), batch_size):
        results.update(zip(batch, predict([items[i] for i in batch]), strict=True))
    return [results[i] for i in range(len(items))]

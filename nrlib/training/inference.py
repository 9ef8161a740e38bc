"""Running a model without training it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import torch
from torch import nn

from nrlib.training.batches import chunks

E = TypeVar("E")
R = TypeVar("R")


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

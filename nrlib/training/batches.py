"""The batch of each training step. It follows from the step's number, so a training can resume anywhere."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from typing import TypeVar

from nrlib.training.schedule import Schedule

E = TypeVar("E")

_POOL = 50  # batches sorted together: enough to even out lengths, few enough to keep batches mixed


def batches(examples: Sequence[E], schedule: Schedule, size: Callable[[E], int] | None, done: int) -> Iterator[list[E]]:
    """The batches after the first `done` steps, reshuffled every epoch. With `size`, like sizes share a batch."""
    steps_an_epoch = math.ceil(len(examples) / schedule.batch_size)
    first_epoch, skipped = divmod(done, steps_an_epoch)
    stream = (batch for epoch in count(first_epoch) for batch in _epoch(examples, schedule, size, epoch))
    return islice(stream, skipped, skipped + schedule.steps - done)


def chunks(items: Sequence[E], size: int) -> list[list[E]]:
    """The items in order, `size` at a time; the last chunk may be smaller."""
    return [list(items[start : start + size]) for start in range(0, len(items), size)]


def _epoch(examples: Sequence[E], schedule: Schedule, size: Callable[[E], int] | None, epoch: int) -> list[list[E]]:
    rng = random.Random(f"{schedule.seed}/{epoch}")
    order = rng.sample(examples, len(examples))
    if size:
        pools = chunks(order, _POOL * schedule.batch_size)
        order = [example for pool in pools for example in sorted(pool, key=size)]
    shuffled = chunks(order, schedule.batch_size)
    rng.shuffle(shuffled)
    return shuffled

"""What each step of a training uses: its batch and its learning rate. Both follow from the step's number."""

import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Literal, TypeVar

from nrlib.errors import NrlibError

E = TypeVar("E")

_POOL = 50  # batches sorted together: enough to even out lengths, few enough to keep batches mixed


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """The settings of one training with AdamW. docs/training.md explains each."""

    steps: int
    batch_size: int = 32
    learning_rate: float = 1e-4
    rates: Mapping[str, float] = field(default_factory=dict)  # other rates, by prefix of a parameter's name
    warmup: float = 0.1  # share of the steps
    decay: bool = True  # fall linearly to zero after the warm-up
    weight_decay: float = 0.01
    clip: float = 1.0
    validations: int = 10
    patience: int = 0  # stop after this many validations with no gain; 0 never stops
    micro_batch: int = 0  # examples held at once, for gradient accumulation; 0 is the whole batch
    seed: int = 0
    device: str = "auto"
    precision: Literal["auto", "float32", "bfloat16"] = "auto"

    def __post_init__(self) -> None:
        for name in ("steps", "batch_size", "learning_rate", "clip", "validations"):
            if not getattr(self, name) > 0:
                raise NrlibError(f"{name} must be above 0, not {getattr(self, name)}")
        for name in ("warmup", "weight_decay", "patience", "micro_batch"):
            if not getattr(self, name) >= 0:
                raise NrlibError(f"{name} must be 0 or more, not {getattr(self, name)}")

    def rate_factor(self, step: int) -> float:
        """What multiplies the learning rates at `step`, counted from 1."""
        warm = self.warmup * self.steps
        if step <= warm:
            return step / warm
        return min(1.0, (self.steps - step + 1) / (self.steps - warm)) if self.decay else 1.0

    def validates_at(self, step: int) -> bool:
        """Validations are evenly spread, and the last step has one."""
        return step * self.validations // self.steps > (step - 1) * self.validations // self.steps

    def batches(self, examples: Sequence[E], size: Callable[[E], int] | None, done: int) -> Iterator[list[E]]:
        """The batches after the first `done` steps, reshuffled every epoch."""
        first_epoch, skip = divmod(done, math.ceil(len(examples) / self.batch_size))
        stream = (batch for epoch in count(first_epoch) for batch in self._epoch(examples, size, epoch))
        return islice(stream, skip, skip + self.steps - done)

    def _epoch(self, examples: Sequence[E], size: Callable[[E], int] | None, epoch: int) -> list[list[E]]:
        rng = random.Random(f"{self.seed}/{epoch}")
        order = rng.sample(examples, len(examples))
        if size:  # examples of like size share a batch, which saves padding
            order = [e for pool in chunks(order, _POOL * self.batch_size) for e in sorted(pool, key=size)]
        batches = chunks(order, self.batch_size)
        rng.shuffle(batches)
        return batches


def chunks(items: Sequence[E], size: int) -> list[list[E]]:
    return [list(items[start : start + size]) for start in range(0, len(items), size)]

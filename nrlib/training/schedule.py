"""The settings of one training, and the learning rate that they give each step."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from nrlib.errors import NrlibError, unknown

OPTIMIZERS = ("adamw", "muon")


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """The settings of one training.

    Args:
        steps: Optimiser steps. The examples are reshuffled at every pass.
        batch_size: Examples a step.
        learning_rate: The peak rate.
        rates: Other peak rates, by the start of a parameter's name.
        optimizer: `adamw`, or `muon` for the layers' matrices with AdamW for the rest.
        warmup: The share of the steps over which the rate rises from zero.
        decay: Whether the rate falls linearly to zero at the end.
        cooldown: The share of the steps over which it falls. 1 begins straight after the warm-up.
        weight_decay: Decoupled from the gradient, as in AdamW. With `muon`, only its matrices decay.
        clip: The bound on the gradient's norm.
        validations: How many, evenly spread; the last step has one.
        patience: Stop after this many validations with no gain; 0 never stops.
        micro_batch: Examples held at once, for gradient accumulation; 0 is the whole batch.
        seed: Decides the order, dropout and position shifts.
        device: `auto` is CUDA where there is one, else the CPU. Or any name of torch's.
        precision: `auto` is bfloat16 where the hardware has it, else float32.
    """

    steps: int
    batch_size: int = 32
    learning_rate: float = 1e-4
    rates: Mapping[str, float] = field(default_factory=dict)
    optimizer: Literal["adamw", "muon"] = "adamw"
    warmup: float = 0.1
    decay: bool = True
    cooldown: float = 1.0
    weight_decay: float = 0.01
    clip: float = 1.0
    validations: int = 10
    patience: int = 0
    micro_batch: int = 0
    seed: int = 0
    device: str = "auto"
    precision: Literal["auto", "float32", "bfloat16"] = "auto"

    def __post_init__(self) -> None:
        for name in ("steps", "batch_size", "learning_rate", "cooldown", "clip", "validations"):
            if not getattr(self, name) > 0:
                raise NrlibError(f"{name} must be above 0, not {getattr(self, name)}")
        for name in ("warmup", "weight_decay", "patience", "micro_batch"):
            if not getattr(self, name) >= 0:
                raise NrlibError(f"{name} must be 0 or more, not {getattr(self, name)}")
        if self.optimizer not in OPTIMIZERS:
            raise unknown("optimizer", self.optimizer, OPTIMIZERS)

    def rate_factor(self, step: int) -> float:
        """What multiplies the peak rates at `step`, counted from 1."""
        rising = self.warmup * self.steps
        if step <= rising:
            return step / rising
        if not self.decay:
            return 1.0
        falling = min(self.steps - rising, self.cooldown * self.steps)
        return min(1.0, (self.steps - step + 1) / falling)

    def validates_at(self, step: int) -> bool:
        """Whether a validation follows `step`, counted from 1."""
        due = step * self.validations // self.steps
        due_before = (step - 1) * self.validations // self.steps
        return due > due_before

"""The settings that several notebooks share: how stages are trained, and the thesis's own sizes."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from nrlib.arithmetic.seq2seq.denoising import OBJECTIVES
from nrlib.errors import unknown
from nrlib.training.schedule import Schedule

# The rest of a `Schedule`, by optimiser. Muon does best with a rate that is held, and lowered only at the end.
_SHAPES: dict[str, dict[str, Any]] = {
    "adamw": {},
    "muon": {"warmup": 0.04, "cooldown": 0.3, "weight_decay": 0.05},
}
# At the full rate, noise soon drowns the waves in the small BART's table of positions, and chains take far longer.
_POSITIONS, _POSITIONS_SHARE = "bart.model.encoder.embed_positions", 0.05
_USUAL: dict[str, dict[str, Any]] = {
    "tiny": {"lm_steps": 2, "arith_steps": 2, "arith_limit": 20},
    "small": {
        "lm_steps": 1500,
        "arith_steps": 7000,  # enough to show every operation once
        "arith_limit": 500,  # the last of five hops starts from 5 × 99 at most
        "arith_literals": 100,
        "batch_size": 128,
        "learning_rate": 2e-3,
        "optimizer": "muon",
    },
}


def schedule_for(optimizer: Literal["adamw", "muon"], **settings: Any) -> Schedule:
    """A `Schedule` of these `settings`, with the warm-up, cool-down and weight decay that suit `optimizer`.

    A setting that is None keeps its usual value. With Muon, a BART's encoder positions get a twentieth of the rate.
    """
    given = {name: value for name, value in settings.items() if value is not None}
    schedule = Schedule(optimizer=optimizer, **{**_SHAPES.get(optimizer, {}), **given})
    if optimizer != "muon":
        return schedule
    return replace(schedule, rates={_POSITIONS: _POSITIONS_SHARE * schedule.learning_rate, **schedule.rates})


@dataclass(frozen=True, kw_only=True)
class Pretraining:
    """A model, and how its stages are trained. Equal recipes share their stages, whatever a run's own seed.

    Args:
        model: As for `Reasoner.build`, and so are `width` and `depth`.
        shift: The thesis's K, during the stages.
        lm_steps: Only for `small` and `tiny`; a published model has had its LM stage.
        lm_objective: `lookup`, `english` (BART's own denoising) or `shuffled` (the same, with the words shuffled).
        arith_steps: The default is a token amount: bart-base needs far more, and a GPU.
        arith_limit: Operands lie within ± this.
        arith_literals: Unless 0, only operations with an operand from 0 to below this, as in the three formats.
        batch_size, learning_rate, optimizer: Of both stages.
        seed: Decides the first weights, the English passages, and the order of the examples.
    """

    model: str
    width: int | None = None
    depth: int | None = None
    shift: int = 100
    lm_steps: int = 0
    lm_objective: str = "lookup"
    arith_steps: int = 100
    arith_limit: int = 1000
    arith_literals: int = 0
    batch_size: int = 32
    learning_rate: float = 1e-4
    optimizer: Literal["adamw", "muon"] = "adamw"
    seed: int = 0

    def __post_init__(self) -> None:
        if self.lm_objective not in OBJECTIVES:
            raise unknown("LM objective", self.lm_objective, OBJECTIVES)

    @classmethod
    def of(cls, model: str, **changes: Any) -> Self:
        """The usual recipe for `model`, with those `changes` that are not None. `small`'s stages are bundled."""
        given = {name: value for name, value in changes.items() if value is not None}
        return cls(model=model, **{**_USUAL.get(model, {}), **given})

    def schedule(self, steps: int, device: str) -> Schedule:
        """The schedule of a stage of that many steps."""
        return schedule_for(
            self.optimizer,
            steps=steps,
            batch_size=self.batch_size,
            learning_rate=self.learning_rate,
            seed=self.seed,
            device=device,
        )

"""How far an accuracy could move on other test examples or seeds, and what that lets us say of a claim."""

import math
from collections.abc import Iterable
from statistics import fmean, stdev
from typing import Any, Literal, NamedTuple

from nrlib.errors import NrlibError

_Z = 1.959964  # 95% of a normal distribution lies within this many standard deviations
MARGIN = 3.0  # points that count as no difference; the thesis calls its own gap of 2.95 none


def wilson(percent: Any, count: Any) -> tuple[Any, Any]:
    """The 95% Wilson interval of an accuracy on `count` independent examples. Takes numbers or pandas columns."""
    share, prior = percent / 100, _Z**2 / count
    centre = (share + prior / 2) / (1 + prior)
    half = (prior * share * (1 - share) + prior**2 / 4) ** 0.5 / (1 + prior)
    return 100 * (centre - half), 100 * (centre + half)


class Estimate(NamedTuple):
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.1f} ({self.low:.1f} to {self.high:.1f})"

    @classmethod
    def of_accuracy(cls, percent: float, count: int) -> "Estimate":
        """One run's accuracy. The interval covers the choice of test examples, and says nothing of seeds."""
        return cls(percent, *wilson(percent, count))

    @classmethod
    def of_mean(cls, values: Iterable[float]) -> "Estimate":
        """The mean over seeds, with Student's interval."""
        from scipy.special import stdtrit  # slow to import, and the command line never needs it

        if len(values := list(values)) < 2:
            raise NrlibError(f"an interval over seeds needs two or more runs, not {len(values)}")
        mean, half = fmean(values), float(stdtrit(len(values) - 1, 0.975)) * stdev(values) / math.sqrt(len(values))
        return cls(mean, mean - half, mean + half)

    def minus(self, other: "Estimate") -> "Estimate":
        """The difference of two independent estimates, by Newcombe's method."""
        gap = self.value - other.value
        below = math.hypot(self.value - self.low, other.high - other.value)
        above = math.hypot(self.high - self.value, other.value - other.low)
        return Estimate(gap, gap - below, gap + above)


def verdict(
    claim: Literal["gain", "no gain"],
    gap: Estimate,
    arms: Iterable[float] = (),
    chance: float = 0,
    *,
    margin: float = MARGIN,
) -> str:
    """`holds`, `fails` or `undecided`, for a claim that one arm does or does not beat another by `gap`.

    If all the `arms`' accuracies are at or below `chance`, or at the ceiling, the runs could not have shown a gain.
    A gap under `margin` counts as none.
    """
    if claim not in ("gain", "no gain"):
        raise NrlibError(f"a claim is 'gain' or 'no gain', not {claim!r}")
    arms = list(arms)
    if arms and (max(arms) <= chance + margin or min(arms) >= 100 - margin):
        return "undecided"
    gained, flat = gap.low > 0 and gap.high >= margin, gap.high < margin
    if not (gained or flat):
        return "undecided"
    return "holds" if gained == (claim == "gain") else "fails"

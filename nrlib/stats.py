"""How far an accuracy could move on other test examples or seeds."""

import math
from collections.abc import Iterable
from statistics import fmean, stdev
from typing import Any, NamedTuple

from nrlib.errors import NrlibError

_Z = 1.959964  # 95% of a normal distribution lies within this many standard deviations


def wilson(percent: Any, count: Any) -> tuple[Any, Any]:
    """The 95% Wilson interval of an accuracy, as (low, high) in percent.

    With p = `percent` / 100 and n = `count` independent examples, it is
    (p + z²/2n ± z √(p(1 - p)/n + z²/4n²)) / (1 + z²/n). Both arguments may be numbers or pandas columns.
    """
    share = percent / 100
    prior = _Z**2 / count
    centre = (share + prior / 2) / (1 + prior)
    half = (prior * share * (1 - share) + prior**2 / 4) ** 0.5 / (1 + prior)
    return 100 * (centre - half), 100 * (centre + half)


class Estimate(NamedTuple):
    """A figure, `value`, with its 95% interval from `low` to `high`."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.1f} ({self.low:.1f} to {self.high:.1f})"

    @classmethod
    def of_accuracy(cls, percent: float, count: int) -> "Estimate":
        """One run's accuracy on `count` examples. Wilson's interval covers their choice, and says nothing of seeds."""
        return cls(percent, *wilson(percent, count))

    @classmethod
    def of_mean(cls, values: Iterable[float]) -> "Estimate":
        """The mean of one value a seed, with Student's interval: mean ± t · standard deviation / √n."""
        from scipy.special import stdtrit  # slow to import, and the command line never needs it

        if len(values := list(values)) < 2:
            raise NrlibError(f"an interval over seeds needs two or more runs, not {len(values)}")
        mean = fmean(values)
        standard_error = stdev(values) / math.sqrt(len(values))
        half = float(stdtrit(len(values) - 1, 0.975)) * standard_error
        return cls(mean, mean - half, mean + half)

    @classmethod
    def of_runs(cls, percents: Iterable[float], count: int) -> "Estimate":
        """The mean accuracy of one or more runs on the same `count` examples.

        Its interval covers both Wilson's for the examples and, with several runs, Student's for the seeds.
        """
        percents = list(percents)
        examples = cls.of_accuracy(fmean(percents), count)
        if len(percents) == 1:
            return examples
        seeds = cls.of_mean(percents)
        low = min(examples.low, seeds.low)
        high = max(examples.high, seeds.high)
        return cls(seeds.value, max(low, 0), min(high, 100))

    def minus(self, other: "Estimate") -> "Estimate":
        """This less `other`: the difference of two independent estimates, by Newcombe's method."""
        gap = self.value - other.value
        below = math.hypot(self.value - self.low, other.high - other.value)
        above = math.hypot(self.high - self.value, other.value - other.low)
        return Estimate(gap, gap - below, gap + above)

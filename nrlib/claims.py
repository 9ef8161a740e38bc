"""A paper's claim beside our measurement, and the rule that gives its verdict."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from nrlib.errors import NrlibError
from nrlib.stats import Estimate

MARGIN = 3.0  # points that count as no difference; the thesis calls its own gap of 2.95 none

Expectation = Literal["gain", "no gain"]


def verdict(
    claim: Expectation, gap: Estimate, arms: Iterable[float] = (), chance: float = 0, *, margin: float = MARGIN
) -> str:
    """Judge a claim that one arm of an experiment does or does not beat another.

    Args:
        claim: `gain` or `no gain`.
        gap: The first arm's accuracy less the second's, in points.
        arms: Both accuracies. If all are at `chance`, or all at the ceiling, the runs could not have shown a gain.
        chance: The accuracy of a model that has learned nothing of what is tested.
        margin: A smaller gap counts as none.

    Returns:
        `holds`, `fails` or `undecided`.
    """
    if claim not in ("gain", "no gain"):
        raise NrlibError(f"a claim is 'gain' or 'no gain', not {claim!r}")
    if arms := list(arms):
        at_chance = max(arms) <= chance + margin
        at_ceiling = min(arms) >= 100 - margin
        if at_chance or at_ceiling:
            return "undecided"
    if gap.high < margin:
        return "holds" if claim == "no gain" else "fails"
    if gap.low > 0:
        return "holds" if claim == "gain" else "fails"
    return "undecided"


@dataclass(frozen=True, kw_only=True)
class Claim:
    """One row of a notebook's last table, and of the scorecard. `Run.claim` makes it."""

    text: str
    theirs: str | None  # the paper's own figure; None marks a question of ours
    ours: Estimate
    unit: str
    budget: str
    verdict: str
    conditions: str  # how our experiment differs from the paper's

    def row(self) -> tuple[str, str, str, str, str]:
        """The claim, the paper's figure, ours, the budget and the verdict, as text."""
        verdict = f"{self.verdict} ({self.conditions})" if self.conditions else self.verdict
        return self.text, self.theirs or "our question", f"{self.ours} {self.unit}", self.budget, verdict

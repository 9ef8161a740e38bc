"""A setting whose default depends on the profile."""

from dataclasses import dataclass
from typing import Any

PROFILES = ("smoke", "laptop", "paper")
_AS_LAPTOP: Any = object()


@dataclass(frozen=True)
class ByProfile:
    smoke: Any
    laptop: Any
    paper: Any


def by_profile(*, smoke: Any = _AS_LAPTOP, laptop: Any, paper: Any = _AS_LAPTOP) -> Any:
    """A default for each profile, in a notebook's parameters cell. A profile left out takes the laptop's value.

        steps: int = by_profile(smoke=5, laptop=100, paper=156_250)

    `Run.from_parameters` picks the value, unless the parameter was given one of its own.
    """
    return ByProfile(laptop if smoke is _AS_LAPTOP else smoke, laptop, laptop if paper is _AS_LAPTOP else paper)

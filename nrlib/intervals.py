"""How far an accuracy could move on other test examples."""

from typing import Any

_Z = 1.959964  # 95% of a normal distribution lies within this many standard deviations


def wilson(percent: Any, count: Any) -> tuple[Any, Any]:
    """The 95% Wilson interval of an accuracy on `count` independent examples. Takes numbers or pandas columns."""
    share, prior = percent / 100, _Z**2 / count
    centre = (share + prior / 2) / (1 + prior)
    half = (prior * share * (1 - share) + prior**2 / 4) ** 0.5 / (1 + prior)
    return 100 * (centre - half), 100 * (centre + half)

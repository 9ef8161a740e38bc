"""How good parses are, when the parser was given the gold bunsetsu."""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from nrlib.errors import NrlibError
from nrlib.parsing.trees import Sentence


def score(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> dict[str, float]:
    """Percentages, with the numbers of arcs behind them.

    `accuracy` is over all arcs. `unforced_accuracy` leaves out each sentence's last arc, which has only one
    possible head; the paper's arc count suggests that it does the same. `crossing` is over sentences.
    `low` and `high` bound `accuracy` at 95%, by resampling sentences, since one sentence's arcs fail together.
    """
    if [[b.text for b in s.bunsetsu] for s in gold] != [[b.text for b in s.bunsetsu] for s in predicted]:
        raise NrlibError("gold and predicted trees must have the same sentences and bunsetsu, in the same order")
    hits = [[a == b for a, b in zip(g.heads, p.heads, strict=True)] for g, p in zip(gold, predicted, strict=True)]
    arcs, unforced = ([hit for sentence in hits for hit in sentence[:-skipped]] for skipped in (1, 2))
    low, high = _interval([sentence[:-1] for sentence in hits if len(sentence) > 1])
    return {
        "accuracy": _percent(arcs),
        "low": low,
        "high": high,
        "arcs": len(arcs),
        "unforced_accuracy": _percent(unforced),
        "unforced_arcs": len(unforced),
        "crossing": _percent([sentence.has_crossing for sentence in predicted]),
    }


def _percent(hits: list[bool]) -> float:
    return 100 * fmean(hits) if hits else math.nan


def _interval(hits: list[list[bool]], resamples: int = 1000) -> tuple[float, float]:
    if not hits:
        return math.nan, math.nan
    counts, rng = np.array([(sum(sentence), len(sentence)) for sentence in hits]), np.random.default_rng(0)
    right, arcs = np.array([rng.choice(counts, len(counts)).sum(axis=0) for _ in range(resamples)]).T
    low, high = np.percentile(100 * right / arcs, [2.5, 97.5])
    return float(low), float(high)

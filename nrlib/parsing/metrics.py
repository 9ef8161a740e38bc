"""How good parses are, with the gold bunsetsu given or from raw text."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise, product
from statistics import fmean

import numpy as np

from nrlib.errors import NrlibError
from nrlib.parsing.trees import Sentence
from nrlib.stats import Estimate

_SIDES = {True: "math", False: "word"}


def score(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> dict[str, float]:
    """Percentages, with the numbers of arcs behind them.

    `accuracy` is over all arcs. `unforced_accuracy` leaves out each sentence's last arc, which has only one
    possible head; the paper's arc count suggests that it does the same. `crossing` is over sentences.
    `low` and `high` bound `accuracy` at 95%, by resampling sentences, since one sentence's arcs fail together.
    """
    hits = _hits(gold, predicted)
    arcs, unforced = ([hit for sentence in hits for hit in sentence[:-skipped]] for skipped in (1, 2))
    low, high = _interval([(sum(sentence[:-1]), len(sentence) - 1) for sentence in hits if len(sentence) > 1])
    return {
        "accuracy": _percent(arcs),
        "low": low,
        "high": high,
        "arcs": len(arcs),
        "unforced_accuracy": _percent(unforced),
        "unforced_arcs": len(unforced),
        "crossing": _percent([sentence.has_crossing for sentence in predicted]),
    }


def score_by_type(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> dict[str, float]:
    """F1 and gold counts of the unforced arcs, by whether each end has a formula: `math_word` is MATH → WORD."""
    check_aligned(gold, predicted)
    wanted, given = ({arc for n, s in enumerate(side) for arc in _typed(n, s)} for side in (gold, predicted))
    in_gold, in_parse, in_both = (Counter(arc[0] for arc in arcs) for arcs in (wanted, given, wanted & given))
    scores: dict[str, float] = {}
    for kind in map("_".join, product(_SIDES.values(), repeat=2)):
        total = in_gold[kind] + in_parse[kind]
        scores |= {kind: 200 * in_both[kind] / total if total else math.nan, f"{kind}_arcs": in_gold[kind]}
    return scores


def gain(gold: Sequence[Sentence], before: Sequence[Sentence], after: Sequence[Sentence]) -> Estimate:
    """How many points of unforced accuracy `after` has over `before`, with a paired bootstrap over sentences."""
    pairs = zip(_hits(gold, before), _hits(gold, after), strict=True)
    counts = [(sum(new[:-2]) - sum(old[:-2]), len(old) - 2) for old, new in pairs if len(old) > 2]
    if not counts:
        raise NrlibError("no sentence has an arc with more than one possible head")
    gained, arcs = map(sum, zip(*counts, strict=True))
    return Estimate(100 * gained / arcs, *_interval(counts))


def score_raw(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> dict[str, float]:
    """Percentages for a parser that cut the text itself.

    `head_accuracy` allows for other ways of cutting: an unforced gold arc is found if the predicted bunsetsu at the
    dependent's end points into the gold head or runs on into it. Merging bunsetsu inflates it, so read it with
    `arc_f1`, for which both ends must match exactly. `coordination` is head accuracy on the gold P arcs.
    """
    if [_letters(s.text) for s in gold] != [_letters(s.text) for s in predicted]:
        raise NrlibError("gold and predicted trees must have the same sentences, in the same order")
    found = [_found(g, p) for g, p in zip(gold, predicted, strict=True)]
    low, high = _interval([(sum(hit for _, hit in arcs), len(arcs)) for arcs in found if arcs])
    scores = {"head_accuracy": _percent([hit for arcs in found for _, hit in arcs]), "low": low, "high": high}
    scores["coordination"] = _percent([hit for arcs in found for label, hit in arcs if label == "P"])
    sides = [[arc for n, sentence in enumerate(side) for arc in _placed(n, sentence)] for side in (gold, predicted)]
    for name, fields in {"bunsetsu_f1": 2, "arc_f1": 3, "labelled_f1": 4}.items():
        wanted, given = ({arc[:fields] for arc in arcs if fields == 2 or arc[2]} for arcs in sides)
        scores[name] = 200 * len(wanted & given) / (len(wanted) + len(given)) if wanted or given else math.nan
    return scores | {"arcs": sum(map(len, found))}


def check_aligned(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> None:
    if [[b.text for b in s.bunsetsu] for s in gold] != [[b.text for b in s.bunsetsu] for s in predicted]:
        raise NrlibError("gold and predicted trees must have the same sentences and bunsetsu, in the same order")


def _hits(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> list[list[bool]]:
    check_aligned(gold, predicted)
    return [[a == b for a, b in zip(g.heads, p.heads, strict=True)] for g, p in zip(gold, predicted, strict=True)]


def _typed(number: int, sentence: Sentence) -> list[tuple[str, int, int, int]]:
    sides = [_SIDES[bunsetsu.has_formula] for bunsetsu in sentence.bunsetsu]
    return [(f"{sides[index]}_{sides[head]}", number, index, head) for index, head in enumerate(sentence.heads[:-2])]


def _letters(text: str) -> str:
    return "".join(text.split())


def _spans(sentence: Sentence) -> list[range]:
    """Each bunsetsu's characters, not counting spaces."""
    cuts = accumulate((len(_letters(bunsetsu.text)) for bunsetsu in sentence.bunsetsu), initial=0)
    return [range(start, end) for start, end in pairwise(cuts)]


def _placed(number: int, sentence: Sentence) -> list[tuple[int, range, range | None, str]]:
    spans = _spans(sentence)
    return [
        (number, spans[i], spans[b.head] if b.head >= 0 else None, b.label) for i, b in enumerate(sentence.bunsetsu)
    ]


def _found(gold: Sentence, predicted: Sentence) -> list[tuple[str, bool]]:
    spans, found = _spans(gold), []
    owner = [index for index, span in enumerate(_spans(predicted)) for _ in span]  # of each character
    for span, bunsetsu in zip(spans, gold.bunsetsu[:-2], strict=False):
        dependent, in_head = owner[span.stop - 1], {owner[i] for i in spans[bunsetsu.head]}
        found.append((bunsetsu.label, bool({dependent, predicted.bunsetsu[dependent].head} & in_head)))
    return found


def _percent(hits: list[bool]) -> float:
    return 100 * fmean(hits) if hits else math.nan


def _interval(counts: list[tuple[int, int]], resamples: int = 1000) -> tuple[float, float]:
    """Bounds on the ratio of two sums, given each sentence's part of both."""
    if not counts:
        return math.nan, math.nan
    table, rng = np.array(counts), np.random.default_rng(0)
    part, whole = np.array([rng.choice(table, len(table)).sum(axis=0) for _ in range(resamples)]).T
    low, high = np.percentile(100 * part / whole, [2.5, 97.5])
    return float(low), float(high)

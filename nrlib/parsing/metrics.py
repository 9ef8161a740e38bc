"""How good parses are, with the gold bunsetsu given or from raw text.

A sentence's last bunsetsu has no arc, and the one before it has only one possible head. That arc is *forced*, and
every parser gets it right. The paper's count of arcs suggests that it scores only the others, the *unforced* arcs.

All scores are percentages, and NaN where there is nothing to count. Intervals resample whole sentences, since one
sentence's arcs fail together.
"""

import math
from collections.abc import Sequence, Set
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from nrlib.errors import NrlibError
from nrlib.parsing.trees import ROOT, Bunsetsu, Sentence
from nrlib.stats import Estimate

_ARC_TYPES = ("math_math", "math_word", "word_math", "word_word")  # the dependent's kind, then the head's
_RESAMPLES = 1000


class _Count(NamedTuple):
    """One sentence's share of an accuracy."""

    right: int
    total: int


def score(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> dict[str, float]:
    """Head accuracy of a parser that was given the bunsetsu: 100 × arcs with the gold head / arcs.

    Args:
        gold: The right trees.
        predicted: A parser's trees, with the same sentences and bunsetsu in the same order.

    Returns:
        `accuracy` over all `arcs`, with `low` and `high`, its 95% bootstrap interval;
        `unforced_accuracy` over the `unforced_arcs`, which leave out each sentence's last arc, as the paper seems to;
        `crossing`, the percentage of predicted trees in which two arcs cross.
    """
    matches = _head_matches(gold, predicted)
    every = [_count(sentence[:-1]) for sentence in matches]
    unforced = [_count(sentence[:-2]) for sentence in matches]
    crossing = _count([sentence.has_crossing for sentence in predicted])
    low, high = _bootstrap_interval(every)
    return {
        "accuracy": _accuracy(every),
        "low": low,
        "high": high,
        "arcs": _total(every),
        "unforced_accuracy": _accuracy(unforced),
        "unforced_arcs": _total(unforced),
        "crossing": _accuracy([crossing]),
    }


def score_by_type(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> dict[str, float]:
    """F1 of the paper's four types of unforced arc. A bunsetsu is MATH if it holds a formula, and otherwise WORD.

    For each type, F1 = 100 × 2 × |gold ∩ predicted| / (|gold| + |predicted|).

    Args:
        gold: The right trees.
        predicted: A parser's trees, with the same sentences and bunsetsu in the same order.

    Returns:
        The F1 of `math_math`, `math_word` (a MATH dependent of a WORD head), `word_math` and `word_word`,
        and each type's number of gold arcs, as `math_math_arcs` and so on.
    """
    check_aligned(gold, predicted)
    gold_arcs, predicted_arcs = _arcs_by_type(gold), _arcs_by_type(predicted)
    scores: dict[str, float] = {}
    for kind in _ARC_TYPES:
        scores[kind] = _f1(gold_arcs[kind], predicted_arcs[kind])
        scores[f"{kind}_arcs"] = len(gold_arcs[kind])
    return scores


def gain(gold: Sequence[Sentence], before: Sequence[Sentence], after: Sequence[Sentence]) -> Estimate:
    """How much better one parser is than another: unforced accuracy of `after` − that of `before`.

    Args:
        gold: The right trees.
        before: The first parser's trees, with the same sentences and bunsetsu in the same order.
        after: The second parser's.

    Returns:
        The difference in points, with its 95% interval from a paired bootstrap over sentences.
    """
    differences = []
    for old, new in zip(_head_matches(gold, before), _head_matches(gold, after), strict=True):
        old_count, new_count = _count(old[:-2]), _count(new[:-2])
        differences.append(_Count(new_count.right - old_count.right, old_count.total))
    if not _total(differences):
        raise NrlibError("no sentence has an arc with more than one possible head")
    return Estimate(_accuracy(differences), *_bootstrap_interval(differences))


def score_raw(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> dict[str, float]:
    """The scores of a parser that cut the text into bunsetsu itself. Spaces are ignored.

    Head accuracy allows for other ways of cutting. An unforced gold arc is found if the predicted bunsetsu that holds
    the dependent's last character points into the gold head, or runs on into it. Merging bunsetsu inflates that, so
    read it beside the strict F1 = 100 × 2 × |gold ∩ predicted| / (|gold| + |predicted|).

    Args:
        gold: The right trees.
        predicted: A parser's trees of the same sentences, in the same order.

    Returns:
        `head_accuracy` over the unforced `arcs`, with `low` and `high`, its 95% bootstrap interval;
        `coordination`, the head accuracy of the gold P arcs;
        `bunsetsu_f1`, for which a bunsetsu's start and end must match;
        `arc_f1`, over all arcs, for which the dependent and the head must both match;
        `labelled_f1`, for which the label must match too.
    """
    if [without_spaces(tree.text) for tree in gold] != [without_spaces(tree.text) for tree in predicted]:
        raise NrlibError("gold and predicted trees must have the same sentences, in the same order")
    every, coordination = [], []
    for gold_tree, predicted_tree in zip(gold, predicted, strict=True):
        found = _found_arcs(gold_tree, predicted_tree)
        every.append(_count(found))
        coordination.append(_count([hit for index, hit in enumerate(found) if gold_tree.bunsetsu[index].label == "P"]))
    low, high = _bootstrap_interval(every)
    gold_spans, predicted_spans = _span_sets(gold), _span_sets(predicted)
    return {
        "head_accuracy": _accuracy(every),
        "low": low,
        "high": high,
        "coordination": _accuracy(coordination),
        "bunsetsu_f1": _f1(gold_spans.bunsetsu, predicted_spans.bunsetsu),
        "arc_f1": _f1(gold_spans.arcs, predicted_spans.arcs),
        "labelled_f1": _f1(gold_spans.labelled_arcs, predicted_spans.labelled_arcs),
        "arcs": _total(every),
    }


def check_aligned(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> None:
    """Raise unless both have the same sentences, cut into the same bunsetsu."""
    if list(map(_chunks, gold)) != list(map(_chunks, predicted)):
        raise NrlibError("gold and predicted trees must have the same sentences and bunsetsu, in the same order")


def without_spaces(text: str) -> str:
    """What two spellings of one sentence must share."""
    return "".join(text.split())


def _chunks(sentence: Sentence) -> list[str]:
    return [bunsetsu.text for bunsetsu in sentence.bunsetsu]


def _head_matches(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> list[list[bool]]:
    """For each sentence, whether each bunsetsu has its gold head."""
    check_aligned(gold, predicted)
    matches = []
    for gold_tree, predicted_tree in zip(gold, predicted, strict=True):
        pairs = zip(gold_tree.heads, predicted_tree.heads, strict=True)
        matches.append([gold_head == head for gold_head, head in pairs])
    return matches


def _arcs_by_type(trees: Sequence[Sentence]) -> dict[str, set[tuple[int, int, int]]]:
    """The unforced arcs, each as (sentence, dependent, head)."""

    def kind(bunsetsu: Bunsetsu) -> str:
        return "math" if bunsetsu.has_formula else "word"

    arcs: dict[str, set[tuple[int, int, int]]] = {arc_type: set() for arc_type in _ARC_TYPES}
    for number, tree in enumerate(trees):
        for index, dependent in enumerate(tree.bunsetsu[:-2]):
            arc_type = f"{kind(dependent)}_{kind(tree.bunsetsu[dependent.head])}"
            arcs[arc_type].add((number, index, dependent.head))
    return arcs


def character_spans(sentence: Sentence) -> list[range]:
    """Each bunsetsu's characters, not counting spaces."""
    lengths = [len(without_spaces(bunsetsu.text)) for bunsetsu in sentence.bunsetsu]
    return [range(start, end) for start, end in pairwise(accumulate(lengths, initial=0))]


class _SpanSets(NamedTuple):
    """What the three F1 scores compare. Each member starts with its sentence's number."""

    bunsetsu: set[tuple[int, range]]
    arcs: set[tuple[int, range, range | None]]
    labelled_arcs: set[tuple[int, range, range | None, str]]


def _span_sets(trees: Sequence[Sentence]) -> _SpanSets:
    sets = _SpanSets(set(), set(), set())
    for number, tree in enumerate(trees):
        spans = character_spans(tree)
        for span, bunsetsu in zip(spans, tree.bunsetsu, strict=True):
            sets.bunsetsu.add((number, span))
            if bunsetsu.head != ROOT:
                # Another parser's head may be no bunsetsu at all. Its arc then matches none.
                head = spans[bunsetsu.head] if 0 <= bunsetsu.head < len(spans) else None
                sets.arcs.add((number, span, head))
                sets.labelled_arcs.add((number, span, head, bunsetsu.label))
    return sets


def _found_arcs(gold: Sentence, predicted: Sentence) -> list[bool]:
    """Whether each unforced gold arc is found, in the sense of `score_raw`'s head accuracy."""
    gold_spans = character_spans(gold)
    predicted_at = {position: index for index, span in enumerate(character_spans(predicted)) for position in span}
    found = []
    for index, bunsetsu in enumerate(gold.bunsetsu[:-2]):
        dependent = predicted_at.get(gold_spans[index].stop - 1, 0)
        in_gold_head = {predicted_at[position] for position in gold_spans[bunsetsu.head]}
        found.append(dependent in in_gold_head or predicted.bunsetsu[dependent].head in in_gold_head)
    return found


def _count(hits: Sequence[bool]) -> _Count:
    return _Count(sum(hits), len(hits))


def _total(counts: Sequence[_Count]) -> int:
    return sum(count.total for count in counts)


def _accuracy(counts: Sequence[_Count]) -> float:
    total = _total(counts)
    return 100 * sum(count.right for count in counts) / total if total else math.nan


def _f1(gold: Set[object], predicted: Set[object]) -> float:
    total = len(gold) + len(predicted)
    return 200 * len(gold & predicted) / total if total else math.nan


def _bootstrap_interval(counts: Sequence[_Count]) -> tuple[float, float]:
    """The 95% interval of `_accuracy`, from seeded resamples of the sentences that have an arc."""
    table = np.array([count for count in counts if count.total])  # (sentences, 2)
    if not len(table):
        return math.nan, math.nan
    rng = np.random.default_rng(0)
    accuracies = []
    for _ in range(_RESAMPLES):
        right, total = rng.choice(table, len(table)).sum(axis=0)
        accuracies.append(100 * right / total)
    low, high = np.percentile(accuracies, [2.5, 97.5])
    return float(low), float(high)

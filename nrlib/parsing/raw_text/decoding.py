"""From scores to one tree: every arc points right, and none cross."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nrlib.parsing.trees import ROOT

_BLOCK = 100  # the search is cubic, so more bunsetsu than this are joined a block at a time
_MAX_REACHABLE = 20  # of the heads to a block's right
_FORCED = 1e6  # a score that no other arc can outweigh


class Arc(NamedTuple):
    head: int
    label: int  # an index into LABELS
    confidence: float  # the probability of this head, with any label


def decode(size: int, scores_among: Callable[[np.ndarray], np.ndarray]) -> list[Arc]:
    """The most probable tree. A long sentence is joined from the right, a block at a time.

    Args:
        size: The number of bunsetsu.
        scores_among: Given the indices of n bunsetsu, their scores as (n dependents, n heads, labels).

    Returns:
        Each bunsetsu's arc.
    """
    arcs = [Arc(ROOT, 0, 1.0)] * size
    for end in range(size - 1, 0, -_BLOCK):
        block = range(max(0, end - _BLOCK), end)
        candidates = np.array([*block, *_reachable_heads(arcs, end)])
        scores = scores_among(candidates)[: len(block)].astype(np.float64)
        probabilities = _head_probabilities(scores)
        settled = _FORCED * np.eye(len(candidates), k=1)[len(block) :]  # each reachable head keeps its arc to the next
        heads = best_tree(np.vstack([np.log(probabilities + 1e-12), settled]))
        for row, dependent in enumerate(block):
            head = heads[row]
            label = int(scores[row, head].argmax())
            arcs[dependent] = Arc(int(candidates[head]), label, float(probabilities[row, head]))
    return arcs


def best_tree(scores: np.ndarray) -> list[int]:
    """The heads whose `scores[dependent, head]` have the highest sum, with -1 for the last bunsetsu.

    This is Eisner's algorithm for head-final trees. A span's last bunsetsu is its root. If k is the root's leftmost
    child, the span falls into two smaller ones:

        best[first, last] = max over k of  best[first, k] + scores[k, last] + best[k + 1, last]
    """
    greedy = [*scores[:-1].argmax(axis=1).tolist(), ROOT]
    if _is_projective_tree(greedy):  # as it usually is
        return greedy

    size = len(scores)
    best = np.zeros((size, size))
    leftmost_child = np.zeros((size, size), int)
    for width in range(1, size):
        first = np.arange(size - width)[:, None]  # (spans, 1): all spans of this width at once
        last = first + width
        k = first + np.arange(width)  # (spans, width)
        totals = best[first, k] + scores[k, last] + best[k + 1, last]
        best[first, last] = totals.max(axis=1, keepdims=True)
        leftmost_child[first, last] = first + totals.argmax(axis=1, keepdims=True)

    heads = [ROOT] * size
    spans = [(0, size - 1)]
    while spans:
        start, root = spans.pop()
        if start < root:
            child = int(leftmost_child[start, root])
            heads[child] = root
            spans += [(start, child), (child + 1, root)]
    return heads


def _is_projective_tree(heads: list[int]) -> bool:
    """Whether every arc points right, and no arc under it ends beyond it."""
    for dependent, head in enumerate(heads[:-1]):
        if head <= dependent or max(heads[dependent + 1 : head], default=head) > head:
            return False
    return True


def _reachable_heads(arcs: list[Arc], first: int) -> list[int]:
    """The bunsetsu that an earlier one can reach without a crossing: `first`, its head, and so on, and the root."""
    root = len(arcs) - 1
    chain = [first]
    while chain[-1] != root and len(chain) < _MAX_REACHABLE:
        chain.append(arcs[chain[-1]].head)
    return sorted({*chain, root})


def _head_probabilities(scores: np.ndarray) -> np.ndarray:
    """A softmax over each dependent's heads and labels, summed over the labels: (dependents, heads)."""
    weights = np.exp(scores - scores.max(axis=(1, 2), keepdims=True)).sum(axis=2)
    return weights / weights.sum(axis=1, keepdims=True)

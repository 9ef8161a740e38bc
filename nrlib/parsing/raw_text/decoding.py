"""From scores to one tree: every arc points right, and none cross."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nrlib.parsing.trees import ROOT

_NEAREST, _LAST = 4, 8  # of the heads to a block's right, which in a long list are all its later items
_FORCED = 1e6  # a score that no other arc can outweigh


class Arc(NamedTuple):
    head: int
    label: int  # an index into LABELS
    confidence: float  # the probability of this head, with any label


def decode(size: int, scores_among: Callable[[np.ndarray, int], np.ndarray], block_size: int) -> list[Arc]:
    """The most probable tree, joined from the right, a block of bunsetsu at a time.

    Args:
        size: The number of bunsetsu.
        scores_among: (the indices of a block and of the heads to its right, the index after the block) → the scores
            among those n bunsetsu, as (n dependents, n heads, labels).
        block_size: With `size` or more, the search is exact. Its time grows with the cube of this.

    Returns:
        Each bunsetsu's arc.
    """
    arcs = [Arc(ROOT, 0, 1.0)] * size
    # The first bunsetsu that is joined, its head, and so on, with the root first. Only these are left to depend on.
    reachable = [size - 1]
    for end in range(size - 1, 0, -block_size):
        block = range(max(0, end - block_size), end)
        candidates = sorted({*block, *reachable[-_NEAREST:], *reachable[:_LAST]})
        scores = scores_among(np.array(candidates), end)[: len(block)].astype(np.float64)
        probabilities = _head_probabilities(scores)
        settled = _FORCED * np.eye(len(candidates), k=1)[len(block) :]  # each reachable head keeps its arc to the next
        heads = best_tree(np.concatenate([np.log(probabilities + 1e-12), settled]))
        labels = scores.argmax(axis=2)
        for row in reversed(range(len(block))):
            column = heads[row]
            arc = Arc(candidates[column], labels.item(row, column), probabilities.item(row, column))
            arcs[block[row]] = arc
            while reachable[-1] != arc.head:
                reachable.pop()
            reachable.append(block[row])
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


def _head_probabilities(scores: np.ndarray) -> np.ndarray:
    """A softmax over each dependent's heads and labels, summed over the labels: (dependents, heads)."""
    weights = np.exp(scores - scores.max(axis=(1, 2), keepdims=True)).sum(axis=2)
    return weights / weights.sum(axis=1, keepdims=True)

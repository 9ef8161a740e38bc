"""From scores to one tree: every arc points right, and none cross."""

from collections.abc import Callable

import numpy as np

_PIECE, _CONTEXT = 100, 20  # the search is cubic, so more bunsetsu than this are joined in pieces
_FORCED = 1e6


def best_tree(scores: np.ndarray) -> list[int]:
    """The heads whose `scores[dependent, head]` have the highest sum, by dynamic programming over spans."""
    size, greedy = len(scores), [*scores.argmax(1).tolist()[:-1], -1]
    if all(i < head >= max(greedy[i + 1 : head], default=0) for i, head in enumerate(greedy[:-1])):
        return greedy  # the best heads usually form a tree already
    # A span's last bunsetsu is its root. Its leftmost child k heads first..k, and k + 1..last is a span again.
    best, child = np.zeros((size, size)), np.zeros((size, size), int)
    for width in range(1, size):
        first = np.arange(size - width)[:, None]
        k, last = first + np.arange(width), first + width
        totals = best[first, k] + scores[k, last] + best[k + 1, last]
        best[first, last], child[first, last] = totals.max(1)[:, None], first + totals.argmax(1)[:, None]
    heads, spans = [-1] * size, [(0, size - 1)]
    while spans:
        start, end = spans.pop()
        if start < end:
            split = int(child[start, end])
            heads[split] = end
            spans += [(start, split), (split + 1, end)]
    return heads


def decode(size: int, scores_among: Callable[[np.ndarray], np.ndarray]) -> list[tuple[int, int, float]]:
    """Each bunsetsu's head, label and the probability of that head.

    A long sentence is joined from the right, piece by piece. A piece sees the heads that it can still reach.
    """
    arcs, end = [(-1, 0, 1.0)] * size, size - 1
    while end > 0:
        start, reachable = max(0, end - _PIECE), [end]
        while reachable[-1] < size - 1 and len(reachable) < _CONTEXT:
            reachable.append(arcs[reachable[-1]][0])
        places = np.array([*range(start, end), *sorted({*reachable, size - 1})])
        scores = scores_among(places)[: end - start].astype(np.float64)  # (dependent, head, label)
        weights = np.exp(scores - scores.max((1, 2), keepdims=True)).sum(2)
        chances = weights / weights.sum(1, keepdims=True)
        settled = _FORCED * np.eye(len(places), k=1)[end - start :]  # the reachable ones stay a chain
        heads = best_tree(np.vstack([np.log(chances + 1e-12), settled]))
        for n, head in enumerate(heads[: end - start]):
            arcs[start + n] = int(places[head]), int(scores[n, head].argmax()), float(chances[n, head])
        end = start
    return arcs

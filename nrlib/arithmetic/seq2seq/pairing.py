"""Which meta-test problem goes with which training problem, in DG-MAML."""

import random
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from nrlib.arithmetic.generators import THESIS, Language
from nrlib.arithmetic.language import Problem
from nrlib.arithmetic.probes import add_hop
from nrlib.arithmetic.seq2seq.tokens import TOKENS, encode
from nrlib.errors import unknown

PAIRINGS = ("hop", "random", "similar")
_BLOCK = 2000  # problems compared with one another; all against all would be quadratic


def meta_pairs(
    problems: Sequence[Problem], pairing: str = "hop", seed: int = 0, language: Language = THESIS
) -> list[tuple[Problem, Problem]]:
    """Pair training problems with problems one hop longer. Every pairing uses the same two sets.

    `hop` is the thesis's: each problem with its own extension. `random` shuffles the extensions.
    `similar` takes the most similar extension of another problem, by shared pairs of tokens.
    """
    if pairing not in PAIRINGS:
        raise unknown("pairing", pairing, PAIRINGS)
    longer = [add_hop(problem, "train", seed, language) for problem in problems]
    if pairing == "random":
        random.Random(f"pairing/{seed}").shuffle(longer)
    elif pairing == "similar":
        blocks = [slice(start, start + _BLOCK) for start in range(0, len(problems), _BLOCK)]
        longer = [partner for block in blocks for partner in _matched(problems[block], longer[block])]
    return list(zip(problems, longer, strict=True))


def _matched(problems: Sequence[Problem], longer: Sequence[Problem]) -> list[Problem]:
    """Each problem in turn takes the nearest partner that is still free."""
    similarity = _bigrams(problems) @ _bigrams(longer).T  # cosines, from 0 to 1
    np.fill_diagonal(similarity, -1)  # its own extension, only if nothing else is left
    partners = []
    for row in similarity:
        nearest = int(row.argmax())
        similarity[:, nearest] = -2
        partners.append(longer[nearest])
    return partners


def _bigrams(problems: Sequence[Problem]) -> np.ndarray:
    size = len(TOKENS)
    codes = [[first * size + second for first, second in pairwise(encode(problem))] for problem in problems]
    counts = np.array([np.bincount(row, minlength=size * size) for row in codes], dtype=np.float32)
    return counts / np.linalg.norm(counts, axis=1, keepdims=True)

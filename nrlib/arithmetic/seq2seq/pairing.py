"""Which meta-test problem goes with which training problem, in DG-MAML."""

import random
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from nrlib.arithmetic.generators import THESIS, Language
from nrlib.arithmetic.language import Problem
from nrlib.arithmetic.probes import add_hop
from nrlib.arithmetic.seq2seq.tokens import tokenize
from nrlib.errors import NrlibError, unknown

PAIRINGS = ("hop", "random", "similar")
_BLOCK = 2000  # problems compared with one another; all against all would be quadratic

Pairing = Callable[[Sequence[Problem], Sequence[Problem]], Sequence[Problem]]


def meta_pairs(
    problems: Sequence[Problem], pairing: str | Pairing = "hop", seed: int = 0, language: Language = THESIS
) -> list[tuple[Problem, Problem]]:
    """Pair each training problem with a meta-test problem, for `dg_maml`.

    Args:
        problems: The meta-train side. Each is extended by one hop, and `pairing` deals the extensions out.
        pairing: `hop` is the thesis's: each problem with its own extension. `random` shuffles them. `similar` takes
            the most similar extension of another problem, by shared pairs of tokens. Or a function of your own:
            (problems, their extensions) → one partner for each problem.
        seed: For the new hops, and for shuffling.
        language: Of the new hops.

    Returns:
        (problem, partner) for each problem, in order.
    """
    if not callable(pairing) and pairing not in PAIRINGS:
        raise unknown("pairing", pairing, PAIRINGS)
    partners = [add_hop(problem, "train", seed, language) for problem in problems]
    if callable(pairing):
        partners = list(pairing(problems, partners))
        if len(partners) != len(problems):
            raise NrlibError(f"the pairing gave {len(partners):,} partners for {len(problems):,} problems")
    elif pairing == "random":
        random.Random(f"pairing/{seed}").shuffle(partners)
    elif pairing == "similar":
        blocks = [slice(start, start + _BLOCK) for start in range(0, len(problems), _BLOCK)]
        partners = [partner for block in blocks for partner in _matched(problems[block], partners[block])]
    return list(zip(problems, partners, strict=True))


def _matched(problems: Sequence[Problem], longer: Sequence[Problem]) -> list[Problem]:
    """Each problem in turn takes the nearest partner that is still free."""
    vectors = _bigrams([*problems, *longer])
    similarity = vectors[: len(problems)] @ vectors[len(problems) :].T  # cosines, from 0 to 1
    np.fill_diagonal(similarity, -1)  # its own extension, only if nothing else is left
    partners = []
    for row in similarity:
        nearest = int(row.argmax())
        similarity[:, nearest] = -2
        partners.append(longer[nearest])
    return partners


def _bigrams(problems: Sequence[Problem]) -> np.ndarray:
    """Each problem's counts of adjacent tokens, as a unit vector. Shape: (problems, distinct pairs)."""
    columns: dict[tuple[str, str], int] = {}
    rows = [[columns.setdefault(pair, len(columns)) for pair in pairwise(tokenize(problem))] for problem in problems]
    counts = np.array([np.bincount(row, minlength=len(columns)) for row in rows], dtype=np.float32)
    return counts / np.linalg.norm(counts, axis=1, keepdims=True)

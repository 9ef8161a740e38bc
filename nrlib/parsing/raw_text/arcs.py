"""The arcs of a sentence that has been cut into bunsetsu, whatever its length.

The network has trained on few long sentences, and in a long list it loses its place. So a long sentence is joined a
block at a time, and each block is read again as a short sentence: with its neighbours, and the heads that it can reach.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from nrlib.parsing.raw_text.decoding import Arc, decode
from nrlib.parsing.raw_text.onnx_network import OnnxNetwork
from nrlib.parsing.raw_text.vocabulary import Row, sentence_rows

_LONGEST_WHOLE = 80  # subwords of a sentence that is joined at once
_BLOCK = 18  # bunsetsu
_NEIGHBOURS = 3  # bunsetsu that are read on each side of a block


def find_arcs(network: OnnxNetwork, bunsetsu: Sequence[Sequence[Row]], roles: np.ndarray) -> list[Arc]:
    """Each bunsetsu's arc.

    Args:
        network: It scores the arcs.
        bunsetsu: The subwords of each.
        roles: (tokens, 5 × ROLE_WIDTH), as the network gave them for the whole sentence.
    """
    size = len(bunsetsu)
    if len(roles) <= _LONGEST_WHOLE:
        return decode(size, lambda among, _: network.arc_scores(_summed(roles, bunsetsu), among), block_size=size)

    def scores_among(among: np.ndarray, block_end: int) -> np.ndarray:
        nearby = range(max(0, among[0] - _NEIGHBOURS), min(block_end + _NEIGHBOURS, size))
        shown = sorted({*nearby, *among})
        excerpt = [bunsetsu[index] for index in shown]
        _, excerpt_roles = network.encode(np.array(sentence_rows(excerpt)))
        return network.arc_scores(_summed(excerpt_roles, excerpt), np.searchsorted(shown, among))

    return decode(size, scores_among, _BLOCK)


def _summed(roles: np.ndarray, bunsetsu: Sequence[Sequence[Row]]) -> np.ndarray:
    """A bunsetsu's roles are the sums of its subwords'. The opening and closing tokens belong to none."""
    boundaries = accumulate(map(len, bunsetsu), initial=1)
    return np.array([np.add.reduce(roles[start:end]) for start, end in pairwise(boundaries)])

"""What held-out trees are used for: choosing a checkpoint, and calibrating its confidences."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from nrlib.parsing.raw_text.training.batches import NO_ARC, collate
from nrlib.parsing.raw_text.training.examples import Example, count_subwords
from nrlib.parsing.raw_text.training.network import Network
from nrlib.parsing.trees import LABELS
from nrlib.training.batches import chunks

_BATCH_SIZE = 64


def arc_accuracy(network: Network, examples: Sequence[Example]) -> float:
    """The percentage of gold bunsetsu whose best-scored head is right. It needs no decoder, so it is quick."""
    right = total = 0
    for scores, gold in _scored_arcs(network, examples):
        head_scores = scores.unflatten(-1, (-1, len(LABELS))).logsumexp(dim=-1)  # summed over the labels
        gold_heads = gold // len(LABELS)
        right += int((head_scores.argmax(dim=-1) == gold_heads).sum())
        total += len(gold)
    return 100 * right / max(total, 1)


@torch.no_grad()
def calibrate(network: Network, examples: Sequence[Example]) -> float:
    """Temperature scaling: divide the network's arc scores by the number that makes these trees likeliest.

    Returns:
        That temperature. It is above 1 if the network was too sure.
    """
    temperatures = torch.arange(0.5, 4, 0.05).tolist()
    losses = np.zeros(len(temperatures))
    for scores, gold in _scored_arcs(network.eval(), examples):
        for index, temperature in enumerate(temperatures):
            losses[index] += functional.cross_entropy(scores / temperature, gold, reduction="sum").item()
    best: float = temperatures[losses.argmin()]
    network.divide_arc_scores(best)
    return round(best, 2)


def _scored_arcs(network: Network, examples: Sequence[Example]) -> Iterator[tuple[Tensor, Tensor]]:
    """Batch by batch, each gold dependent's scores, (arcs, head × label), and its gold class, (arcs,)."""
    for some in chunks(sorted(examples, key=count_subwords), _BATCH_SIZE):
        batch = collate(some, network.device)
        _, roles = network(batch.rows)
        scores = network.arc_scores(roles, batch.members)
        has_arc = batch.arcs != NO_ARC
        yield scores[has_arc], batch.arcs[has_arc]

"""Learning from trees."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from nrlib.parsing.raw_text.engine import ARC
from nrlib.parsing.raw_text.training.examples import Example, size
from nrlib.parsing.raw_text.training.network import Network
from nrlib.parsing.raw_text.vocabulary import CLOSING, INNER, OPENING, PADDING
from nrlib.parsing.trees import LABELS
from nrlib.training.batches import chunks

_NO_ARC = -1


class Batch(NamedTuple):
    rows: Tensor  # (batch, tokens, 4)
    starts: Tensor  # (batch, tokens): where the gold bunsetsu start
    targets: Tensor  # (batch, tokens): in its first columns, each gold bunsetsu's head × 4 + label

    @property
    def words(self) -> Tensor:
        return self.rows[..., -1] > INNER

    def members(self, starts: Tensor) -> Tensor:
        """(batch, bunsetsu, tokens) for bunsetsu that begin at `starts`."""
        owner = starts.cumsum(1).masked_fill(self.rows[..., 1] <= INNER, 0)  # the outer tokens belong to none
        return (owner[:, None] == torch.arange(1, int(owner.max()) + 1, device=owner.device)[:, None]).float()


def collate(examples: Sequence[Example], device: torch.device) -> Batch:
    sentences = [[OPENING, *(row for token in tokens for row in token.rows), CLOSING] for tokens in examples]
    table = np.full((len(examples), max(map(len, sentences)), 6), (PADDING,) * 4 + (0, _NO_ARC))
    for out, rows, tokens in zip(table, sentences, examples, strict=True):
        out[: len(rows), :4] = rows
        out[out[:, 3] > INNER, 4] = [token.arc is not None for token in tokens]
        targets = [token.arc[0] * len(LABELS) + token.arc[1] for token in tokens if token.arc][:-1]
        out[: len(targets), 5] = targets
    tensor = torch.from_numpy(table).to(device)
    return Batch(tensor[..., :4], tensor[..., 4].bool(), tensor[..., 5])


def tree_loss(network: Network, examples: Sequence[Example]) -> Tensor:
    """The negative log-likelihood of the gold cuts, and of the gold arcs given those cuts, per sentence."""
    batch = collate(examples, network.distance.device)
    reading = network(batch.rows)
    scores = network.arcs(reading, batch.members(batch.starts))
    gold = batch.targets[:, : scores.shape[1]].flatten()
    arcs = functional.cross_entropy(scores.flatten(0, 1), gold, ignore_index=_NO_ARC, reduction="sum")
    starts, words = batch.starts.float(), batch.words.float()
    cuts = functional.binary_cross_entropy_with_logits(reading.starts, starts, words, reduction="sum")
    return (cuts + arcs) / len(examples)


def _gold_arc_scores(network: Network, examples: Sequence[Example]) -> Iterator[tuple[Tensor, Tensor]]:
    """Batch by batch, the scores of the arcs between the gold bunsetsu, and the gold arcs."""
    for some in chunks(sorted(examples, key=size), 64):
        batch = collate(some, network.distance.device)
        scores = network.arcs(network(batch.rows), batch.members(batch.starts))
        yield scores, batch.targets[:, : scores.shape[1]]


def arc_accuracy(network: Network, examples: Sequence[Example]) -> float:
    """The percentage of gold bunsetsu whose best-scored head is right: a quick measure for choosing checkpoints."""
    right = total = 0
    for scores, gold in _gold_arc_scores(network, examples):
        best = scores.unflatten(-1, (-1, len(LABELS))).logsumexp(-1).argmax(-1)
        right += int((best == gold // len(LABELS)).sum())
        total += int((gold != _NO_ARC).sum())
    return 100 * right / max(total, 1)


@torch.no_grad()
def calibrate(network: Network, examples: Sequence[Example]) -> float:
    """Divide the network's arc scores by the temperature that makes these held-out trees likeliest, and return it."""
    temperatures = torch.arange(0.5, 4, 0.05).tolist()
    losses = np.zeros(len(temperatures))
    for scores, gold in _gold_arc_scores(network.eval(), examples):
        scores, gold = scores[gold != _NO_ARC], gold[gold != _NO_ARC]
        losses += [functional.cross_entropy(scores / t, gold, reduction="sum").item() for t in temperatures]
    best: float = temperatures[losses.argmin()]
    for weights in (network.out.weight[1 : 1 + ARC], network.out.bias[1 : 1 + ARC], network.distance):
        weights /= best  # every score is linear in the head's role, or in the distance's bias
    return round(best, 2)

"""Learning from a committee of networks: its probabilities stand in for the trees of unlabelled sentences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from nrlib.parsing.compact.engine import ARC
from nrlib.parsing.compact.lessons import Lesson, size
from nrlib.parsing.compact.losses import NO_ARC, collate, cut_loss, gold_arc_scores
from nrlib.parsing.compact.network import Network
from nrlib.parsing.trees import LABELS
from nrlib.training.devices import autocast, in_batches


class Taught(NamedTuple):
    tokens: Lesson
    chances: np.ndarray  # (dependent, head × label)


def certain(tokens: Lesson) -> Taught:
    """A labelled lesson, with all the probability on its own arcs."""
    arcs = [token.arc for token in tokens if token.arc]
    chances = np.zeros((len(arcs) - 1, len(arcs) * len(LABELS)), np.float16)
    for row, (head, label) in zip(chances, arcs, strict=False):
        row[head * len(LABELS) + label] = 1
    return Taught(tokens, chances)


@torch.no_grad()
def taught(committee: Sequence[Network], lessons: Sequence[Lesson]) -> list[Taught]:
    """Unlabelled lessons, cut and scored by the mean of the committee's logits."""

    def label(some: list[Lesson]) -> list[Taught]:
        batch = collate(some, committee[0].distance.device)
        with autocast("auto", committee[0]):
            readings = [network.eval()(batch.rows) for network in committee]
        starts = (torch.stack([reading.starts for reading in readings]).mean(0) > 0) & batch.words
        starts[:, 1] = True
        scores = [network.arcs(r, batch.members(starts)) for network, r in zip(committee, readings, strict=True)]
        chances = torch.stack(scores).mean(0).softmax(-1).half().cpu().numpy()
        cuts = [row[words].tolist() for row, words in zip(starts, batch.words, strict=True)]
        return list(map(_with_cuts, some, cuts, chances))

    return in_batches(label, lessons, size, batch_size=64)


def _with_cuts(tokens: Lesson, cuts: list[bool], padded: np.ndarray) -> Taught:
    chances = padded[: sum(cuts) - 1, : sum(cuts) * len(LABELS)].copy()
    arcs = iter([*(divmod(int(row.argmax()), len(LABELS)) for row in chances), (-1, 0)])
    return Taught([t._replace(arc=next(arcs) if cut else None) for t, cut in zip(tokens, cuts, strict=True)], chances)


def taught_loss(network: Network, lessons: Sequence[Taught]) -> Tensor:
    """The cross-entropy of the cuts, and of the arcs against their `chances`, per sentence."""
    batch = collate([lesson.tokens for lesson in lessons], network.distance.device)
    reading = network(batch.rows)
    scores = network.arcs(reading, batch.members(batch.starts))
    wanted = torch.zeros_like(scores)
    for table, (_, chances) in zip(wanted, lessons, strict=True):
        table[: chances.shape[0], : chances.shape[1]] = torch.from_numpy(chances)
    return (cut_loss(batch, reading) - (wanted * scores.log_softmax(-1)).sum()) / len(lessons)


@torch.no_grad()
def calibrate(network: Network, lessons: Sequence[Lesson]) -> float:
    """Divide the network's arc scores by the temperature that makes these held-out trees likeliest, and return it."""
    temperatures = torch.arange(0.5, 4, 0.05).tolist()
    losses = np.zeros(len(temperatures))
    for scores, gold in gold_arc_scores(network.eval(), lessons):
        scores, gold = scores[gold != NO_ARC], gold[gold != NO_ARC]
        losses += [functional.cross_entropy(scores / t, gold, reduction="sum").item() for t in temperatures]
    best: float = temperatures[losses.argmin()]
    for weights in (network.out.weight[1 : 1 + ARC], network.out.bias[1 : 1 + ARC], network.distance):
        weights /= best  # every score is linear in the head's role, or in the distance's bias
    return round(best, 2)

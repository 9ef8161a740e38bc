"""Learning from trees, and from a teacher."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from nrlib.parsing.compact.lessons import Lesson
from nrlib.parsing.compact.network import Network, Reading
from nrlib.parsing.compact.vocabulary import CLOSING, INNER, OPENING, PADDING
from nrlib.parsing.trees import LABELS

_NONE = -1
_TEMPERATURE = 2.0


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


def collate(lessons: Sequence[Lesson], device: torch.device) -> Batch:
    sentences = [[OPENING, *(row for token in tokens for row in token.rows), CLOSING] for tokens in lessons]
    table = np.full((len(lessons), max(map(len, sentences)), 6), (PADDING,) * 4 + (0, _NONE))
    for out, rows, tokens in zip(table, sentences, lessons, strict=True):
        out[: len(rows), :4] = rows
        if tokens[0].arc:
            out[out[:, 3] > INNER, 4] = [token.arc is not None for token in tokens]
            targets = [token.arc[0] * len(LABELS) + token.arc[1] for token in tokens if token.arc][:-1]
            out[: len(targets), 5] = targets
    tensor = torch.from_numpy(table).to(device)
    return Batch(tensor[..., :4], tensor[..., 4].bool(), tensor[..., 5])


def tree_loss(network: Network, lessons: Sequence[Lesson]) -> Tensor:
    """The negative log-likelihood of the gold cuts, and of the gold arcs given those cuts, per sentence."""
    batch = collate(lessons, network.distance.device)
    reading = network(batch.rows)
    return _gold(batch, reading, network.arcs(reading, batch.members(batch.starts))) / len(lessons)


def arc_accuracy(network: Network, lessons: Sequence[Lesson]) -> float:
    """The percentage of gold bunsetsu whose best-scored head is right: a quick measure for choosing checkpoints."""
    right = total = 0
    for start in range(0, len(lessons), 128):
        batch = collate(lessons[start : start + 128], network.distance.device)
        scores = network.arcs(network(batch.rows), batch.members(batch.starts))
        gold, best = batch.targets[:, : scores.shape[1]], scores.unflatten(-1, (-1, len(LABELS))).logsumexp(-1)
        right += int((best.argmax(-1) == gold // len(LABELS)).sum())
        total += int((gold != _NONE).sum())
    return 100 * right / max(total, 1)


class Pupil(nn.Module):
    """A network that learns its teachers' mean scores, the first teacher's vectors, and the trees that there are."""

    def __init__(self, network: Network, teachers: Sequence[Network]) -> None:
        super().__init__()
        self.network, self.teachers = network, nn.ModuleList(teachers).requires_grad_(False)
        self.widen = nn.Linear(network.shape["width"], teachers[0].shape["width"])

    def loss(self, lessons: Sequence[Lesson]) -> Tensor:
        batch, teachers = collate(lessons, self.widen.weight.device), [cast(Network, t.eval()) for t in self.teachers]
        with torch.no_grad():
            taught = [teacher(batch.rows) for teacher in teachers]
            cuts = torch.stack([reading.starts for reading in taught]).mean(0)
            starts = torch.where(batch.starts.any(1, keepdim=True), batch.starts, (cuts > 0) & batch.words)
            starts[:, 1] = True
            members = batch.members(starts)
            arcs = torch.stack([t.arcs(r, members) for t, r in zip(teachers, taught, strict=True)]).mean(0)
            wanted = functional.layer_norm(taught[0].vectors.float(), taught[0].vectors.shape[-1:])
        reading = self.network(batch.rows)
        scores, dependents = self.network.arcs(reading, members), members.any(-1)[:, 1:]
        soft_cuts = functional.binary_cross_entropy_with_logits(
            reading.starts / _TEMPERATURE, (cuts / _TEMPERATURE).sigmoid(), batch.words.float(), reduction="sum"
        )
        soft_arcs = -((arcs / _TEMPERATURE).softmax(-1) * (scores / _TEMPERATURE).log_softmax(-1)).sum(-1)[:, :-1]
        apart = (self.widen(reading.vectors).float() - wanted).square().mean(-1) * (batch.rows[..., -1] != PADDING)
        soft = _TEMPERATURE**2 * (soft_cuts + (soft_arcs * dependents).sum())
        return (soft + 2 * apart.sum() + _gold(batch, reading, scores)) / len(lessons)


def _gold(batch: Batch, reading: Reading, scores: Tensor) -> Tensor:
    known = (batch.words & batch.starts.any(1, keepdim=True)).float()
    cuts = functional.binary_cross_entropy_with_logits(reading.starts, batch.starts.float(), known, reduction="sum")
    targets = batch.targets[:, : scores.shape[1]]
    return cuts + functional.cross_entropy(scores.flatten(0, 1), targets.flatten(), ignore_index=_NONE, reduction="sum")

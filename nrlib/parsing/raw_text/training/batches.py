"""Examples as padded tensors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from nrlib.parsing.raw_text.training.examples import Example
from nrlib.parsing.raw_text.vocabulary import INNER, PADDING, sentence_rows
from nrlib.parsing.trees import LABELS

NO_ARC = -1  # the target of a root, and of padding


class Batch(NamedTuple):
    rows: Tensor  # (batch, tokens, 4): the network's input
    starts: Tensor  # (batch, tokens): whether a gold bunsetsu starts at this token
    arcs: Tensor  # (batch, bunsetsu): each gold bunsetsu's head × len(LABELS) + label

    @property
    def word_starts(self) -> Tensor:
        """(batch, tokens): whether this token is a word's first subword. Only there can a bunsetsu start."""
        return self.rows[..., -1] > INNER

    @property
    def members(self) -> Tensor:
        """(batch, bunsetsu, tokens): 1 where the gold bunsetsu holds the token, and otherwise 0."""
        in_a_word = self.rows[..., 1] > INNER  # padding and the opening and closing tokens have no part of speech
        bunsetsu_of_token = self.starts.cumsum(dim=1) - 1
        bunsetsu = torch.arange(self.arcs.shape[1], device=self.rows.device)
        holds = bunsetsu[:, None] == bunsetsu_of_token[:, None]
        return (holds & in_a_word[:, None]).float()


def padded_rows(examples: Sequence[Example]) -> Tensor:
    """The network's input, (batch, tokens, 4), padded to the longest example."""
    inputs = [sentence_rows(token.rows for token in example) for example in examples]
    rows = np.full((len(examples), max(map(len, inputs)), 4), PADDING)
    for index, own in enumerate(inputs):
        rows[index, : len(own)] = own
    return torch.from_numpy(rows)


def collate(examples: Sequence[Example], device: torch.device) -> Batch:
    """Pad examples that have arcs to the longest of them."""
    rows = padded_rows(examples).numpy()
    gold_arcs = [[token.arc for token in example if token.arc] for example in examples]
    starts = np.zeros(rows.shape[:2], bool)
    arcs = np.full((len(examples), max(map(len, gold_arcs))), NO_ARC)
    for index, example in enumerate(examples):
        word_starts = rows[index, :, -1] > INNER
        starts[index, word_starts] = [token.arc is not None for token in example]
        targets = [head * len(LABELS) + label for head, label in gold_arcs[index][:-1]]
        arcs[index, : len(targets)] = targets
    return Batch(*(torch.from_numpy(array).to(device) for array in (rows, starts, arcs)))


def arc_chances(examples: Sequence[Example], batch: Batch) -> Tensor:
    """(batch, dependent, head × label): a teacher's chances where an arc has them, and otherwise 1 at the gold arc."""
    size = batch.arcs.shape[1]
    chances = np.zeros((len(examples), size, size * len(LABELS)), np.float32)
    for index, (example, gold) in enumerate(zip(examples, batch.arcs.tolist(), strict=True)):
        dependents = [token for token in example if token.arc][:-1]
        for dependent, token in enumerate(dependents):
            for choice, chance in token.choices or [(gold[dependent], 1.0)]:
                chances[index, dependent, choice] = chance
    return torch.from_numpy(chances).to(batch.arcs.device)

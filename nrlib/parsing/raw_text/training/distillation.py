"""A large network's parses of unlabelled text, as examples for a small one.

The teacher's cuts are taken as they are. Of each arc, the student learns the teacher's few likeliest choices with their
chances, so it also learns where the teacher is in doubt (Hinton et al., 2015).
"""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor

from nrlib.parsing.raw_text.training.batches import NO_ARC, Batch, padded_rows
from nrlib.parsing.raw_text.training.examples import Example, count_subwords
from nrlib.parsing.raw_text.training.network import Network
from nrlib.parsing.raw_text.vocabulary import INNER
from nrlib.parsing.trees import LABELS, ROOT
from nrlib.training.devices import autocast
from nrlib.training.inference import evaluating, in_batches

_CHOICES = 3
_BATCH_SIZE = 64


def teacher_choices(teacher: Network, examples: Sequence[Example]) -> dict[str, np.ndarray]:
    """What the teacher makes of each word of some examples, in arrays that can be stored.

    Returns:
        `starts`, (words,): whether a bunsetsu starts at the word.
        `classes`, (bunsetsu, 3): the likeliest values of head × len(LABELS) + label, likeliest first.
        `chances`, (bunsetsu, 3): their probabilities, which sum to 1. A root's are 0.
    """
    with evaluating(teacher), autocast("auto", teacher):
        by_example = in_batches(partial(_choices, teacher), examples, count_subwords, _BATCH_SIZE)
    columns = (torch.cat(column).cpu().numpy() for column in zip(*by_example, strict=True))
    return dict(zip(("starts", "classes", "chances"), columns, strict=True))


def with_choices(examples: Sequence[Example], choices: Mapping[str, np.ndarray]) -> list[Example]:
    """The same examples that `teacher_choices` was given, with its cuts and arcs."""
    starts = iter(choices["starts"].tolist())
    arcs = zip(choices["classes"].tolist(), choices["chances"].tolist(), strict=True)
    taught = []
    for example in examples:
        tokens = []
        for token in example:
            if not next(starts):
                tokens.append(token._replace(arc=None))
                continue
            classes, chances = next(arcs)
            best = divmod(classes[0], len(LABELS)) if chances[0] else (ROOT, 0)
            tokens.append(token._replace(arc=best, choices=tuple(zip(classes, chances, strict=True))))
        taught.append(tokens)
    return taught


def _choices(teacher: Network, examples: Sequence[Example]) -> list[tuple[Tensor, Tensor, Tensor]]:
    rows = padded_rows(examples).to(teacher.device)
    start_logits, roles = teacher(rows)
    word_starts = rows[..., -1] > INNER
    starts = word_starts & (start_logits > 0)
    starts[:, 1] = True  # the first word, after the opening token
    sizes = starts.sum(dim=1).tolist()
    no_arcs = torch.full((len(examples), max(sizes)), NO_ARC)

    scores = teacher.arc_scores(roles, Batch(rows, starts, no_arcs).members)  # (batch, dependent, head × label)
    best_scores, classes = scores.topk(_CHOICES)
    chances = best_scores.float().softmax(dim=-1)
    found = []
    for index, size in enumerate(sizes):
        chances[index, size - 1] = 0  # the root
        found.append((starts[index, word_starts[index]], classes[index, :size], chances[index, :size]))
    return found

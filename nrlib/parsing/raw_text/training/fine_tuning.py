"""Teaching a finished parser a user's corrections."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nrlib.errors import NrlibError
from nrlib.parsing.corpora.loaders import load_treebank
from nrlib.parsing.raw_text.training.conventions import kyoto_cuts
from nrlib.parsing.raw_text.training.examples import Example, make_example
from nrlib.parsing.raw_text.training.losses import tree_loss
from nrlib.parsing.raw_text.training.network import Network
from nrlib.parsing.raw_text.vocabulary import Vocabulary
from nrlib.parsing.trees import Sentence
from nrlib.training import Schedule, train

_NEW, _OLD = 4, 12  # sentences in a batch; without the old ones it would forget


def fine_tune(
    shape: Mapping[str, Any],
    arrays: Mapping[str, np.ndarray],
    vocabulary: Vocabulary,
    trees: Sequence[Sentence],
    steps: int,
    seed: int,
) -> Network:
    """Only the weights that are stored as floats train: rounding would undo small changes to the others."""
    schedule = Schedule(steps=steps, batch_size=_NEW, learning_rate=5e-4, validations=1, seed=seed)
    new, rng = [_checked(tree, vocabulary) for tree in trees], random.Random(seed)
    if not new:
        raise NrlibError("there are no trees to learn from")
    known = [tree for part in ("exam", "prose", "web", "scope") for tree in load_treebank(part)]
    sample = rng.sample(known, min(len(known), steps * _OLD))
    old = [tokens for tree in sample if (tokens := make_example(kyoto_cuts(tree), vocabulary))]
    network = Network.from_arrays(shape, arrays)
    for name, parameter in network.named_parameters():
        parameter.requires_grad_(not network.is_quantised(name))
    train(
        network,
        new,
        schedule,
        loss=lambda network, batch: tree_loss(network, [*batch, *rng.choices(old, k=_OLD)]),
        validate=lambda _: 0.0,  # the last step is kept
        label="fine-tuning",
    )
    return network


def _checked(tree: Sentence, vocabulary: Vocabulary) -> Example:
    if not tree.is_tree or tree.has_crossing:
        raise NrlibError(f"cannot learn {tree.text[:30]!r}: its arcs must point right and not cross")
    if not (tokens := make_example(tree, vocabulary)):
        raise NrlibError(f"cannot learn {tree.text[:30]!r}: it is too long, or a bunsetsu starts inside a word")
    return tokens

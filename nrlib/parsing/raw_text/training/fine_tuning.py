"""Teaching a finished parser a user's corrections."""

import random
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from torch import Tensor

from nrlib.errors import NrlibError
from nrlib.parsing.corpora.loaders import load_treebank
from nrlib.parsing.raw_text.features import tag_words
from nrlib.parsing.raw_text.training.conventions import kyoto_cuts
from nrlib.parsing.raw_text.training.examples import Example, make_example
from nrlib.parsing.raw_text.training.excerpts import excerpt_examples
from nrlib.parsing.raw_text.training.losses import tree_loss
from nrlib.parsing.raw_text.training.network import Network
from nrlib.parsing.raw_text.vocabulary import Vocabulary
from nrlib.parsing.trees import Sentence
from nrlib.training import Schedule, train

_NEW_PER_BATCH = 4
_OLD_PER_BATCH = 12  # without these it would forget
_OLD_TREEBANKS = ("exam", "problems", "prose", "web", "scope")  # the bundled ones that the shipped parser learned
_LEARNING_RATE = 5e-4


def fine_tune(
    shape: Mapping[str, Any],
    arrays: Mapping[str, np.ndarray],
    vocabulary: Vocabulary,
    trees: Sequence[Sentence],
    steps: int,
    seed: int,
) -> Network:
    """Train a stored network on new trees, with old ones replayed in every batch.

    Only the weights that are stored as floats train: rounding would undo small changes to the others.

    Args:
        shape, arrays, vocabulary: The network, as a `TextParser` stores it.
        trees: The new trees. An invalid one is an error. One that the parser could never give is named in a warning.
        steps: How many batches to train on.
        seed: For the choice and order of the trees, and for dropout.

    Returns:
        A new network, as it is after the last step.
    """
    schedule = Schedule(steps=steps, batch_size=_NEW_PER_BATCH, learning_rate=_LEARNING_RATE, validations=1, seed=seed)
    rng = random.Random(seed)
    new = _new_examples(trees, vocabulary)
    old = _old_examples(steps * _OLD_PER_BATCH, vocabulary, rng)
    network = Network.from_arrays(shape, arrays)
    for name, parameter in network.named_parameters():
        parameter.requires_grad_(not network.is_quantised(name))

    def loss(network: Network, batch: Sequence[Example]) -> Tensor:
        """The mean over new and old trees. They are read apart, so that a long new one does not pad all the old."""
        replayed = rng.choices(old, k=_OLD_PER_BATCH)
        total = len(batch) * tree_loss(network, batch) + len(replayed) * tree_loss(network, replayed)
        return total / (len(batch) + len(replayed))

    train(network, new, schedule, loss=loss, validate=lambda _: 0.0, label="fine-tuning")  # the last step is kept
    return network


def _new_examples(trees: Sequence[Sentence], vocabulary: Vocabulary) -> list[Example]:
    examples: list[Example] = []
    obstacles = []
    for tree in trees:
        cannot_learn = f"cannot learn {tree.text[:30]!r}"
        if not tree.is_tree or tree.has_crossing:
            raise NrlibError(f"{cannot_learn}: its arcs must point right and not cross")
        if bunsetsu := _first_starting_inside_a_word(tree):
            obstacles.append(f"{cannot_learn}: the bunsetsu {bunsetsu[:30]!r} starts inside a word")
        elif excerpts := list(excerpt_examples(tree, vocabulary)):
            examples += excerpts
        else:
            obstacles.append(f"{cannot_learn}: it has no words, or too many in one bunsetsu")
    if not examples:
        raise NrlibError(obstacles[0] if obstacles else "there are no trees to learn from")
    for obstacle in obstacles:
        warnings.warn(obstacle, stacklevel=4)  # at the caller of `TextParser.fine_tuned`
    return examples


def _first_starting_inside_a_word(tree: Sentence) -> str | None:
    word_starts = {word.start for word in tag_words(tree.text)}
    end = len(tree.bunsetsu[0].text)
    for bunsetsu in tree.bunsetsu[1:]:
        end += len(bunsetsu.text)
        if end - len(bunsetsu.text.lstrip()) not in word_starts:
            return bunsetsu.text
    return None


def _old_examples(count: int, vocabulary: Vocabulary, rng: random.Random) -> list[Example]:
    known = [tree for name in _OLD_TREEBANKS for tree in load_treebank(name)]
    sample = rng.sample(known, min(len(known), count))
    examples = (make_example(kyoto_cuts(tree), vocabulary) for tree in sample)
    return [example for example in examples if example]

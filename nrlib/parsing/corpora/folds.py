"""Five-fold cross-validation that keeps related sentences together."""

import random
from collections.abc import Sequence

from nrlib.errors import NrlibError
from nrlib.parsing.trees import Sentence

FOLDS = 5
_TENTHS = 2 * FOLDS  # a fold tests on two, and validates on the next


def cross_validation(trees: Sequence[Sentence], fold: int) -> tuple[list[Sentence], list[Sentence], list[Sentence]]:
    """One of five splits, whose tests together cover every sentence once.

    Sentences whose ids agree up to the last hyphen stay together: in our treebank that is an authoring batch,
    and in the Kyoto corpora a document. A sentence with no such id stays with its own copies.

    Args:
        trees: A treebank with ten or more such groups.
        fold: From 0 to 4.

    Returns:
        The training (seven tenths of the groups), validation (one) and test (two) sentences, in their first order.
    """
    if fold not in range(FOLDS):
        raise NrlibError(f"fold must be from 0 to {FOLDS - 1}, not {fold}")
    groups = sorted({_group(tree) for tree in trees})
    if len(groups) < _TENTHS:
        raise NrlibError(f"cross-validation needs {_TENTHS} or more groups of sentences; the ids give {len(groups)}")
    random.Random(0).shuffle(groups)
    tenth_of = {group: index % _TENTHS for index, group in enumerate(groups)}
    test_tenths = (2 * fold, 2 * fold + 1)
    validation_tenth = (2 * fold + 2) % _TENTHS

    training, validation, test = [], [], []
    for tree in trees:
        tenth = tenth_of[_group(tree)]
        if tenth in test_tenths:
            test.append(tree)
        elif tenth == validation_tenth:
            validation.append(tree)
        else:
            training.append(tree)
    return training, validation, test


def _group(tree: Sentence) -> str:
    prefix, _, _ = tree.id.rpartition("-")
    return prefix or tree.text

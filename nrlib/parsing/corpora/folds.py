"""Five-fold cross-validation that keeps related sentences together."""

import random
import re
from collections.abc import Sequence

from nrlib.errors import NrlibError
from nrlib.parsing.trees import Sentence

FOLDS = 5
_TENTHS = 2 * FOLDS  # a fold tests on two, and validates on the next
# As in 950101003-001, w201106-0000060050-1-01 or wiki00010002-00-01: a long number ends the document's name.
_KYOTO_ID = re.compile(r"(.*?\d{8,})(?:-\d+)+")


def cross_validation(trees: Sequence[Sentence], fold: int) -> tuple[list[Sentence], list[Sentence], list[Sentence]]:
    """One of five splits, whose tests together cover every sentence once.

    Sentences whose ids agree up to the last hyphen stay together: an authoring batch of our written treebanks,
    or a university's year of entrance exams. So does a document of the Kyoto corpora, whatever follows its name.
    A sentence with no such id stays with its own copies.

    Args:
        trees: A treebank with ten or more such groups.
        fold: From 0 to 4.

    Returns:
        The training (seven tenths of the groups), validation (one) and test (two) sentences, in their first order.
    """
    if fold not in range(FOLDS):
        raise NrlibError(f"fold must be from 0 to {FOLDS - 1}, not {fold}")
    groups = sorted({group_of(tree) for tree in trees})
    if len(groups) < _TENTHS:
        raise NrlibError(f"cross-validation needs {_TENTHS} or more groups of sentences; the ids give {len(groups)}")
    random.Random(0).shuffle(groups)
    tenth_of = {group: index % _TENTHS for index, group in enumerate(groups)}
    test_tenths = (2 * fold, 2 * fold + 1)
    validation_tenth = (2 * fold + 2) % _TENTHS

    training, validation, test = [], [], []
    for tree in trees:
        tenth = tenth_of[group_of(tree)]
        if tenth in test_tenths:
            test.append(tree)
        elif tenth == validation_tenth:
            validation.append(tree)
        else:
            training.append(tree)
    return training, validation, test


def group_of(tree: Sentence) -> str:
    """The name that a sentence shares with those that must stay on its side of a split."""
    if kyoto := _KYOTO_ID.fullmatch(tree.id):
        return kyoto[1]
    prefix, _, _ = tree.id.rpartition("-")
    return prefix or tree.text

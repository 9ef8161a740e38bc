"""Five-fold cross-validation that keeps related sentences together."""

import random
from collections.abc import Sequence

from nrlib.errors import NrlibError
from nrlib.parsing.trees import Sentence

FOLDS = 5


def cross_validation(trees: Sequence[Sentence], fold: int) -> tuple[list[Sentence], list[Sentence], list[Sentence]]:
    """Training, validation (a tenth) and test (a fifth) sentences. The five folds' tests cover every sentence once.

    Sentences whose ids agree up to the last hyphen stay together: in our treebank that is an authoring batch,
    and in the Kyoto corpora a document.
    """
    if fold not in range(FOLDS):
        raise NrlibError(f"fold must be from 0 to {FOLDS - 1}, not {fold}")
    keys = [tree.id.rpartition("-")[0] or tree.text for tree in trees]
    groups = sorted(set(keys))
    if len(groups) < 2 * FOLDS:
        raise NrlibError(
            f"cross-validation needs {2 * FOLDS} or more groups of sentences, and the ids give {len(groups)}"
        )
    random.Random(0).shuffle(groups)
    tenths = {group: index % (2 * FOLDS) for index, group in enumerate(groups)}
    parts: tuple[list[Sentence], list[Sentence], list[Sentence]] = ([], [], [])
    for key, tree in zip(keys, trees, strict=True):
        place = (tenths[key] - 2 * fold) % (2 * FOLDS)
        parts[2 if place < 2 else 1 if place == 2 else 0].append(tree)
    return parts

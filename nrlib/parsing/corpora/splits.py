"""A general treebank's training, validation and test sentences."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from nrlib.errors import NrlibError
from nrlib.parsing.corpora.folds import group_of
from nrlib.parsing.corpora.loaders import CORPORA, load_corpus, load_wac
from nrlib.parsing.trees import Sentence
from nrlib.storage.files import read_text, user_path

_TENTH = 0.1
_MAX_ID_FILE_MB = 100


class Splits(NamedTuple):
    """Three lists of trees with no document in common, and how many invalid trees were `skipped`."""

    training: list[Sentence]
    validation: list[Sentence]
    test: list[Sentence]
    skipped: int


def load_splits(name: Path | str, *, encoding: str = "utf-8", validation_share: float = 0.0) -> Splits:
    """A corpus, split as its makers split it if they did.

    WAC has an official split, and so has a folder with lists of documents in `id/`, as the Kyoto corpora do.
    Any other corpus is cut 80% / 10% / 10% in the order of its files, between documents.

    Args:
        name, encoding: As for `load_corpus`.
        validation_share: Above 0, that share of the sentences validates, in whole documents drawn from the training
            and validation splits together. A corpus with no official split then has no test, as in the paper.
    """
    if not 0 <= validation_share < 1:
        raise NrlibError(f"validation_share must be 0 or more and below 1, not {validation_share}")
    splits = _official_splits(name, encoding)
    is_official = bool(splits.validation or splits.test)
    if validation_share or (is_official and not splits.validation):
        trees = [*splits.training, *splits.validation]
        training, validation = _hold_out(trees, validation_share or _TENTH, shuffled=True)
        splits = splits._replace(training=training, validation=validation)
    elif not is_official:
        rest, test = _hold_out(splits.training, _TENTH)
        training, validation = _hold_out(rest, _TENTH / (1 - _TENTH))
        splits = Splits(training, validation, test, splits.skipped)
    if not (splits.training and splits.validation):
        raise NrlibError(f"{name} has too few documents to train on some and validate on others")
    return splits


def _official_splits(name: Path | str, encoding: str) -> Splits:
    """All of a corpus with none is training data."""
    if name == "wac":
        training, validation, test = map(load_wac, ("train", "validation", "test"))
        return Splits(training, validation, test, training.skipped + validation.skipped + test.skipped)

    trees = load_corpus(name, encoding)
    splits = Splits([], [], [], trees.skipped)
    lists = user_path(name) / "id"
    if name in CORPORA or not lists.is_dir():
        return splits._replace(training=trees)

    # Some releases keep their lists in folders below id/, for parts of the corpus. The rest then trains too.
    covers_all = (lists / "train.id").is_file()
    pattern = "{}.id" if covers_all else "**/{}.id"
    training_ids, validation_ids, test_ids = (_ids(lists, pattern.format(split)) for split in ("train", "dev", "test"))
    for tree in trees:
        names = {tree.id, group_of(tree)}
        if names & test_ids:
            splits.test.append(tree)
        elif names & validation_ids:
            splits.validation.append(tree)
        elif names & training_ids or not covers_all:
            splits.training.append(tree)
    if covers_all and not splits.training:
        raise NrlibError(f"{lists / 'train.id'} names no document or sentence of the corpus")
    return splits


def _ids(folder: Path, pattern: str) -> set[str]:
    return {name for file in folder.glob(pattern) for name in read_text(file, _MAX_ID_FILE_MB).split()}


def _hold_out(trees: Sequence[Sentence], share: float, shuffled: bool = False) -> tuple[list[Sentence], list[Sentence]]:
    """The trees to keep, and those of the last documents, which together have about that share of them."""
    documents: dict[str, list[Sentence]] = {}
    for tree in trees:
        documents.setdefault(group_of(tree), []).append(tree)
    groups = list(documents.values())
    if len(groups) < 1 / share:  # too few for such a share, so each sentence counts alone
        groups = [[tree] for tree in trees]
    if shuffled:
        random.Random(0).shuffle(groups)
    held_out: list[Sentence] = []
    while groups and len(held_out) < round(share * len(trees)):
        held_out += groups.pop()
    return [tree for group in groups for tree in group], held_out

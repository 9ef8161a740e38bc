"""Unlabelled math text: a user's documents, or the open ones that stand in for the paper's exam problems."""

import csv
import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from nrlib.parsing.corpora.loaders import load_treebank
from nrlib.parsing.documents.markups import SUFFIXES, markup_of
from nrlib.parsing.documents.sources import DocumentError, read_file, read_sentences
from nrlib.parsing.morphemes import PARTICLE, analyse
from nrlib.storage.downloads import PinnedFile, github_files
from nrlib.storage.files import DATA, files_under, open_text, read_text


def load_math_text(source: Path | str = "documents") -> list[str]:
    """Distinct Japanese sentences with their formulas, read as `nrlib parse` reads them.

    Args:
        source: `documents` are those of `data/math_documents.tsv`, downloaded once. `treebank` is the text of our own,
            which needs no download. Anything else is a file of a kind that `nrlib parse` reads, or a folder of them.

    Returns:
        The sentences in the order of their files. A part of a file that cannot be read is named in a warning.
    """
    if source == "treebank":
        return [tree.text for tree in load_treebank()]
    if source == "documents":
        return prose(pinned_sentences(listed_documents(DATA / "math_documents.tsv")))
    return prose(_own_sentences(files_under(source, SUFFIXES)))


def listed_documents(table: Path) -> list[Path]:
    """The files that a table lists by repository, commit, path and sha256, downloaded unless they are cached."""
    rows = csv.DictReader(io.StringIO(read_text(table, limit_mb=1)), delimiter="\t")
    return github_files([PinnedFile(*(row[field] for field in PinnedFile._fields)) for row in rows])


def pinned_sentences(files: Iterable[Path]) -> Iterator[str]:
    """Each file is read without those that it includes, so that what else the cache holds changes nothing."""
    for path in files:
        with open_text(path, "utf-8") as file, suppress(DocumentError):
            for text, _ in read_sentences(file, str(path), markup_of(path)):
                yield text


def prose(sentences: Iterable[str]) -> list[str]:
    """The distinct sentences that have a particle. The others are labels, bare formulas or another language."""
    return [text for text in dict.fromkeys(sentences) if any(word.pos == PARTICLE for word in analyse(text))]


def _own_sentences(files: list[Path]) -> Iterator[str]:
    for path in files:
        try:
            for text, _ in read_file(path):
                yield text
        except DocumentError as error:
            warnings.warn(str(error), stacklevel=2)

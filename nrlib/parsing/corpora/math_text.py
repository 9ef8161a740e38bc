"""Unlabelled math text: a user's documents, or the open ones that stand in for the paper's exam problems."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from nrlib.errors import unknown
from nrlib.parsing.corpora import document_lists as lists
from nrlib.parsing.corpora.entrance import exam_documents, is_kept_out
from nrlib.parsing.corpora.loaders import load_treebank
from nrlib.parsing.documents.markups import SUFFIXES, markup_of
from nrlib.parsing.documents.sources import DocumentError, read_file, read_sentences
from nrlib.parsing.morphemes import PARTICLE, analyse
from nrlib.storage.files import files_under, open_text

GENRES = ("entrance-problems", "entrance-solutions", "open-textbooks")


def load_math_text(source: Path | str = "documents") -> list[str]:
    """Distinct Japanese sentences with their formulas, read as `nrlib parse` reads them.

    Args:
        source: `documents` are those of `data/math_documents.tsv`, downloaded once. `treebank` is the text of our own,
            which needs no download. `entrance-problems`, `entrance-solutions` and `open-textbooks` (both lists of open
            documents) are downloaded too, may be joined by `+`, and leave out the years of `is_kept_out`.
            Anything else is a file of a kind that `nrlib parse` reads, or a folder of them.

    Returns:
        The sentences in the order of their files. A part of a file that cannot be read is named in a warning.
    """
    if source == "treebank":
        return [tree.text for tree in load_treebank()]
    if source == "documents":
        return prose(pinned_sentences(listed_documents(lists.MATH_DOCUMENTS)))
    if isinstance(source, str) and any(part in GENRES for part in source.split("+")):
        return _genre_sentences(source.split("+"))
    return prose(_own_sentences(files_under(source, SUFFIXES)))


def listed_documents(table: Path) -> list[Path]:
    """The files that a table lists by repository, commit, path and sha256, downloaded unless they are cached."""
    return lists.download(lists.read_document_list(table))


def pinned_sentences(files: Iterable[Path]) -> Iterator[str]:
    """Each file is read without those that it includes, so that what else the cache holds changes nothing."""
    for path in files:
        with open_text(path, "utf-8") as file, suppress(DocumentError):
            for text, _ in read_sentences(file, str(path), markup_of(path)):
                yield text


def prose(sentences: Iterable[str]) -> list[str]:
    """The distinct sentences that have a particle. The others are labels, bare formulas or another language."""
    return [text for text in dict.fromkeys(sentences) if any(word.pos == PARTICLE for word in analyse(text))]


def _genre_sentences(genres: list[str]) -> list[str]:
    documents = [document for genre in genres for document in _genre_documents(genre)]
    sentences = prose(pinned_sentences(lists.download(documents)))
    # Other years repeat some sentences of the kept-out ones, and textbooks quote some.
    kept_out = {letters(tree.text) for tree in load_treebank("entrance") if is_kept_out(tree)}
    return [text for text in sentences if letters(text) not in kept_out]


def _genre_documents(genre: str) -> list[lists.Document]:
    match genre:
        case "entrance-problems":
            return exam_documents("problem")
        case "entrance-solutions":
            return exam_documents("solution")
        case "open-textbooks":
            return lists.read_document_list(lists.MATH_DOCUMENTS) + lists.read_document_list(lists.MORE_MATH_DOCUMENTS)
    raise unknown("genre", genre, GENRES)


def letters(text: str) -> str:
    """What two copies of a sentence share, whatever their spaces and punctuation."""
    return "".join(filter(str.isalnum, text))


def _own_sentences(files: list[Path]) -> Iterator[str]:
    for path in files:
        try:
            for text, _ in read_file(path):
                yield text
        except DocumentError as error:
            warnings.warn(str(error), stacklevel=2)

"""The lists of documents in `data/`: one row a file on GitHub, pinned by its commit and its hash."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

from nrlib.storage.downloads import PinnedFile, github_files
from nrlib.storage.files import DATA, read_text

MATH_DOCUMENTS = DATA / "math_documents.tsv"
MORE_MATH_DOCUMENTS = DATA / "more_math_documents.tsv"
EXAM_DOCUMENTS = DATA / "exam_documents.tsv"

Document = dict[str, str]  # `repository`, `commit`, `path`, `sha256`, and whatever else its list has
_MAX_LIST_MB = 10


def read_document_list(table: Path) -> list[Document]:
    """The rows of a list."""
    return list(csv.DictReader(io.StringIO(read_text(table, _MAX_LIST_MB)), delimiter="\t"))


def download(documents: Iterable[Document]) -> list[Path]:
    """Each document's file in the cache, which is filled with those that it lacks."""
    return github_files([PinnedFile(*(document[field] for field in PinnedFile._fields)) for document in documents])

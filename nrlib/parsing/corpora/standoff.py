"""Stand-off trees: offsets, cuts and arcs for text that we may not hold, as docs/treebank.md describes.

The offsets point into a pinned file's own characters. No document reader is involved, so none can move a tree.
"""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from nrlib.errors import NrlibError
from nrlib.parsing.corpora.document_lists import Document, download, read_document_list
from nrlib.parsing.trees import LABELS, Bunsetsu, Sentence, Treebank
from nrlib.storage.files import files_under, read_text

FORMAT_VERSION = 1  # a line with no "format_version" is version 1
_MAX_FILE_MB = 100


class _Row(NamedTuple):
    where: str  # its file and line, for errors
    record: dict[str, Any]


def read_standoff(path: Path | str, *document_lists: Path) -> Treebank:
    """Put stand-off trees together with their text, which is downloaded once.

    Args:
        path: A `.jsonl` file of stand-off trees, or a folder of them.
        document_lists: The tables that pin the documents which they name. A document may be in several.
    """
    rows = [row for file in files_under(path, [".jsonl"]) for row in _rows(file)]
    listed: dict[str, list[Document]] = {}
    for table in document_lists:
        for document in read_document_list(table):
            listed.setdefault(document["path"], []).append(document)
    list_name = " + ".join(table.name for table in document_lists)
    files = download(_document(row, listed, list_name) for row in rows)
    sources = {file: file.read_bytes().decode("utf-8") for file in set(files)}  # line ends stay as they are
    return Treebank(_sentence(row, sources[file]) for row, file in zip(rows, files, strict=True))


def _rows(file: Path) -> Iterator[_Row]:
    for number, line in enumerate(read_text(file, _MAX_FILE_MB).split("\n"), 1):
        if not line.strip():
            continue
        where = f"{file}, line {number}"
        try:
            record = json.loads(line)
        except json.JSONDecodeError as error:
            raise NrlibError(f"{where}: not JSON ({error.msg}, column {error.colno})") from None
        match record:
            case {"format_version": version} if version != FORMAT_VERSION:
                raise NrlibError(f"{where}: format version {version} needs a newer nrlib")
            case {"id": str(), "document": str(), "spans": list(), "cuts": list(), "heads": list(), "labels": str()}:
                yield _Row(where, record)
            case _:
                raise NrlibError(f"{where}: a stand-off tree needs id, document, spans, cuts, heads and labels")


def _document(row: _Row, listed: dict[str, list[Document]], list_name: str) -> Document:
    path = row.record["document"]
    found = listed.get(path, [])
    if "repository" in row.record:
        found = [document for document in found if document["repository"] == row.record["repository"]]
    if not found:
        raise NrlibError(f"{row.where}: {list_name} does not list {path}")
    if len({document["sha256"] for document in found}) > 1:
        advice = "with different contents" if "repository" in row.record else 'so give its "repository"'
        raise NrlibError(f"{row.where}: {list_name} lists {path} more than once, {advice}")
    return found[0]


def _sentence(row: _Row, source: str) -> Sentence:
    spans, cuts, heads, labels = (row.record[key] for key in ("spans", "cuts", "heads", "labels"))
    for span in spans:
        if not (isinstance(span, list) and len(span) == 2 and _ascend([-1, *span, len(source) + 1])):
            raise NrlibError(f"{row.where}: the span {span} does not lie within the document")
    text = re.sub(r"\s+", " ", "".join(source[start:end] for start, end in spans))
    boundaries = [0, *cuts, len(text)]
    if not _ascend(boundaries):
        raise NrlibError(f"{row.where}: the cuts do not ascend within the sentence's {len(text)} characters")
    chunks = [text[start:end] for start, end in pairwise(boundaries)]
    has_every_arc = len(chunks) == len(heads) == len(labels)
    if not (has_every_arc and set(labels) <= set(LABELS) and all(isinstance(head, int) for head in heads)):
        raise NrlibError(f"{row.where}: each of the {len(chunks)} bunsetsu needs a head, and D, P, A or I as its label")
    return Sentence(tuple(map(Bunsetsu, chunks, heads, labels)), row.record["id"])


def _ascend(offsets: Sequence[Any]) -> bool:
    return all(isinstance(offset, int) for offset in offsets) and all(a < b for a, b in pairwise(offsets))

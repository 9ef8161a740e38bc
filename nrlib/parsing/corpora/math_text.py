"""Unlabelled math text: a user's documents, or the open ones that stand in for the paper's exam problems."""

import csv
import io
from pathlib import Path

from nrlib.parsing.corpora.loaders import load_treebank
from nrlib.parsing.documents.sources import MAX_CHARACTERS, SUFFIXES, markup_of, read_sentences
from nrlib.parsing.morphemes import PARTICLE, analyse
from nrlib.storage.downloads import github_file
from nrlib.storage.files import DATA, files_under, read_text

_MAX_MB = 4 * MAX_CHARACTERS // 1_000_000  # a character takes up to four bytes


def load_math_text(source: Path | str = "documents") -> list[str]:
    """Distinct Japanese sentences with their formulas.

    `documents` are those of `data/math_documents.tsv`, downloaded once. `treebank` is the text of our own, which
    needs no download. Anything else is a LaTeX, Markdown, HTML, CSV or text file, or a folder of them.
    """
    if source == "treebank":
        return [tree.text for tree in load_treebank()]
    if source != "documents":
        return _sentences(files_under(source, SUFFIXES))
    rows = csv.DictReader(io.StringIO(read_text(DATA / "math_documents.tsv", 1)), delimiter="\t")
    return _sentences([github_file(row["repository"], row["commit"], row["path"], row["sha256"]) for row in rows])


def _sentences(files: list[Path]) -> list[str]:
    found: dict[str, None] = {}
    for file in files:
        source = io.StringIO(read_text(file, _MAX_MB))
        found |= {text: None for text, _ in read_sentences(source, str(file), markup_of(file), asides=False)}
    # Without a particle it is a label, a bare formula or another language.
    return [text for text in found if any(word.pos == PARTICLE for word in analyse(text))]

"""Unlabelled math text: a user's documents, or the open ones that stand in for the paper's exam problems."""

import csv
import io
import re
from pathlib import Path

from nrlib.downloads import github_file
from nrlib.errors import NrlibError
from nrlib.files import DATA, files_under, read_text
from nrlib.parsing.corpora import load_treebank
from nrlib.parsing.latex import latex_paragraphs
from nrlib.parsing.markdown import markdown_paragraphs
from nrlib.parsing.morphemes import PARTICLE, analyse
from nrlib.parsing.sentences import split_sentences

MAX_DOCUMENT_MB = 50


def load_math_text(source: Path | str = "documents") -> list[str]:
    """Distinct Japanese sentences with their formulas.

    `documents` are those of `data/math_documents.tsv`, downloaded once. `treebank` is the text of our own, which
    needs no download. Anything else is a `.tex`, `.md`, `.csv` or `.txt` file, or a folder of them.
    """
    if source == "treebank":
        return [tree.text for tree in load_treebank()]
    if source != "documents":
        return _sentences(files_under(source, _READERS))
    rows = csv.DictReader(io.StringIO(read_text(DATA / "math_documents.tsv", 1)), delimiter="\t")
    return _sentences([github_file(row["repository"], row["commit"], row["path"], row["sha256"]) for row in rows])


def _sentences(files: list[Path]) -> list[str]:
    found: dict[str, None] = {}
    for file in files:
        try:
            found |= dict.fromkeys(_READERS[file.suffix.lower()](read_text(file, MAX_DOCUMENT_MB)))
        except csv.Error as error:
            raise NrlibError(f"cannot read {file} as comma-separated values: {error}") from None
        except RecursionError:
            raise NrlibError(f"cannot read {file}: its braces or environments are nested too deeply") from None
    # Without a particle it is a label, a bare formula or another language.
    return [text for text in found if any(word.pos == PARTICLE for word in analyse(text))]


def _plain(source: str) -> list[str]:
    return split_sentences(re.split(r"\n\s*\n", source))


def _cells(source: str) -> list[str]:
    rows = csv.reader(io.StringIO(source), strict=True)
    return [sentence for row in rows for cell in row for sentence in _plain(cell)]


_READERS = {
    ".tex": lambda source: split_sentences(latex_paragraphs(source)),
    ".md": lambda source: split_sentences(markdown_paragraphs(source)),
    ".csv": _cells,
    ".txt": _plain,
}

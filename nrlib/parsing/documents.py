"""Unlabelled math text: a user's documents, or the open ones that stand in for the paper's exam problems."""

import csv
import io
import re
from pathlib import Path

from nrlib.downloads import github_file
from nrlib.errors import NrlibError
from nrlib.files import DATA, files_under, read_text
from nrlib.parsing.latex import latex_paragraphs
from nrlib.parsing.markdown import markdown_paragraphs
from nrlib.parsing.morphemes import PARTICLE, analyse
from nrlib.parsing.sentences import split_sentences

MAX_DOCUMENT_MB = 50


def read_documents(path: Path | str) -> list[str]:
    """The distinct Japanese sentences of a `.tex`, `.md`, `.csv` or `.txt` file, or of all under a folder."""
    return _sentences(files_under(path, _READERS))


def load_documents() -> list[str]:
    """The sentences of the open documents in `data/math_documents.tsv`, downloaded once."""
    rows = csv.DictReader(io.StringIO(read_text(DATA / "math_documents.tsv", 1)), delimiter="\t")
    return _sentences([github_file(row["repository"], row["commit"], row["path"], row["sha256"]) for row in rows])


def _sentences(files: list[Path]) -> list[str]:
    found: dict[str, None] = {}
    for file in files:
        try:
            found |= dict.fromkeys(_READERS[file.suffix.lower()](read_text(file, MAX_DOCUMENT_MB)))
        except csv.Error as error:
            raise NrlibError(f"cannot read {file}: {error}") from None
        except RecursionError:
            raise NrlibError(f"cannot read {file}: its braces or environments are nested too deeply") from None
    # Without a particle it is a label, a bare formula or another language.
    return [text for text in found if any(word.pos == PARTICLE for word in analyse(text))]


def _plain(source: str) -> list[str]:
    return split_sentences(re.split(r"\n\s*\n", source))


def _cells(source: str) -> list[str]:
    return [sentence for row in csv.reader(io.StringIO(source)) for cell in row for sentence in _plain(cell)]


_READERS = {
    ".tex": lambda source: split_sentences(latex_paragraphs(source)),
    ".md": lambda source: split_sentences(markdown_paragraphs(source)),
    ".csv": _cells,
    ".txt": _plain,
}

"""Reading trees from files in any of the formats that keep them whole."""

from collections.abc import Iterator
from pathlib import Path

from nrlib.errors import NrlibError
from nrlib.parsing.corpora.jsonl import read_jsonl
from nrlib.parsing.corpora.knp import read_knp
from nrlib.parsing.trees import Sentence, Treebank
from nrlib.storage.files import files_under, open_text

MAX_FILE_MB = 500
READERS = {".knp": read_knp, ".jsonl": read_jsonl}


def read_trees(path: Path | str, encoding: str = "utf-8") -> Treebank:
    """Read your own trees. A broken file is an error that names its line.

    Args:
        path: A `.knp` or `.jsonl` file, or a folder, whose files of those kinds are read in order of name.
            A sentence that several KNP files give under one id counts once: the Kyoto Text Corpus has many twice.
        encoding: Of the files. Old releases of the Kyoto corpora are in `euc_jp`.

    Returns:
        The valid trees. Its `skipped` counts the sentences whose arcs form no tree.
    """
    return Treebank(read_all_trees(path, encoding))


def read_all_trees(path: Path | str, encoding: str = "utf-8") -> Iterator[Sentence]:
    """The sentences that `read_trees` reads, with those whose arcs form no tree."""
    first_file: dict[tuple[str, str], Path] = {}
    for file in files_under(path, READERS):
        read = READERS[file.suffix.lower()]
        for sentence in read(_text(file, encoding), str(file)):
            may_repeat = read is read_knp and sentence.id
            if not may_repeat or first_file.setdefault((sentence.id, sentence.text), file) == file:
                yield sentence


def _text(file: Path, encoding: str) -> str:
    if file.stat().st_size > MAX_FILE_MB * 1_000_000:
        raise NrlibError(f"{file} is over the limit of {MAX_FILE_MB} MB for such a file")
    try:
        with open_text(file, encoding) as stream:
            return stream.read()
    except UnicodeError:
        raise NrlibError(
            f"{file} is not {encoding.upper()}: save it so, or give its encoding, such as euc_jp"
        ) from None

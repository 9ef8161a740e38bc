"""Reading trees from files in any of the formats that keep them whole."""

from collections.abc import Iterator
from pathlib import Path

from nrlib.parsing.corpora.jsonl import read_jsonl
from nrlib.parsing.corpora.knp import read_knp
from nrlib.parsing.trees import Sentence, Treebank
from nrlib.storage.files import files_under, read_text

MAX_FILE_MB = 500
READERS = {".knp": read_knp, ".jsonl": read_jsonl}


def read_trees(path: Path | str) -> Treebank:
    """Read your own trees. A broken file is an error that names its line.

    Args:
        path: A `.knp` or `.jsonl` file in UTF-8, or a folder, whose files of those kinds are read in order of name.

    Returns:
        The valid trees. Its `skipped` counts the sentences whose arcs form no tree.
    """
    return Treebank(read_all_trees(path))


def read_all_trees(path: Path | str) -> Iterator[Sentence]:
    """The sentences that `read_trees` reads, with those whose arcs form no tree."""
    for file in files_under(path, READERS):
        read = READERS[file.suffix.lower()]
        yield from read(read_text(file, MAX_FILE_MB), str(file))

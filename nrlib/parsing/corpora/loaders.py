"""Treebanks by name: our own, and the Wikipedia Annotated Corpus."""

import gzip
import hashlib
import re
import tarfile
import zlib
from pathlib import Path

from nrlib.errors import unknown
from nrlib.parsing.corpora.document_lists import MATH_DOCUMENTS, MORE_MATH_DOCUMENTS
from nrlib.parsing.corpora.entrance import load_entrance_trees
from nrlib.parsing.corpora.jsonl import read_jsonl
from nrlib.parsing.corpora.knp import read_knp
from nrlib.parsing.corpora.readers import read_trees
from nrlib.parsing.corpora.standoff import read_standoff
from nrlib.parsing.trees import Treebank
from nrlib.storage.downloads import github_archive
from nrlib.storage.files import DATA

WAC_REPOSITORY = "ku-nlp/WikipediaAnnotatedCorpus"
WAC_COMMIT = "7d87af5ebb4ddb5aca5b6b99f00d66cfa239c570"
WAC_SHA256 = "d9be7bd577dc9cffbd8aa6a051baf3be799a46ef9fe5090528b14c1611c34820"  # of the files that we read
_WAC_FILE = re.compile(r"[^/]+/(?:knp/\w+/(\w+\.knp)|id/((?:train|dev|test)\.id))")
_WAC_SPLITS = {"train": "train.id", "validation": "dev.id", "test": "test.id"}

_TREEBANKS = {"exam": "treebank", "prose": "prose_treebank", "web": "web_treebank", "scope": "scope_treebank"}
OPEN_TREES = DATA / "open_treebank"
_PROBLEM_TREES = DATA / "problem_treebank.jsonl.gz"
CORPORA = ("wac", "treebank", "treebank+prose", "entrance")  # the names that `load_corpus` does not take for paths


def load_treebank(part: str = "exam") -> Treebank:
    """One of our treebanks, all model-labelled. docs/treebank.md has their data cards.

    Args:
        part: `exam`, `problems`, `prose`, `web` or `scope`, which are model-written and bundled. Or one of real
            sentences, whose text is downloaded once: `entrance` (entrance-exam problems, CC BY-NC-SA 4.0) or
            `open` (the open math documents, each under its own licence).
    """
    if part == "entrance":
        return load_entrance_trees()
    if part == "open":
        return read_standoff(OPEN_TREES, MATH_DOCUMENTS, MORE_MATH_DOCUMENTS)
    if part == "problems":
        return Treebank(read_jsonl(gzip.decompress(_PROBLEM_TREES.read_bytes()).decode(), str(_PROBLEM_TREES)))
    if part not in _TREEBANKS:
        raise unknown("treebank", part, [*_TREEBANKS, "problems", "entrance", "open"])
    return read_trees(DATA / _TREEBANKS[part])


def load_wac(split: str) -> Treebank:
    """The Wikipedia Annotated Corpus (Kyoto University, CC BY-SA 4.0), downloaded once.

    Args:
        split: `train`, `validation` or `test`, as the corpus itself defines them.
    """
    if split not in _WAC_SPLITS:
        raise unknown("split", split, _WAC_SPLITS)
    files = _wac_files(github_archive(WAC_REPOSITORY, WAC_COMMIT, _is_wac))
    names = [f"{document}.knp" for document in files[_WAC_SPLITS[split]].decode().split()]
    return Treebank(sentence for name in names for sentence in read_knp(files[name].decode(), name))


def load_corpus(name: Path | str, encoding: str = "utf-8") -> Treebank:
    """The trees that a notebook's `corpus` or `math_corpus` names.

    Args:
        name: `wac` (its training split), `treebank` (our exam treebank), `treebank+prose` or `entrance`.
            Anything else is a file or folder for `read_trees`.
        encoding: Of your own files.
    """
    match name:
        case "wac":
            return load_wac("train")
        case "treebank":
            return load_treebank("exam")
        case "treebank+prose":
            return Treebank([*load_treebank("exam"), *load_treebank("prose")])
        case "entrance":
            return load_treebank("entrance")
    return read_trees(name, encoding)


def _wac_files(archive: Path) -> dict[str, bytes]:
    """Read straight from the archive: nothing is unpacked, so its paths never touch the disk."""
    files = {}
    with tarfile.open(archive) as members:
        for member in members:
            if member.isfile() and (name := _WAC_FILE.fullmatch(member.name)) and (file := members.extractfile(member)):
                files[name[1] or name[2]] = file.read()
    return files


def _digest(files: dict[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name in sorted(files):
        digest.update(f"{name} {len(files[name])}\n".encode() + files[name])
    return digest.hexdigest()


def _is_wac(archive: Path) -> bool:
    try:
        return _digest(_wac_files(archive)) == WAC_SHA256
    except (tarfile.TarError, EOFError, OSError, zlib.error):
        return False

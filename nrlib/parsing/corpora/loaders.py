"""Where trees come from: a user's files, the Wikipedia Annotated Corpus, and the bundled math treebank."""

import hashlib
import re
import tarfile
import zlib
from pathlib import Path

from nrlib.errors import unknown
from nrlib.parsing.corpora.jsonl import read_jsonl
from nrlib.parsing.corpora.knp import read_knp
from nrlib.parsing.trees import Treebank
from nrlib.storage.downloads import github_archive
from nrlib.storage.files import DATA, files_under, read_text

WAC_REPOSITORY = "ku-nlp/WikipediaAnnotatedCorpus"
WAC_COMMIT = "7d87af5ebb4ddb5aca5b6b99f00d66cfa239c570"
WAC_SHA256 = "d9be7bd577dc9cffbd8aa6a051baf3be799a46ef9fe5090528b14c1611c34820"  # of the files that we read
_WAC_FILE = re.compile(r"[^/]+/(?:knp/\w+/(\w+\.knp)|id/((?:train|dev|test)\.id))")
_WAC_SPLITS = {"train": "train.id", "validation": "dev.id", "test": "test.id"}

_TREEBANKS = {"exam": "treebank", "prose": "prose_treebank", "web": "web_treebank", "scope": "scope_treebank"}

MAX_FILE_MB = 500
_READERS = {".knp": read_knp, ".jsonl": read_jsonl}


def read_trees(path: Path | str) -> Treebank:
    """The trees of a `.knp` or `.jsonl` file, or of all such files under a folder, in order of name."""
    files = files_under(path, _READERS)
    return Treebank(s for file in files for s in _READERS[file.suffix.lower()](read_text(file, MAX_FILE_MB), str(file)))


def load_treebank(part: str = "exam") -> Treebank:
    """A bundled treebank, model-written and model-labelled: `exam`, `prose`, `web` or `scope`."""
    if part not in _TREEBANKS:
        raise unknown("treebank", part, _TREEBANKS)
    return read_trees(DATA / _TREEBANKS[part])


def load_wac(split: str) -> Treebank:
    """An official split of the Wikipedia Annotated Corpus (Kyoto University, CC BY-SA 4.0), downloaded once."""
    if split not in _WAC_SPLITS:
        raise unknown("split", split, _WAC_SPLITS)
    files = _wac_files(github_archive(WAC_REPOSITORY, WAC_COMMIT, _is_wac))
    names = [f"{document}.knp" for document in files[_WAC_SPLITS[split]].decode().split()]
    return Treebank(sentence for name in names for sentence in read_knp(files[name].decode(), name))


def load_corpus(name: Path | str) -> Treebank:
    """What a notebook's `corpus` names: `wac` (its training split), `treebank`, `treebank+prose`, or your own path."""
    if name == "treebank+prose":
        return Treebank([*load_treebank(), *load_treebank("prose")])
    return load_wac("train") if name == "wac" else load_treebank() if name == "treebank" else read_trees(name)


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

"""What the parser is given (strings, files and folders) as a stream of named sentences."""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from nrlib.errors import NrlibError, unknown
from nrlib.parsing.documents.markups import MARKUPS, SUFFIXES
from nrlib.parsing.documents.sources import DocumentError, Region, included_files, read_file, read_sentences
from nrlib.parsing.trees import Place
from nrlib.storage.files import files_under, user_path

MAX_SENTENCE = 50_000  # characters
STANDARD_INPUT = "-"

OnFault = Callable[[str], object]  # is given one line that names a fault and its place; the reading goes on


class RawSentence(NamedTuple):
    """A sentence that is yet to be parsed."""

    text: str
    id: str
    place: Place


class InputFile(NamedTuple):
    path: Path | str
    name: str  # its sentences' ids are name-1, name-2 and so on


def input_files(paths: Iterable[Path | str], encoding: str, on_fault: OnFault) -> list[InputFile]:
    """The files that some paths stand for, in order, each with a name of its own.

    A folder stands for the documents under it. A file's name is its stem, after its folders if it is in such a folder.
    """
    files = []
    for path in paths:
        if path == STANDARD_INPUT:
            files.append(InputFile(path, "standard input"))
        elif not (folder := user_path(path)).is_dir():
            files.append(InputFile(path, Path(path).stem))
        else:
            try:
                documents = _documents_under(folder, encoding)
            except NrlibError as error:
                on_fault(str(error))
            else:
                files += [InputFile(file, file.relative_to(folder).with_suffix("").as_posix()) for file in documents]
    return _with_distinct_names(files)


def file_sentences(
    file: InputFile,
    markup: str | None,
    encoding: str,
    on_fault: OnFault,
    on_region: Callable[[Region], None] | None = None,
) -> Iterator[RawSentence]:
    """A file's sentences. `on_region` is given each region that is left out, such as a comment."""
    if markup is not None:
        _check_markup(markup)
    return _numbered(read_file(file.path, markup, encoding, on_region), file.name, on_fault)


def text_sentences(text: str, markup: str, on_fault: OnFault, source: str = "") -> Iterator[RawSentence]:
    """A string's sentences. `source` names it in places, ids and faults."""
    _check_markup(markup)
    sentences = read_sentences(io.StringIO(text, newline=None), source, markup)
    return _numbered(sentences, source.replace(" ", "_") or "text", on_fault)


def _check_markup(markup: str) -> None:
    """A wrong argument is raised at once, and not reported as a fault of every input."""
    if markup not in MARKUPS:
        raise unknown("markup", markup, MARKUPS)


def _numbered(sentences: Iterator[tuple[str, Place]], name: str, on_fault: OnFault) -> Iterator[RawSentence]:
    number = 0
    try:
        for text, place in sentences:
            if len(text) > MAX_SENTENCE:
                where = f"{place.source or 'the text'}, line {place.line}"
                on_fault(f"{where}: left out a sentence over the limit of {MAX_SENTENCE:,} characters")
            else:
                number += 1
                yield RawSentence(text, f"{name}-{number}", place)
    except DocumentError as error:
        for fault in error.faults:
            on_fault(fault)
    except NrlibError as error:
        on_fault(str(error))


def _documents_under(folder: Path, encoding: str) -> list[Path]:
    """In order of name, without the LaTeX files that another pulls in, whose text would come twice."""
    files = files_under(folder, SUFFIXES)
    includes = {file: included_files(file, encoding) for file in files}
    included = set().union(*includes.values())
    kept: list[Path] = []
    covered: set[Path] = set()
    # The main files go first. Of files that only include each other, the first is then kept.
    for file in sorted(files, key=lambda file: file.resolve() in included):
        if file.resolve() not in covered:
            kept.append(file)
            covered |= includes[file]
    return sorted(kept)


def _with_distinct_names(files: list[InputFile]) -> list[InputFile]:
    """notes.md and notes.tex become notes and notes.2."""
    taken: set[str] = set()
    copies: Counter[str] = Counter()
    distinct = []
    for file in files:
        name = stem = re.sub(r"\s", "_", file.name)
        while name in taken:
            copies[stem] += 1
            name = f"{stem}.{copies[stem] + 1}"
        taken.add(name)
        distinct.append(file._replace(name=name))
    return distinct

"""A file or a string as placed sentences, whatever its markup."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from nrlib.errors import NrlibError, unknown
from nrlib.parsing.documents.ledger import Region, settle
from nrlib.parsing.documents.markups import MARKUPS, markup_of, unread_format
from nrlib.parsing.documents.pieces import Fault, Reading, Source, TooDeep
from nrlib.parsing.documents.placing import placed_sentences
from nrlib.parsing.documents.plain import line_sentences, text_pieces
from nrlib.parsing.documents.tables import read_table
from nrlib.parsing.japanese import JAPANESE
from nrlib.parsing.trees import Place
from nrlib.storage.files import open_text, user_path

__all__ = ["DocumentError", "Region", "included_files", "read_file", "read_sentences"]

MAX_CHARACTERS = 20_000_000  # of a document with markup, or of a line or paragraph of plain text
_FAULTS_SHOWN = 5
_JIS_SHIFT = "\x1b$B"  # ISO-2022-JP is valid UTF-8, so decoding it raises no error

OnRegion = Callable[[Region], object]
Sentences = Iterator[tuple[str, Place]]


class DocumentError(NrlibError):
    """Parts of a document could not be read. It is raised after the sentences of all the other parts."""

    @property
    def faults(self) -> tuple[str, ...]:
        """One line for each part, with its file and line."""
        return self.args

    def __str__(self) -> str:
        more = len(self.faults) - _FAULTS_SHOWN
        return "; ".join(self.faults[:_FAULTS_SHOWN]) + (f"; and {more:,} more" if more > 0 else "")


def read_file(
    path: Path | str, markup: str | None = None, encoding: str = "utf-8", on_region: OnRegion | None = None
) -> Sentences:
    """A file's sentences, as `read_sentences` gives them, with those of the files that it includes.

    Args:
        path: The file, or `-` for standard input.
        markup: One of `MARKUPS`. By default the suffix decides.
        encoding: Of the file, and of those that it includes.
        on_region: As for `read_sentences`.

    Raises:
        NrlibError: Also for a format that is not read, and for a file with markup that has no Japanese sentence.
    """
    name = "standard input" if path == "-" else str(path)
    suffix = "" if markup else Path(path).suffix
    markup = markup or markup_of(Path(path))
    with open_text(path, encoding) as file:
        if kind := unread_format(suffix, _first_bytes(file)):
            raise NrlibError(f"{name} is {kind}, which is not read: export it as text, Markdown, HTML or CSV")
        is_empty = True
        for sentence in _sentences(file, name, markup, on_region, None if path == "-" else user_path(path), encoding):
            is_empty = False
            yield sentence
    if is_empty and markup not in ("text", "lines"):
        raise DocumentError(f"{name} has no Japanese sentence when read as {markup}: check --encoding and --markup")


def read_sentences(file: IO[str], name: str, markup: str, on_region: OnRegion | None = None) -> Sentences:
    """Each sentence's text and place. In a document with markup, those with no Japanese are passed over.

    Args:
        file: The document. `text` and `lines` are read as they come, so they may be of any length.
        name: What places and errors call it.
        markup: One of `MARKUPS`.
        on_region: Called after the last sentence, with each region that was left out and holds Japanese.

    Raises:
        DocumentError: After the last sentence, if Japanese is in neither a sentence nor a region, or if an included
            file could not be read.
    """
    return _sentences(file, name, markup, on_region, path=None, encoding="utf-8")


def included_files(path: Path | str, encoding: str = "utf-8") -> set[Path]:
    """The files, resolved, that a LaTeX file includes. A file that cannot be read includes none."""
    if markup_of(Path(path)) != "latex":
        return set()
    try:
        with open_text(path, encoding) as file:
            reading = _read(file, str(path), "latex", user_path(path), encoding)
    except (NrlibError, UnicodeError, TooDeep, RecursionError):
        return set()
    return {user_path(source.name).resolve() for source in reading.sources[1:]}


def _first_bytes(file: IO[str]) -> bytes:
    buffer = getattr(file, "buffer", None)
    return buffer.peek(8) if buffer and hasattr(buffer, "peek") else b""


def _sentences(
    file: IO[str], name: str, markup: str, on_region: OnRegion | None, path: Path | None, encoding: str
) -> Sentences:
    if markup not in MARKUPS:
        raise unknown("markup", markup, MARKUPS)
    try:
        if markup == "lines":
            yield from line_sentences(_lines(file, name), name)
        elif markup == "text":
            yield from placed_sentences(text_pieces(_lines(file, name), name), name, MAX_CHARACTERS)
        else:
            yield from _accounted(_read(file, name, markup, path, encoding), name, on_region)
    except UnicodeError as error:
        used = getattr(error, "encoding", "readable")
        raise NrlibError(f"{name} is not {used.upper()} text: name its encoding, as in --encoding shift_jis") from None
    except (TooDeep, RecursionError):
        raise NrlibError(f"cannot read {name or 'the text'}: {TooDeep()}") from None


def _read(file: IO[str], name: str, markup: str, path: Path | None, encoding: str) -> Reading:
    """Each reader is imported only when its markup comes, so that plain text starts sooner."""
    source = Source(name, _checked(file.read(MAX_CHARACTERS + 1), name, name))
    reading = Reading()
    reading.sources.append(source)
    if markup == "latex":
        from nrlib.parsing.documents.latex.includes import Includes
        from nrlib.parsing.documents.latex.reader import read_latex

        read_latex(source, reading, Includes(path, name, encoding, MAX_CHARACTERS - len(source.text)))
    elif markup == "markdown":
        from nrlib.parsing.documents.markdown.blocks import read_markdown

        read_markdown(source, reading)
    elif markup == "html":
        from nrlib.parsing.documents.html.reader import read_html

        read_html(source.text, 0, source, reading)
    elif markup == "ipynb":
        from nrlib.parsing.documents.notebook import read_notebook

        read_notebook(source, reading)
    else:
        read_table(source, reading, delimiters=",\t;" if markup == "csv" else "\t")
    reading.finish()
    return reading


def _accounted(reading: Reading, name: str, on_region: OnRegion | None) -> Sentences:
    for text, place in placed_sentences(reading.pieces, name, MAX_CHARACTERS):
        if JAPANESE.search(text):
            yield text, place
    regions, losses = settle(reading)
    if on_region:
        for region in regions:
            on_region(region)
    if faults := [*reading.faults, *losses]:
        raise DocumentError(*dict.fromkeys(map(_described, faults)))


def _described(fault: Fault) -> str:
    return f"{fault.place.source or 'the text'}, line {fault.place.line}: {fault.message}"


def _lines(file: IO[str], name: str) -> Iterator[str]:
    while line := file.readline(MAX_CHARACTERS + 1):
        yield _checked(line, name, f"a line of {name}")


def _checked(text: str, name: str, part: str) -> str:
    """`text`, which is the named part of the file `name`, if it can be read."""
    if len(text) > MAX_CHARACTERS:
        raise NrlibError(f"{part} is over the limit of {MAX_CHARACTERS:,} characters")
    if _JIS_SHIFT in text and not JAPANESE.search(text):
        raise NrlibError(f"{name} is JIS text: name its encoding, as in --encoding iso2022_jp")
    return text

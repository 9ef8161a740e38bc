"""A file or a string as placed sentences, whatever its markup."""

import csv
import io
import re
from array import array
from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice, tee
from pathlib import Path
from typing import IO

from nrlib.errors import NrlibError, unknown
from nrlib.parsing.documents.pieces import WALL, Piece, TooDeep
from nrlib.parsing.documents.plain import cell_pieces, text_pieces
from nrlib.parsing.documents.sentences import split_sentences
from nrlib.parsing.trees import Place

MAX_CHARACTERS = 20_000_000  # of a document with markup, or of a line or paragraph of plain text
MARKUPS = ("text", "lines", "markdown", "latex", "html", "csv", "tsv")
SUFFIXES = {".txt": "text", ".md": "markdown", ".markdown": "markdown", ".tex": "latex", ".csv": "csv", ".tsv": "tsv"}
SUFFIXES |= dict.fromkeys([".html", ".htm", ".xhtml"], "html")


def markup_of(path: Path) -> str:
    return SUFFIXES.get(path.suffix.lower(), "text")


def read_sentences(file: IO[str], name: str, markup: str, asides: bool = True) -> Iterator[tuple[str, Place]]:
    """`lines` and `text` are read as they come, so they may be of any length."""
    if markup not in MARKUPS:
        raise unknown("markup", markup, MARKUPS)
    try:
        yield from _by_line(file, name) if markup == "lines" else _split(file, name, markup, asides)
    except UnicodeError as error:
        used = getattr(error, "encoding", "readable")
        raise NrlibError(f"{name} is not {used.upper()} text: name its encoding, as in --encoding shift_jis") from None
    except csv.Error as error:
        kind = "comma" if markup == "csv" else "tab"
        raise NrlibError(f"cannot read {name} as {kind}-separated values: {error}") from None
    except (TooDeep, RecursionError):
        raise NrlibError(f"cannot read {name}: {TooDeep()}") from None


def _by_line(file: IO[str], name: str) -> Iterator[tuple[str, Place]]:
    start = 0
    for number, line in enumerate(_lines(file, name), 1):
        if (text := line.removesuffix("\n")).strip():
            yield text, Place(name, number, start, start + len(text))
        start += len(line)


def _split(file: IO[str], name: str, markup: str, asides: bool) -> Iterator[tuple[str, Place]]:
    line_ends = array("q")

    def counted(lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            line_ends.append((line_ends[-1] if line_ends else 0) + len(line))
            yield line

    if markup == "text":
        pieces = text_pieces(counted(_lines(file, name)))
    else:
        source = _within_limit(file.read(MAX_CHARACTERS + 1), name)
        pieces = _pieces("".join(counted(io.StringIO(source))), markup, asides)
    # Splitting changes only spaces, so a sentence's other characters are the next ones that the pieces hold.
    ahead, behind = tee(pieces)
    spans = chain.from_iterable(piece.spans() for piece in behind)
    sections = (section for _, section in groupby(ahead, lambda piece: piece is WALL))
    for text in chain.from_iterable(split_sentences(_paragraphs(section, name)) for section in sections):
        first = next(spans)
        (last,) = deque(chain([first], islice(spans, len("".join(text.split())) - 1)), maxlen=1)
        yield text, Place(name, bisect_right(line_ends, first[0]) + 1, first[0], last[1])


def _pieces(source: str, markup: str, asides: bool) -> Iterator[Piece]:
    """Each library is imported only when its markup comes, so that plain text starts sooner."""
    if markup == "latex":
        from nrlib.parsing.documents.latex import latex_pieces

        return latex_pieces(source, asides)
    if markup == "markdown":
        from nrlib.parsing.documents.markdown import markdown_pieces

        return markdown_pieces(source, asides)
    if markup == "html":
        from nrlib.parsing.documents.html import html_pieces

        return iter(html_pieces(source))
    return cell_pieces(source, ",\t;" if markup == "csv" else "\t")


def _paragraphs(pieces: Iterable[Piece], name: str) -> Iterator[str]:
    held, blank = io.StringIO(), False
    for piece in pieces:
        for part in re.split("(\n)", piece.text):
            if part == "\n" and blank:
                yield held.getvalue()
                held = io.StringIO()
            blank = part == "\n" or (blank and not part.strip())
            held.write(part)
        if held.tell() > MAX_CHARACTERS:
            _within_limit(held.getvalue(), f"a paragraph of {name}")
    yield held.getvalue()


def _lines(file: IO[str], name: str) -> Iterator[str]:
    while line := file.readline(MAX_CHARACTERS + 1):
        yield _within_limit(line, f"a line of {name}")


def _within_limit(text: str, what: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise NrlibError(f"{what} is over the limit of {MAX_CHARACTERS:,} characters")
    return text

"""The Markdown cells of a Jupyter notebook."""

import json
import re
from array import array
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from nrlib.errors import NrlibError
from nrlib.parsing.documents.markdown.blocks import read_markdown
from nrlib.parsing.documents.pieces import Reading, Reason, Source
from nrlib.parsing.japanese import JAPANESE
from nrlib.parsing.trees import Place

_STRING = re.compile(r'"(?P<body>(?:[^"\\]++|\\.)*+)"(?P<key>\s*:)?')
_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.DOTALL)  # one, as JSON writes it

Strings = list[re.Match[str]]


class _Excerpt(Source):
    """The text of some of a notebook's JSON strings, such as a cell's lines. Its places are those in the file."""

    def __init__(self, notebook: Source, strings: Strings) -> None:
        text = "".join(json.loads(f'"{string["body"]}"') for string in strings)
        super().__init__(notebook.name, text.replace("\r", " "))
        self._notebook = notebook
        self._strings = strings

    @cached_property
    def _spans(self) -> "tuple[array[int], array[int]]":
        starts, ends = array("q"), array("q")
        for string in self._strings:
            for character in _CHARACTER.finditer(self._notebook.text, *string.span("body")):
                starts.append(character.start())
                ends.append(character.end())
        return starts, ends

    def place(self, start: int, end: int) -> Place:
        starts, ends = self._spans
        return self._notebook.place(starts[start], ends[end - 1])


def read_notebook(notebook: Source, reading: Reading) -> None:
    """Markdown cells are prose. Other cells and all outputs are code, and the notebook's metadata is front matter."""
    reading.sources.remove(notebook)  # JSON may escape Japanese, so the account is kept of the strings' text

    def excerpt(strings: Strings) -> Source:
        reading.sources.append(_Excerpt(notebook, strings))
        return reading.sources[-1]

    def leave_out(reason: Reason, part: Any) -> None:
        strings = [string for string in _strings_in(part) if "\\u" in string[0] or JAPANESE.search(string[0])]
        if strings:
            source = excerpt(strings)
            reading.leave_out(reason, source, 0, len(source.text))

    content = _content(notebook)
    for cell in content.pop("cells"):
        lines = list(_strings_in(cell.pop("source", [])))
        if [kind["body"] for kind in _strings_in(cell.get("cell_type"))] == ["markdown"]:
            read_markdown(excerpt(lines), reading)
            reading.end_paragraph()
        else:
            leave_out("code", lines)
            reading.wall()
        leave_out("code", cell.pop("outputs", []))
        leave_out("hidden", cell)
    leave_out("front matter", content)


def _content(notebook: Source) -> dict[str, Any]:
    """The notebook's JSON, with each string that is a value as its match in the file."""
    try:
        json.loads(notebook.text)
    except json.JSONDecodeError as error:
        raise NrlibError(f"{notebook.name}, line {error.lineno}: not a notebook's JSON ({error.msg})") from None
    strings: Strings = []

    def numbered(string: re.Match[str]) -> str:
        if string["key"]:
            return string[0]
        strings.append(string)
        return f'{{"\\u0000": {len(strings) - 1}}}'

    def restored(entry: dict[str, Any]) -> Any:
        return strings[entry["\0"]] if isinstance(entry.get("\0"), int) else entry

    content = json.loads(_STRING.sub(numbered, notebook.text), object_hook=restored)
    cells = content.get("cells") if isinstance(content, dict) else None
    if not isinstance(cells, list) or not all(isinstance(cell, dict) for cell in cells):
        raise NrlibError(f"{notebook.name} has no list of cells: open and save it in Jupyter, which writes format 4")
    return content


def _strings_in(part: Any) -> Iterator[re.Match[str]]:
    if isinstance(part, re.Match):
        yield part
    elif isinstance(part, list | dict):
        for item in part.values() if isinstance(part, dict) else part:
            yield from _strings_in(item)

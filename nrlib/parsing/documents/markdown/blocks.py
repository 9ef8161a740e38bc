"""From Markdown's blocks to prose."""

import re
from functools import cache
from itertools import accumulate
from typing import Any

from markdown_it import MarkdownIt

from nrlib.parsing.documents.markdown import containers, paragraphs, tables
from nrlib.parsing.documents.markdown.inline import read_inline
from nrlib.parsing.documents.markdown.spans import Span
from nrlib.parsing.documents.pieces import MAX_DEPTH, Reading, Source, TooDeep
from nrlib.parsing.formulas import formula_spans
from nrlib.parsing.japanese import CONTINUATION

_FRONT_MATTER = re.compile(
    r"""\s*(?:
    ---[ ]*\n (?:[ ]*\n|\#.*\n)*+
        (?: ["']?[A-Za-z_][\w .-]*["']?:.* | \w+:[ ][^。．\n]* ) \n                  # YAML, which opens with a key
        (?: (?!---|\.\.\.) (?:[ \t\#\]}-].*|[^\s:：。．][^\n:。．]*:(?:[ \t].*)?|[!-~][ -~]*)? \n )*+ (?:---|\.\.\.)
    | \+\+\+[ ]*\n (?=[ ]*[\w"\[]) (?:(?!\+\+\+).*\n)*+ \+\+\+                      # TOML
    )[ ]*(?:\n|\Z)""",
    re.VERBOSE,
)
_LINK_LABEL = re.compile(r"^[ >]*\[([^\]\n]+)\]:", re.MULTILINE)
_HEADING = re.compile(r"[^#\n]*#+[ \t]*(?P<text>.*?)(?:[ \t]#+)?$", re.MULTILINE)
_PARAGRAPH = re.compile(r"\S.*(?:\n[ \t]*\S.*)*")
_LEVELS = 2 * MAX_DEPTH + 2  # a list is two levels to markdown-it, which silently drops what is deeper than it allows


@cache
def _block_parser() -> MarkdownIt:
    """CommonMark's lists, quotations, headings and indented code, with our rules for the rest."""
    parser = MarkdownIt("commonmark", {"maxNesting": _LEVELS + 2})
    parser.disable(["html_block", "reference", "lheading", "inline", "text_join"])
    interrupts: Any = {"alt": ["paragraph", "blockquote", "list"]}
    parser.block.ruler.at("fence", containers.fenced, interrupts)
    parser.block.ruler.before("blockquote", "indented", containers.indented, interrupts)
    parser.block.ruler.before("blockquote", "marker", containers.marker_line, interrupts)
    parser.block.ruler.before("paragraph", "pipe_table", tables.pipe_table, interrupts)
    parser.block.ruler.before("paragraph", "grid_table", tables.grid_table, interrupts)
    parser.block.ruler.at("paragraph", paragraphs.paragraph)
    return parser


def read_markdown(source: Source, reading: Reading) -> None:
    """Formulas keep their source. Front matter, code blocks, comments and images are left out."""
    text = source.text.replace("\r", " ")
    if front_matter := _FRONT_MATTER.match(text):
        reading.leave_out("front matter", source, *front_matter.span())
        text = re.sub(r"[^\n]", " ", front_matter[0]) + text[front_matter.end() :]
    line_starts = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))
    labels = {label.lower() for label in _LINK_LABEL.findall(text)}

    def prose(spans: list[Span]) -> None:
        if spans:
            read_inline(_in_place(text, spans), spans[0][0], source, reading, labels)

    for token in _block_parser().parse(text):
        if token.level >= _LEVELS:
            raise TooDeep
        spans = token.meta.get("spans", [])
        first_line, end_line = token.map or (0, 0)
        if token.type == "heading_open" and (heading := _HEADING.match(text, line_starts[first_line])):
            spans = [heading.span("text")]

        if token.type == "prose":
            prose(spans)
            reading.end_paragraph()
        elif token.type in ("heading", "heading_open", "cell", "hr", "list_item_open"):
            reading.wall()
            reading.cell = token.meta.get("cell")
            prose(spans)
            reading.wall()
            reading.cell = None
        elif token.type == "formula" and (body := " ".join(" ".join(text[slice(*span)] for span in spans).split())):
            reading.add(f"$${body.replace('$$', '')}$$", source, spans[0][0], spans[-1][1])
            reading.end_paragraph()
        elif token.type == "left_out":
            reading.leave_out(token.meta["reason"], source, *spans[0])
        elif token.type == "code_block" and _is_indented_prose(token.content):
            for paragraph in _PARAGRAPH.finditer(text, line_starts[first_line], line_starts[end_line] - 1):
                prose([paragraph.span()])
                reading.end_paragraph()
        elif token.type == "code_block":
            reading.leave_out("code", source, line_starts[first_line], line_starts[end_line] - 1)


def _is_indented_prose(block: str) -> bool:
    """Text from LaTeX often keeps its indentation, which makes it code. A formula before a particle gives it away."""
    return any(CONTINUATION.match(block, end) for _, end in formula_spans(block))


def _in_place(text: str, spans: list[Span]) -> str:
    """The text of consecutive lines, with spaces for the marks of lists and quotations, so that offsets are kept."""
    parts, position = [], spans[0][0]
    for start, end in spans:
        if start > position:
            parts.append("\n".ljust(start - position))
        parts.append(text[start:end])
        position = end
    return "".join(parts)

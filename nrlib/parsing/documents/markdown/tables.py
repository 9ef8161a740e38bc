"""The block rules for tables: with bars, with a grid, and MyST's written as a list or as CSV."""

import re

from markdown_it.rules_block import StateBlock

from nrlib.parsing.documents.markdown.spans import Span, line_span, match_line, push
from nrlib.parsing.documents.pieces import Cell
from nrlib.parsing.formulas import formula_end

_DELIMITER_ROW = re.compile(r"\|?[ \t]*:?-+:?[ \t]*(?:\|[ \t]*:?-+:?[ \t]*)*+\|?[ \t]*$")
_GRID_LINE = re.compile(r"\+(?:[-=:]++\+)++[ \t]*$")
_LISTED_CELL = re.compile(r"(?P<row>[-*+][ ]+)?[-*+](?:[ ]+|$)")
_CSV_CELL = re.compile(r'[ ]*(?:"(?P<quoted>(?:[^"]|"")*+)"[ ]*|(?P<bare>[^,]*))(?:,|$)')
_CSV_HEADER = re.compile(r":header:[ ]")
_IN_ROW = re.compile(r"\\\||\||(?P<ticks>`+)[^`]*(?P=ticks)|\\\$|\$|\\\(")


def pipe_table(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    def has_bar(number: int) -> bool:
        return number < end and state.src.find("|", *line_span(state, number)) >= 0

    if not (has_bar(line) and has_bar(line + 1) and match_line(_DELIMITER_ROW, state, line + 1)):
        return False
    if silent:
        return True
    rows = [line]
    state.line = line + 2
    while has_bar(state.line):
        rows.append(state.line)
        state.line += 1
    for row, number in enumerate(rows, 1):
        for column, span in enumerate(_cells(state.src, *line_span(state, number)), 1):
            push(state, "cell", [span], cell=(row, column))
    return True


def grid_table(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Pandoc's table, whose cells may have several lines."""
    is_table = bool(match_line(_GRID_LINE, state, line))
    if not is_table or silent:
        return is_table
    cells: dict[Cell, list[Span]] = {}
    row = 0
    while line < end and state.src.startswith(("+", "|"), *line_span(state, line)):
        if match_line(_GRID_LINE, state, line):
            row += 1
        else:
            for column, span in enumerate(_cells(state.src, *line_span(state, line)), 1):
                cells.setdefault((row, column), []).append(span)
        line += 1
    for cell, spans in cells.items():
        push(state, "cell", spans, cell=cell)
    state.line = line
    return True


def list_table(state: StateBlock, first: int, end: int) -> None:
    """The body of MyST's list-table: a list of rows, each a list of cells."""
    cells: list[tuple[Cell, list[Span]]] = []
    row = column = 0
    for line in range(first, end):
        start, line_end = line_span(state, line)
        mark = match_line(_LISTED_CELL, state, line)
        if mark or not cells:
            row, column = (row + 1, 1) if not cells or (mark and mark["row"]) else (row, column + 1)
            cells.append(((row, column), []))
        cells[-1][1].append((mark.end() if mark else start, line_end))
        if len(cells) == 1 and not mark and start == line_end:  # a blank line above the list
            cells, row = [], 0
    for cell, spans in cells:
        push(state, "cell", spans, cell=cell)


def csv_table(state: StateBlock, options: int, first: int, end: int) -> None:
    """The body of MyST's csv-table. Its header is among the lines from `options` up to `first`."""
    headers = filter(None, (match_line(_CSV_HEADER, state, line) for line in range(options, first)))
    rows = [(header.end(), header.endpos) for header in headers]
    rows += [line_span(state, line) for line in range(first, end) if not state.isEmpty(line)]
    for row, span in enumerate(rows, 1):
        for column, cell in enumerate(_CSV_CELL.finditer(state.src, *span), 1):
            push(state, "cell", [cell.span(str(cell.lastgroup))], cell=(row, column))


def _cells(text: str, start: int, end: int) -> list[Span]:
    """A bar in a formula or in code parts no cells."""
    row = text[start:end]
    bars, position = [], 0
    while mark := _IN_ROW.search(row, position):
        position = mark.end()
        if mark[0] == "|":
            bars.append(mark.start())
        elif mark[0] in ("$", "\\("):
            closed = formula_end(row, mark.start())
            if closed and not _is_between_cells(row[mark.end() : closed].removesuffix("$")):
                position = closed
    edges = zip([-1, *bars], [*bars, len(row)], strict=True)
    return [(start + left + 1, start + right) for left, right in edges if right > 0]


def _is_between_cells(formula: str) -> bool:
    """Whether the dollars around it are prices in two cells, as in | $5 | $6 |, and not those of $| a |$."""
    return formula.rstrip().endswith(" |") and (formula.count("|") % 2 == 1 or formula[0].isdigit())

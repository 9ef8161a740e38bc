"""The block rule for tables whose cells are parted by bars."""

import re

from markdown_it.rules_block import StateBlock

from nrlib.parsing.documents.markdown.spans import Span, line_span, match_line, push
from nrlib.parsing.formulas import formula_end

_DELIMITER_ROW = re.compile(r"\|?[ \t]*:?-+:?[ \t]*(?:\|[ \t]*:?-+:?[ \t]*)*+\|?[ \t]*$")
_IN_ROW = re.compile(r"\\\||\||(?P<ticks>`+)[^`]*(?P=ticks)|\\\$|\$|\\\(")


def table(state: StateBlock, line: int, end: int, silent: bool) -> bool:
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
            if closed and not row[:closed].removesuffix("$").rstrip().endswith(" |"):  # not | $5 | $6 |
                position = closed
    edges = zip([-1, *bars], [*bars, len(row)], strict=True)
    return [(start + left + 1, start + right) for left, right in edges if right > 0]

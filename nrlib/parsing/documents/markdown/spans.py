"""What our block rules share.

markdown-it keeps no offsets, so each rule pushes tokens whose `meta["spans"]` say which characters they cover:

    prose, heading   text, in one span a line        left_out   with meta["reason"]
    formula          the body of a fenced formula    cell       with meta["cell"]
"""

import re
from typing import Any

from markdown_it.rules_block import StateBlock

Span = tuple[int, int]


def line_span(state: StateBlock, line: int) -> Span:
    """A line without its indentation and the marks of the lists and quotations around it."""
    return state.bMarks[line] + state.tShift[line], state.eMarks[line]


def match_line(pattern: re.Pattern[str], state: StateBlock, line: int) -> re.Match[str] | None:
    return pattern.match(state.src, *line_span(state, line))


def push(state: StateBlock, kind: str, spans: list[Span], **meta: Any) -> None:
    state.push(kind, "", 0).meta = {"spans": spans, **meta}


def leave_out(state: StateBlock, reason: str, first: int, last: int) -> None:
    push(state, "left_out", [(line_span(state, first)[0], state.eMarks[last])], reason=reason)

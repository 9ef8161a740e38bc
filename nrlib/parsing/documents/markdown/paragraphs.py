"""The block rule for paragraphs, which keeps a formula or comment whole whatever its lines look like."""

import re

from markdown_it.rules_block import StateBlock

from nrlib.parsing.documents.markdown.spans import line_span, match_line, push
from nrlib.parsing.formulas import MATH_ENVIRONMENT, has_bare_japanese
from nrlib.parsing.japanese import LETTERS

_UNDERLINE = re.compile(r"(?:=+|-+)[ \t]*$")
_OPENER = re.compile(
    r"""(?P<ticks>`++)[^`]*+(?P=ticks) | \\\$ | \$\$ | \$[^$]++\$(?!\$)
    | (?<!\\)\\\\?\[ | \\begin\{(?P<environment>[a-zA-Z]+\*?)\}
    | <!-- | <(?P<element>pre|script|style|svg|table|math|textarea)(?=[\s>]|$)
    | \{%-?[ ]*(?P<liquid>highlight|comment)\b""",
    re.VERBOSE,
)
_SENTENCE = re.compile(
    rf"[{LETTERS}][。．、，.]|[{LETTERS}]{{6}}|^[^a-zA-Z0-9\n]*[{LETTERS}][^a-zA-Z0-9\n]*$", re.MULTILINE
)
_LONGEST_FORMULA = 20_000  # characters


def paragraph(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A paragraph, which neither a blank line nor any other block interrupts inside a formula or comment."""
    terminators = state.md.block.ruler.getRules("paragraph")
    parent, state.parentType = state.parentType, "paragraph"
    kind = "prose"
    last = _last_of_line(state, line)
    while (following := last + 1) < state.lineMax and not state.isEmpty(following):
        is_indented = state.sCount[following] - state.blkIndent > 3
        if not is_indented and state.sCount[following] >= state.blkIndent and match_line(_UNDERLINE, state, following):
            kind = "heading"
            break
        is_lazy = state.sCount[following] < 0  # in a quotation, without its mark
        if not (is_indented or is_lazy) and any(rule(state, following, state.lineMax, True) for rule in terminators):
            break
        last = _last_of_line(state, following)
    push(state, kind, [line_span(state, number) for number in range(line, last + 1)])
    state.line = last + (2 if kind == "heading" else 1)
    state.parentType = parent
    return True


def _last_of_line(state: StateBlock, line: int) -> int:
    """The line on which all that this line opens is closed."""
    position = line_span(state, line)[0]
    while opener := _OPENER.search(state.src, position, state.eMarks[line]):
        position = opener.end()
        if closed := _closed_at(state, line, opener):
            line, position = closed
    return line


def _closed_at(state: StateBlock, line: int, opener: re.Match[str]) -> tuple[int, int] | None:
    """The line and offset after the opener's partner. A formula does not reach across Japanese paragraphs."""
    is_formula = True
    if opener[0] == "$$":
        closer = "$$"
    elif opener[0].endswith("\\["):
        closer = "\\]"
    elif opener["environment"] and MATH_ENVIRONMENT.fullmatch(opener["environment"]):
        closer = f"\\end{{{opener['environment']}}}"
    elif opener[0] == "<!--" or opener["element"] or opener["liquid"]:
        is_formula = False
        closer = (
            f"</{opener['element']}>" if opener["element"] else f"end{opener['liquid']}" if opener["liquid"] else "-->"
        )
    else:
        return None

    found = _find(state, closer, opener.end())
    if found < 0:
        return None
    if is_formula:
        body = state.src[opener.end() : min(found, opener.end() + _LONGEST_FORMULA)]
        after_blank_line = re.split(r"\n[ \t>]*\n", body, maxsplit=1)[1:]
        if found - opener.end() > _LONGEST_FORMULA or any(map(_is_prose, after_blank_line)):
            return None
    elif state.src.find(opener[0], opener.end(), found) >= 0 and not opener["element"]:
        return None  # the partner belongs to a later one
    while line < state.lineMax and state.eMarks[line] < found:
        line += 1
    return (line, found + len(closer)) if line < state.lineMax else None


def _is_prose(text: str) -> bool:
    """A formula may have a word among its symbols, but no sentence and no line of words alone."""
    return "```" in text or (has_bare_japanese(text) and bool(_SENTENCE.search(text)))


def _find(state: StateBlock, closer: str, start: int) -> int:
    """`str.find`, which remembers its last answer so that many unclosed openers cost one search."""
    searched_from, found = state.env.get(closer, (len(state.src), -1))
    if start < searched_from or 0 <= found < start:
        found = state.src.find(closer, start)
        state.env[closer] = (start, found)
    return int(found)

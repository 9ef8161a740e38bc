"""markdown-it's block rules for the dialects in which mathematics is written.

GitHub, Zenn, Qiita, MyST, MkDocs and Quarto are all read at once, since their constructs hardly clash. Each rule pushes
tokens whose `meta["spans"]` say which characters of the source they cover, because markdown-it keeps no offsets:

    prose, heading   text, in one span a line        left_out   with meta["reason"]
    formula          the body of a fenced formula    cell       with meta["cell"]
"""

import re
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from nrlib.parsing.documents.pieces import MAX_DEPTH
from nrlib.parsing.formulas import MATH_ENVIRONMENT, formula_end, has_bare_japanese
from nrlib.parsing.japanese import CONTINUATION, HIRAGANA

LEVELS = 2 * MAX_DEPTH + 2  # a list is two levels to markdown-it, which silently drops what is deeper than it allows

Span = tuple[int, int]

_FENCE = re.compile(r"(?P<fence>`{3,}(?=[^`]*$)|~{3,}|:{3,})[ ]*(?P<info>.*)")
_DIRECTIVE = re.compile(r"\{(?P<name>[\w:-]+)\}[ ]*")
_PROSE_DIRECTIVE = re.compile(
    r"prf:.*|note|warning|tip|hint|important|caution|attention|danger|error|seealso|admonition|dropdown|toggle|margin"
    r"|sidebar|topic|epigraph|card|grid.*|tab.*|figure.*|list-table|csv-table|exercise.*|solution.*|proof|theorem|lemma"
    r"|definition|corollary|proposition|example|remark|glossary|div|container|rubric|aside|only"
)
_CODE_DIRECTIVE = re.compile(r"code.*|sourcecode|literalinclude|eval-rst|raw|toctree|bibliography|mermaid|tikz|image")
_PICTURES = re.compile(r"\{?(?:mermaid|tikz|dot|graphviz|plantuml|image)\b")
_JAPANESE_SENTENCE = re.compile(rf"^[^#/%\"'\n]*[{HIRAGANA}][。．]", re.MULTILINE)
_OPTION = re.compile(r":(?P<name>[\w-]+):(?:[ ]+|$)")
_CONTAINER_NAME = re.compile(
    r"(?:\{[\w:-]+\}|note[ ]+(?:info|warn|alert)\b|message[ ]+alert\b|[A-Za-z][\w-]*+(?![^\s\[{]))?[ ]*"
)
_TITLE_ATTRIBUTE = re.compile(r"""(?:title|name|fig-cap|caption)=(["'])(?P<title>.*?)\1""")
_INDENTED_CONTAINER = re.compile(
    r"""(?:!!!|\?\?\?\+?|===\+?(?=[ ]+"))[ ]*[A-Za-z -]*(?:"(?P<quoted>.*)"|(?P<bare>.*))[ ]*$"""  # MkDocs
    r"|\[\^[^\]\s]+\]:[ ]*"  # a footnote
)
_MARKER = re.compile(
    r"""(?P<hidden>
        \[[^\]^][^\]]*\]:[ ]*(?:<[^>]*>|[!-~]\S*)(?:[ ]+["'(].*["')])?    # a link's address
        | \([^()\s]+\)= | \+\+\+(?:[ ]*\{.*\})? | \{:[^{}]*\} | \[(?:TOC|toc)\]  # MyST's target and cell; attributes
    )[ ]*$
    | ///[ ]*(?:[\w-]+[ ]*\|?)?(?P<title>.*)                                 # PyMdown's block
    | (?P<comment>%(?:[ ].*|[!-~].*)?$)""",
    re.VERBOSE,
)
_DELIMITER_ROW = re.compile(r"\|?[ \t]*:?-+:?[ \t]*(?:\|[ \t]*:?-+:?[ \t]*)*+\|?[ \t]*$")
_IN_ROW = re.compile(r"\\\||\||(?P<ticks>`+)[^`]*(?P=ticks)|\\\$|\$|\\\(")
_UNDERLINE = re.compile(r"(?:=+|-+)[ \t]*$")
_OPENER = re.compile(
    r"""(?P<ticks>`++)[^`]*+(?P=ticks) | \\\$ | \$\$ | \$[^$]++\$(?!\$) | (?<!\\)\\\\?\[ | \\begin\{(?P<environment>[a-zA-Z]+\*?)\}
    | <!-- | <(?P<element>pre|script|style|svg|table|math|textarea)(?=[\s>]|$) | \{%-?[ ]*(?P<liquid>highlight|comment)\b""",
    re.VERBOSE,
)
_LONGEST_FORMULA = 20_000  # characters


def block_parser() -> MarkdownIt:
    """CommonMark's lists, quotations, headings and indented code, with our rules for the rest."""
    parser = MarkdownIt("commonmark", {"maxNesting": LEVELS + 2})
    parser.disable(["html_block", "reference", "lheading", "inline", "text_join"])
    interrupts: Any = {"alt": ["paragraph", "blockquote", "list"]}
    parser.block.ruler.at("fence", _fence, interrupts)
    parser.block.ruler.before("blockquote", "container", _indented_container, interrupts)
    parser.block.ruler.before("blockquote", "marker", _marker, interrupts)
    parser.block.ruler.before("paragraph", "pipe_table", _table, interrupts)
    parser.block.ruler.at("paragraph", _paragraph)
    return parser


def _span(state: StateBlock, line: int) -> Span:
    """A line without its indentation and the marks of the lists and quotations around it."""
    return state.bMarks[line] + state.tShift[line], state.eMarks[line]


def _match(pattern: re.Pattern[str], state: StateBlock, line: int) -> re.Match[str] | None:
    return pattern.match(state.src, *_span(state, line))


def _push(state: StateBlock, kind: str, spans: list[Span], **meta: Any) -> None:
    state.push(kind, "", 0).meta = {"spans": spans, **meta}


def _leave_out(state: StateBlock, reason: str, first: int, last: int) -> None:
    _push(state, "left_out", [(_span(state, first)[0], state.eMarks[last])], reason=reason)


def _titled(state: StateBlock, line: int, title: Span | None) -> None:
    """A container's first line: its title is a heading, and the rest is hidden."""
    _push(state, "heading", [title] if title else [])
    _leave_out(state, "hidden", line, line)


def _fence(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Code, a formula, a MyST directive, or the colons that open and close Zenn's, Qiita's and Quarto's containers."""
    fence = _match(_FENCE, state, line)
    if not fence or silent:
        return bool(fence)
    directive = _DIRECTIVE.match(state.src, fence.start("info"), fence.end())
    name = directive["name"] if directive else fence["info"].strip()
    if fence["fence"][0] == ":" and not (directive and (name == "math" or _CODE_DIRECTIVE.fullmatch(name))):
        _titled(state, line, _container_title(state, fence, name))
        state.line = _options(state, line + 1, end) if directive else line + 1
        return True

    closer = _closing_fence(state, line, end, fence, may_nest=name in ("md", "markdown") or bool(directive))
    if closer is None:  # it takes its paragraph, and any Japanese in that is reported as lost
        state.line = next((number for number in range(line + 1, end) if state.isEmpty(number)), end)
        return True
    body = state.src[state.eMarks[line] : state.bMarks[closer]]
    if name == "math":
        first = _options(state, line + 1, closer)
        on_first_line = [(directive.end(), fence.end())] if directive else []
        _push(state, "formula", [*on_first_line, *(_span(state, number) for number in range(first, closer))])
    elif directive and _holds_prose(name, body):
        _titled(state, line, _container_title(state, fence, name))
        _nested(state, _options(state, line + 1, closer), closer, indent=state.sCount[line])
        _push(state, "heading", [])
    else:
        _leave_out(state, "picture" if _PICTURES.match(name) else "code", line, closer)
    state.line = closer + 1
    return True


def _holds_prose(directive: str, body: str) -> bool:
    """Quarto names a language as MyST names a directive, so an unknown name is judged by its body."""
    if _PROSE_DIRECTIVE.fullmatch(directive):
        return True
    return not _CODE_DIRECTIVE.fullmatch(directive) and bool(_JAPANESE_SENTENCE.match(body.lstrip()))


def _closing_fence(state: StateBlock, line: int, end: int, opener: re.Match[str], may_nest: bool) -> int | None:
    """A fence that meets the opening of another like it was never closed."""
    depth = 1
    for number in range(line + 1, end):
        fence = _match(_FENCE, state, number)
        if not fence or not fence["fence"].startswith(opener["fence"]) or state.sCount[number] > state.sCount[line] + 3:
            continue
        depth += 1 if fence["info"] else -1
        if depth == 0:
            return number
        if depth > (2 if may_nest else 1):
            return None
    return None


def _container_title(state: StateBlock, fence: re.Match[str], name: str) -> Span | None:
    if name.startswith("figure"):  # its argument is a file
        return None
    if attribute := _TITLE_ATTRIBUTE.search(state.src, *fence.span("info")):
        return attribute.span("title")
    kind = _CONTAINER_NAME.match(state.src, *fence.span("info"))
    start = kind.end() if kind else fence.start("info")
    title = state.src[start : fence.end()].rstrip(": ")
    if title.startswith("[") and title.endswith("]"):
        return start + 1, start + len(title) - 1
    return None if title.startswith("{") else (start, start + len(title))


def _options(state: StateBlock, line: int, end: int) -> int:
    """Take a directive's options, and return the line after them."""
    if line < end and state.src[slice(*_span(state, line))] == "---":
        closers = (n for n in range(line + 1, min(end, line + 30)) if state.src[slice(*_span(state, n))] == "---")
        if closer := next(closers, None):
            _leave_out(state, "hidden", line, closer)
            return closer + 1
    while line < end and (option := _match(_OPTION, state, line)):
        if option["name"] in ("caption", "title"):
            _push(state, "heading", [(option.end(), state.eMarks[line])])
        _leave_out(state, "hidden", line, line)
        line += 1
    return line


def _nested(state: StateBlock, line: int, end: int, indent: int) -> None:
    """Read the lines up to `end` as a document of their own."""
    outer = state.blkIndent, state.lineMax
    indents = (state.sCount[number] for number in range(line, end) if not state.isEmpty(number))
    state.blkIndent, state.lineMax = max(0, min(indents, default=indent)), end
    state.push("container_open", "", 1)
    state.md.block.tokenize(state, line, end)
    state.push("container_close", "", -1)
    state.blkIndent, state.lineMax = outer


def _indented_container(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """An admonition, tab or footnote, whose indented lines are no code."""
    opener = _match(_INDENTED_CONTAINER, state, line)
    if not opener or silent:
        return bool(opener)
    if opener[0].startswith("["):
        _push(state, "heading", [])
        _push(state, "left_out", [opener.span()], reason="hidden")
        shift = state.tShift[line]
        state.tShift[line] = opener.end() - state.bMarks[line]
        _paragraph(state, line, end, False)
        state.tShift[line] = shift
    else:
        _titled(state, line, opener.span("quoted" if opener["quoted"] is not None else "bare"))
        state.line = line + 1
    first = last = state.line
    while last < end and (state.isEmpty(last) or state.sCount[last] > state.sCount[line]):
        last += 1
    _nested(state, first, last, indent=state.sCount[line])
    _push(state, "heading", [])
    state.line = last
    return True


def _marker(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A line that is all markup."""
    marker = _match(_MARKER, state, line)
    if marker and marker["comment"] and (silent or CONTINUATION.match(marker["comment"][1:])):
        return False  # within a paragraph, or with a particle after it, % is a word
    if not marker or silent:
        return bool(marker)
    if marker["title"] is not None:
        _titled(state, line, marker.span("title"))
    else:
        _leave_out(state, "comment" if marker["comment"] else "hidden", line, line)
    state.line = line + 1
    return True


def _table(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    def has_bar(number: int) -> bool:
        return number < end and state.src.find("|", *_span(state, number)) >= 0

    if not (has_bar(line) and has_bar(line + 1) and _match(_DELIMITER_ROW, state, line + 1)):
        return False
    if silent:
        return True
    rows = [line]
    state.line = line + 2
    while has_bar(state.line):
        rows.append(state.line)
        state.line += 1
    for row, number in enumerate(rows, 1):
        for column, span in enumerate(_cells(state.src, *_span(state, number)), 1):
            _push(state, "cell", [span], cell=(row, column))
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


def _paragraph(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A paragraph, which neither a blank line nor any other block interrupts inside a formula or comment."""
    terminators = state.md.block.ruler.getRules("paragraph")
    parent, state.parentType = state.parentType, "paragraph"
    kind = "prose"
    last = _last_of_line(state, line)
    while (following := last + 1) < state.lineMax and not state.isEmpty(following):
        is_indented = state.sCount[following] - state.blkIndent > 3
        if not is_indented and state.sCount[following] >= state.blkIndent and _match(_UNDERLINE, state, following):
            kind = "heading"
            break
        is_lazy = state.sCount[following] < 0  # in a quotation, without its mark
        if not (is_indented or is_lazy) and any(rule(state, following, state.lineMax, True) for rule in terminators):
            break
        last = _last_of_line(state, following)
    _push(state, kind, [_span(state, number) for number in range(line, last + 1)])
    state.line = last + (2 if kind == "heading" else 1)
    state.parentType = parent
    return True


def _last_of_line(state: StateBlock, line: int) -> int:
    """The line on which all that this line opens is closed."""
    position = _span(state, line)[0]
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
        if found - opener.end() > _LONGEST_FORMULA or any(
            has_bare_japanese(part) or "```" in part for part in after_blank_line
        ):
            return None
    elif state.src.find(opener[0], opener.end(), found) >= 0 and not opener["element"]:
        return None  # the partner belongs to a later one
    while line < state.lineMax and state.eMarks[line] < found:
        line += 1
    return (line, found + len(closer)) if line < state.lineMax else None


def _find(state: StateBlock, closer: str, start: int) -> int:
    """`str.find`, which remembers its last answer so that many unclosed openers cost one search."""
    searched_from, found = state.env.get(closer, (len(state.src), -1))
    if start < searched_from or 0 <= found < start:
        found = state.src.find(closer, start)
        state.env[closer] = (start, found)
    return int(found)

"""The block rules for fences, admonitions and footnotes.

GitHub, Zenn, Qiita, MyST, MkDocs and Quarto are all read at once, since their constructs hardly clash.
"""

import re

from markdown_it.rules_block import StateBlock

from nrlib.parsing.documents.markdown.paragraphs import paragraph
from nrlib.parsing.documents.markdown.spans import Span, leave_out, line_span, match_line, push
from nrlib.parsing.documents.markdown.tables import csv_table, list_table
from nrlib.parsing.japanese import CONTINUATION, HIRAGANA, LETTERS

_FENCE = re.compile(r"(?P<fence>`{3,}(?=[^`]*$)|~{3,}|:{3,})[ ]*(?P<info>.*)")
_DIRECTIVE = re.compile(r"\{(?P<name>[\w:-]+)\}[ ]*")
_PROSE_DIRECTIVE = re.compile(
    r"prf:.*|note|warning|tip|hint|important|caution|attention|danger|error|seealso|admonition|dropdown|toggle|margin"
    r"|sidebar|topic|epigraph|card|grid.*|tab.*|figure.*|list-table|csv-table|exercise.*|solution.*|proof|theorem|lemma"
    r"|definition|corollary|proposition|example|remark|glossary|div|container|rubric|aside|only"
)
_UNTITLED_DIRECTIVE = re.compile(r"note|warning|tip|hint|important|caution|attention|danger|error|seealso")
_TABLE_DIRECTIVES = ("list-table", "csv-table")
_CODE_DIRECTIVE = re.compile(r"code.*|sourcecode|literalinclude|eval-rst|raw|toctree|bibliography|mermaid|tikz|image")
_PICTURES = re.compile(r"\{?(?:mermaid|tikz|dot|graphviz|plantuml|image)\b")
_JAPANESE_SENTENCE = re.compile(rf"^[^#/%\"'\n]*[{HIRAGANA}][。．]", re.MULTILINE)
_LIST_ITEM = re.compile(r"(?:[-*+]|\d+[.)])[ ]")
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
    rf"""(?P<hidden>
        \[[^\]^][^\]]*\]:[ ]*(?:<[^>]*>|[!-~]\S*)(?:[ ]+["'(].*["')])?    # a link's address
        | \*\[[^\]]+\]:.* | -+8<-+.*                                     # MkDocs's abbreviation and snippet
        | \([^()\s]+\)= | \+\+\+(?:[ ]*\{{.*\}})?                     # MyST's target and cell
        | \{{:[^{{}}]*\}} | \[(?:TOC|toc)\]                              # attributes, and the contents
    )[ ]*$
    | (?: ///[ ]*(?:[\w-]+[ ]*\|?)?                                       # PyMdown's block
        | \#{{1,6}}(?:　|(?=[{LETTERS}]))                                   # a heading with no space, as Qiita's were
      ) (?P<title>.*)
    | (?P<comment>%(?:[ ].*|[!-~].*)?$)""",
    re.VERBOSE,
)


def _titled(state: StateBlock, line: int, title: Span | None) -> None:
    """A container's first line: its title is a heading, and the rest is hidden."""
    push(state, "heading", [title] if title else [])
    leave_out(state, "hidden", line, line)


def fenced(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Code, a formula, a MyST directive, or the colons that open and close Zenn's, Qiita's and Quarto's containers."""
    fence = match_line(_FENCE, state, line)
    if not fence or silent:
        return bool(fence)
    directive = _DIRECTIVE.match(state.src, fence.start("info"), fence.end())
    name = directive["name"] if directive else fence["info"].strip().partition(":")[0]  # Qiita adds :a title
    needs_closer = directive and (name == "math" or name in _TABLE_DIRECTIVES or _CODE_DIRECTIVE.fullmatch(name))
    if fence["fence"][0] == ":" and not needs_closer:
        if directive:
            state.line = _open_directive(state, line, end, fence, directive)
        else:
            _titled(state, line, _container_title(state, fence, name))
            state.line = line + 1
        return True

    closer = _closing_fence(state, line, end, fence, may_nest=name in ("md", "markdown") or bool(directive))
    if closer is None:  # it takes its paragraph, and any Japanese in that is reported as lost
        state.line = next((number for number in range(line + 1, end) if state.isEmpty(number)), end)
        return True
    body = state.src[state.eMarks[line] : state.bMarks[closer]]
    if name == "math":
        leave_out(state, "hidden", line, line)
        first = _options(state, line + 1, closer)
        on_first_line = [(directive.end(), fence.end())] if directive else []
        push(state, "formula", [*on_first_line, *(line_span(state, number) for number in range(first, closer))])
    elif directive and _holds_prose(name, body):
        first = _open_directive(state, line, closer, fence, directive)
        if name == "list-table":
            list_table(state, first, closer)
        elif name == "csv-table":
            csv_table(state, line + 1, first, closer)
        else:
            _nested(state, first, closer, indent=state.sCount[line])
        push(state, "heading", [])
    else:
        if directive:
            _options(state, line + 1, closer)  # for its caption
        leave_out(state, "picture" if _PICTURES.match(name) else "code", line, closer)
    state.line = closer + 1
    return True


def _open_directive(state: StateBlock, line: int, end: int, fence: re.Match[str], directive: re.Match[str]) -> int:
    """Take a directive's title and options, and return the line after them. A note has no title, but starts there."""
    starts_here = _UNTITLED_DIRECTIVE.fullmatch(directive["name"]) and directive.end() < fence.end()
    if starts_here and line + 1 < end and not match_line(_OPTION, state, line + 1):
        push(state, "heading", [])
        _paragraph_from(state, line, end, directive.end())
        return state.line
    _titled(state, line, _container_title(state, fence, directive["name"]))
    return _options(state, line + 1, end)


def _paragraph_from(state: StateBlock, line: int, end: int, start: int) -> None:
    """A paragraph that begins within its first line, at the offset `start`."""
    shift = state.tShift[line]
    state.tShift[line] = start - state.bMarks[line]
    paragraph(state, line, end, False)
    state.tShift[line] = shift


def _holds_prose(directive: str, body: str) -> bool:
    """Quarto names a language as MyST names a directive, so an unknown name is judged by its body."""
    if _PROSE_DIRECTIVE.fullmatch(directive):
        return True
    return not _CODE_DIRECTIVE.fullmatch(directive) and bool(_JAPANESE_SENTENCE.match(body.lstrip()))


def _closing_fence(state: StateBlock, line: int, end: int, opener: re.Match[str], may_nest: bool) -> int | None:
    """A fence that meets the opening of another like it was never closed. Nor was one that meets the next item."""
    depth = 1
    for number in range(line + 1, end):
        if state.sCount[number] < state.blkIndent and match_line(_LIST_ITEM, state, number):
            return None
        fence = match_line(_FENCE, state, number)
        if not fence or not fence["fence"].startswith(opener["fence"]) or state.sCount[number] > state.sCount[line] + 3:
            continue
        depth += 1 if fence["info"] else -1
        if depth == 0:
            return None if not may_nest and _opens_another(state, line, number, end) else number
        if depth > (2 if may_nest else 1):
            return None
    return None


def _opens_another(state: StateBlock, opener: int, fence: int, end: int) -> bool:
    """Whether a bare fence follows a paragraph of prose and a blank line, and has code directly below it."""
    if not state.isEmpty(fence - 1) or fence + 1 >= end or state.isEmpty(fence + 1):
        return False
    _, _, later_paragraphs = state.src[state.eMarks[opener] : state.bMarks[fence]].partition("\n\n")
    return bool(_JAPANESE_SENTENCE.search(later_paragraphs))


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
    if line < end and state.src[slice(*line_span(state, line))] == "---":
        closers = (n for n in range(line + 1, min(end, line + 30)) if state.src[slice(*line_span(state, n))] == "---")
        if closer := next(closers, None):
            leave_out(state, "hidden", line, closer)
            return closer + 1
    while line < end and (option := match_line(_OPTION, state, line)):
        if option["name"] in ("caption", "title"):
            push(state, "heading", [(option.end(), state.eMarks[line])])
        leave_out(state, "hidden", line, line)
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


def indented(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """An admonition, tab or footnote, whose indented lines are no code."""
    opener = match_line(_INDENTED_CONTAINER, state, line)
    if not opener or silent:
        return bool(opener)
    if opener[0].startswith("["):
        push(state, "heading", [])
        push(state, "left_out", [opener.span()], reason="hidden")
        _paragraph_from(state, line, end, opener.end())
    else:
        _titled(state, line, opener.span("quoted" if opener["quoted"] is not None else "bare"))
        state.line = line + 1
    first = last = state.line
    while last < end and (state.isEmpty(last) or state.sCount[last] > state.sCount[line]):
        last += 1
    _nested(state, first, last, indent=state.sCount[line])
    push(state, "heading", [])
    state.line = last
    return True


def marker_line(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A line that is all markup."""
    marker = match_line(_MARKER, state, line)
    if marker and marker["comment"] and (silent or CONTINUATION.match(marker["comment"][1:])):
        return False  # within a paragraph, or with a particle after it, % is a word
    if not marker or silent:
        return bool(marker)
    if marker["title"] is not None:
        _titled(state, line, marker.span("title"))
    else:
        leave_out(state, "comment" if marker["comment"] else "hidden", line, line)
    state.line = line + 1
    return True

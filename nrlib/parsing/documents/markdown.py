"""The prose of a Markdown file."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from nrlib.parsing.documents.html import html_pieces
from nrlib.parsing.documents.pieces import BREAK, MAX_DEPTH, WALL, Piece, TooDeep, located
from nrlib.parsing.formulas import formula_at

_DOUBLED = re.compile(r"(?<!\\)\\(\\[()\[\]])(?![\d.]+(?:pt|mm|em|ex)\])")  # mdBook writes \\( for \(; \\[2mm] is TeX
_LEVELS = 2 * MAX_DEPTH + 2  # a list is two levels to the library, which silently drops what is deeper than it allows


def markdown_pieces(source: str, asides: bool) -> Iterator[Piece]:
    """Formulas keep their source. Front matter, code blocks and images are left out.

    `asides` are headings, tables and blocks of HTML.
    """
    reader = MarkdownIt("commonmark", {"maxNesting": _LEVELS + 2}).enable("table").use(front_matter_plugin)
    reader.use(amsmath_plugin).use(dollarmath_plugin, allow_blank_lines=False).disable("math_inline")
    reader.inline.ruler.before("escape", "formula", _formula)
    if asides:
        reader.use(footnote_plugin, inline=False, move_to_end=False)
    lines = [*accumulate((len(line) + 1 for line in source.split("\n")), initial=0)]
    tokens, done = reader.parse(_DOUBLED.sub(r"\1", source)), 0
    if any(token.level >= _LEVELS for token in tokens):
        raise TooDeep
    for before, token in pairwise([Token("start", "", 0), *tokens]):
        if token.map and (texts := _texts(token, asides or before.type == "paragraph_open", asides)):
            for piece in located(texts, source, max(done, lines[token.map[0]]), lines[token.map[1]]):
                done = piece.end
                yield piece
            yield BREAK if token.type != "inline" or before.type == "paragraph_open" else WALL


def _texts(token: Token, inline: bool, html: bool) -> list[str]:
    if token.type == "inline" and inline:
        return [_unbroken(text) for child in token.children or [] if (text := _text(child))]
    if token.type.startswith("math_block") or (token.type == "fence" and token.info.strip() == "math"):
        body = _unbroken(token.content.strip())
        return ["$$", body, "$$"] if token.type != "fence" else [f"$${body}$$"]
    if token.type == "amsmath":
        return [_unbroken(token.content)]
    return [piece.text for piece in html_pieces(token.content)] if token.type == "html_block" and html else []


def _unbroken(text: str) -> str:
    """Without blank lines, which would end the paragraph inside a formula."""
    return re.sub(r"\n\s*\n", "\n", text)


def _formula(state: StateInline, silent: bool) -> bool:
    """Take a formula whole, before Markdown reads its backslashes as escapes and its stars as emphasis."""
    if not (formula := formula_at(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("text", "", 0).content = formula
    state.pos += len(formula)
    return True


def _text(token: Token) -> str:
    if token.type == "code_inline":  # a word in its sentence; its dollars open no formula
        return token.content.replace("$", r"\$")
    return token.content if token.type == "text" else "\n" if token.type.endswith("break") else ""

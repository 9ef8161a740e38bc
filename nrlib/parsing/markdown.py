"""The prose of a Markdown file."""

import re
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from nrlib.parsing.formulas import formula_at

_DOUBLED = re.compile(r"(?<!\\)\\(\\[()\[\]])(?![\d.]+(?:pt|mm|em|ex)\])")  # mdBook writes \\( for \(; \\[2mm] is TeX


def markdown_paragraphs(source: str) -> list[str]:
    """Formulas keep their source. Headings, front matter, code, tables, images and HTML are left out."""
    reader = MarkdownIt("commonmark").enable("table").use(front_matter_plugin).use(amsmath_plugin)
    reader.use(dollarmath_plugin, allow_blank_lines=False).disable("math_inline")
    reader.inline.ruler.before("escape", "formula", _formula)
    paragraphs = []
    for before, token in pairwise([Token("start", "", 0), *reader.parse(_DOUBLED.sub(r"\1", source))]):
        if token.type == "inline" and before.type == "paragraph_open":
            paragraphs.append("".join(map(_text, token.children or [])))
        elif token.type.startswith("math_block") or (token.type == "fence" and token.info.strip() == "math"):
            paragraphs.append(f"$${token.content.strip()}$$")
        elif token.type == "amsmath":
            paragraphs.append(token.content)
    return paragraphs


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

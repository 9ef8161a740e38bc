"""The prose of a LaTeX file."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from pylatexenc import latexwalker, macrospec

_BREAK = "\n\n"
_MATH = re.compile(r"(equation|eqnarray|align|alignat|flalign|gather|multline|displaymath|math)\*?")
_NOT_PROSE = re.compile(
    r"(tikz\w+|picture|forest|prooftree|tabular\w*|table|\w*figure|verbatim|alltt|lstlisting|minted|terminal"
    r"|algorithm\w*|thebibliography|comment)\*?"
)
_STYLES = {"emph", "textbf", "textit", "textsf", "textgt", "textrm", "text", "underline", "mbox"}
_BREAKS = {"item", "par", "part", "chapter", "section", "subsection", "subsubsection", "paragraph"}
# Macros that pylatexenc does not know, whose arguments would otherwise be read as prose.
_ARGUMENTS = {"index": "[{", "footnote": "[{", "footnotetext": "[{", "caption": "[{", "href": "{", "pageref": "{"}


def latex_paragraphs(source: str) -> list[str]:
    """Formulas keep their source. Headings, footnotes, comments, code, tables and pictures are left out."""
    context = latexwalker.get_default_latex_context_db()
    context.add_context_category("nrlib", [macrospec.MacroSpec(*spec) for spec in _ARGUMENTS.items()], prepend=True)
    nodes, _, _ = latexwalker.LatexWalker(source, context, tolerant_parsing=True).get_latex_nodes()
    body = [node for node in nodes if getattr(node, "environmentname", "") == "document"]
    return re.split(r"\n\s*\n", "".join(_prose(body or nodes)))


def _prose(nodes: Sequence[Any]) -> Iterator[str]:
    for node in nodes:
        match node:
            case latexwalker.LatexCharsNode():
                yield node.chars
            case latexwalker.LatexGroupNode():
                yield from _prose(node.nodelist)
            case latexwalker.LatexMathNode():
                yield _formula(node)
            case latexwalker.LatexEnvironmentNode() if _MATH.fullmatch(node.environmentname):
                yield _formula(node)
            case latexwalker.LatexEnvironmentNode() if not _NOT_PROSE.fullmatch(node.environmentname):
                # A theorem's [title] or a box's {width} stands right after \begin{…}.
                inner = re.sub(r"\A\[[^\]\n]*\]", "", "".join(_prose(_after_arguments(node.nodelist))))
                yield f"{_BREAK}{inner}{_BREAK}"
            case latexwalker.LatexMacroNode(macroname=name) if name in _STYLES and node.nodeargd:
                yield from _prose(node.nodeargd.argnlist)
            case latexwalker.LatexMacroNode(macroname=name):
                yield (
                    _BREAK if name in _BREAKS else {"%": "%", "&": "&", "#": "#", "$": r"\$", "\\": "\n"}.get(name, "")
                )
            case latexwalker.LatexCommentNode() if node.comment_post_space.count("\n") > 1:
                yield _BREAK


def _after_arguments(nodes: Sequence[Any]) -> Sequence[Any]:
    first = next((i for i, node in enumerate(nodes) if not isinstance(node, latexwalker.LatexGroupNode)), 0)
    return nodes[first:]


def _formula(node: Any) -> str:
    return " ".join(re.sub(r"(?<!\\)%.*", "", node.latex_verbatim()).split())

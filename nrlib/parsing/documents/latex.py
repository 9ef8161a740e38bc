"""The prose of a LaTeX file."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from pylatexenc import latexwalker, macrospec

from nrlib.parsing.documents.pieces import BREAK, MAX_DEPTH, WALL, Piece, TooDeep

_MATH = re.compile(r"(equation|eqnarray|align|alignat|flalign|gather|multline|displaymath|math)\*?")
_NOT_PROSE = re.compile(
    r"(tikz\w+|picture|forest|prooftree|tabular\w*|table|\w*figure|verbatim|alltt|lstlisting|minted|terminal"
    r"|algorithm\w*|thebibliography|comment)\*?"
)
_STYLES = {"emph", "textbf", "textit", "textsf", "textgt", "textrm", "text", "underline", "mbox"}
_HEADINGS = {"part", "chapter", "section", "subsection", "subsubsection", "paragraph"}
_ASIDES = {*_HEADINGS, "footnote", "footnotetext", "caption"}
_REFERENCES = {"ref": "*", **dict.fromkeys(["eqref", "autoref", "cref", "Cref"], "(*)")}  # their numbers are unknown
_SYMBOLS = {"%": "%", "&": "&", "#": "#", "$": r"\$", "\\": "\n"}
# Macros that pylatexenc does not know, whose arguments would otherwise be read as prose.
_ARGUMENTS = {"index": "[{", "footnote": "[{", "footnotetext": "[{", "caption": "[{", "href": "{", "pageref": "{"}


def latex_pieces(source: str, asides: bool) -> Iterator[Piece]:
    """Formulas keep their source. Comments, code, tables and pictures are left out.

    `asides` are references, coloured text, and headings and footnotes, which come last so as not to cut a sentence.
    """
    context = latexwalker.get_default_latex_context_db()
    context.add_context_category("nrlib", [macrospec.MacroSpec(*spec) for spec in _ARGUMENTS.items()], prepend=True)
    marks = re.findall(r"\\(?:begin|end|.)|%.*|[{}]", source)
    if max(accumulate(((m in ("{", r"\begin")) - (m in ("}", r"\end")) for m in marks), initial=0)) > MAX_DEPTH:
        raise TooDeep
    nodes, _, _ = latexwalker.LatexWalker(source, context, tolerant_parsing=True).get_latex_nodes()
    body = [node for node in nodes if getattr(node, "environmentname", "") == "document"]
    later: list[Any] | None = [] if asides else None
    yield from _prose(body or nodes, later)
    for node in later or []:
        yield WALL
        yield from _prose([node], [])


def _prose(nodes: Sequence[Any], asides: list[Any] | None) -> Iterator[Piece]:
    for node in nodes:
        match node:
            case latexwalker.LatexCharsNode():
                yield Piece.at(node.chars, node.pos)
            case latexwalker.LatexGroupNode():
                yield from _prose(node.nodelist, asides)
            case latexwalker.LatexMathNode():
                yield _formula(node)
            case latexwalker.LatexEnvironmentNode() if _MATH.fullmatch(node.environmentname):
                yield _formula(node)
            case latexwalker.LatexEnvironmentNode() if not _NOT_PROSE.fullmatch(node.environmentname):
                yield from (BREAK, *_untitled(list(_prose(_after_arguments(node.nodelist), asides))), BREAK)
            case latexwalker.LatexMacroNode(macroname=name) if name in _STYLES and node.nodeargd:
                yield from _prose(node.nodeargd.argnlist, asides)
            case latexwalker.LatexMacroNode(macroname="textcolor") if node.nodeargd and asides is not None:
                yield from _prose(node.nodeargd.argnlist[-1:], asides)
            case latexwalker.LatexMacroNode(macroname=name) if name in _REFERENCES and asides is not None:
                yield Piece(_REFERENCES[name], node.pos, node.pos + node.len)
            case latexwalker.LatexMacroNode(macroname=name):
                if name in _ASIDES and node.nodeargd and asides is not None:
                    asides += node.nodeargd.argnlist[-1:]
                symbol = Piece(_SYMBOLS.get(name, ""), node.pos, node.pos + 2)
                yield BREAK if name in {"item", "par", *_HEADINGS} else symbol
            case latexwalker.LatexCommentNode() if node.comment_post_space.count("\n") > 1:
                yield BREAK


def _after_arguments(nodes: Sequence[Any]) -> Sequence[Any]:
    """A box's {width} stands right after its \\begin."""
    first = next((i for i, node in enumerate(nodes) if not isinstance(node, latexwalker.LatexGroupNode)), 0)
    return nodes[first:]


def _untitled(pieces: list[Piece]) -> Iterator[Piece]:
    """So does a theorem's [title]."""
    title = re.match(r"\[[^\]\n]*\]", "".join(piece.text for piece in pieces))
    left = title.end() if title else 0
    for piece in pieces:
        yield Piece(piece.text[left:], piece.start + left, piece.end) if left else piece
        left = max(0, left - len(piece.text))


def _formula(node: Any) -> Piece:
    return Piece(" ".join(re.sub(r"(?<!\\)%.*", "", node.latex_verbatim()).split()), node.pos, node.pos + node.len)

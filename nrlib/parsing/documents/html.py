"""The prose of an HTML page. MathML and MathJax's formulas keep their source."""

import re
from html import unescape
from html.parser import HTMLParser
from itertools import accumulate

from nrlib.parsing.documents.pieces import BREAK, WALL, Piece

_NOT_PROSE = {"title", "script", "style", "pre", "nav", "svg", "template", "noscript", "textarea", "rt", "rp", "button"}
_INLINE = {"a", "abbr", "b", "big", "br", "cite", "code", "del", "dfn", "em", "font", "i", "img", "ins", "kbd", "mark"}
_INLINE |= {"math", "q", "rb", "rp", "rt", "ruby", "s", "script", "small", "span", "strong", "sub", "sup", "time", "tt"}
_INLINE |= {"u", "var", "wbr", "mjx-container", "mjx-math", "mjx-assistive-mml", "svg", "samp", "nobr", "label"}
_EMPTY = {"br", "hr", "img", "input", "link", "meta", "wbr", "source", "col", "area"}
_LESS = "\ue002"  # stands in for the < of `$a<b$`, which would open a tag
_IN_FORMULA = re.compile(r"""<(?=[a-zA-Z][^\s<>"']{0,80}(?:<[^\s<>"'/]{1,80})*(?:\$|\\\)))""")


def html_pieces(source: str) -> list[Piece]:
    """Scripts, styles, comments, code blocks, navigation and ruby readings are left out."""
    reader = _Reader(source)
    reader.feed(_IN_FORMULA.sub(_LESS, source))
    reader.close()
    return reader.pieces


class _Reader(HTMLParser):
    def __init__(self, source: str) -> None:
        super().__init__()
        self.source, self.pieces = source, [BREAK]
        self.lines = list(accumulate((len(line) + 1 for line in source.split("\n")), initial=0))
        self.inside, self.depth, self.opened = "", 0, 0  # the element that is skipped or taken whole
        self.dollars = ""  # in a script that holds a formula
        self.in_code = False

    @property
    def here(self) -> int:
        line, column = self.getpos()
        return self.lines[line - 1] + column

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        hidden = tag not in _EMPTY and (given.get("aria-hidden") == "true" or "hidden" in given)
        if self.inside:
            self.depth += tag == self.inside
        elif tag in _NOT_PROSE or tag == "math" or hidden:
            self.inside, self.depth, self.opened, kind = tag, 1, self.here, given.get("type") or ""
            self.dollars = ("$$" if "display" in kind else "$") if kind.startswith("math/tex") else ""
        elif tag in ("sup", "sub"):
            self.pieces.append(Piece.at("^" if tag == "sup" else "_", self.here))
        self._boundary(tag, opening=True)

    def handle_endtag(self, tag: str) -> None:
        if tag == "ruby" and self.inside in ("rt", "rp"):  # their end tags are optional
            self.inside = ""
        elif tag == self.inside:
            self.depth -= 1
            if not self.depth:
                self.inside, end = "", self.source.find(">", self.here) + 1
                if tag == "math":
                    self.pieces.append(Piece(" ".join(self.source[self.opened : end].split()), self.opened, end))
        self._boundary(tag, opening=False)

    def handle_data(self, data: str) -> None:
        start, text = self.here, data.replace(_LESS, "<")
        if self.inside and self.dollars:
            self.pieces.append(Piece(self.dollars + " ".join(text.split()) + self.dollars, start, start + len(text)))
        elif not self.inside:
            for part in self._as_written(text, start):
                if part.text.strip() or not self.pieces[-1].text.isspace():  # blank lines mean nothing in HTML
                    self.pieces.append(part._replace(text=part.text.replace("$", r"\$")) if self.in_code else part)

    def _as_written(self, text: str, start: int) -> list[Piece]:
        """The text as words, spaces and entities, each at its own place."""
        pieces, length = [], 0
        for match in re.compile(r"&#?\w+;?|\s+|&|<|[^&<\s]+").finditer(self.source, start):
            if length >= len(text):
                break
            word = unescape(match[0])
            length += len(word)
            pieces.append(Piece("\n" if word.isspace() and "\n" in word else word, *match.span()))
        return pieces

    def _boundary(self, tag: str, opening: bool) -> None:
        if tag == "code":
            self.in_code = opening
        if tag not in _INLINE and self.inside in ("", tag):
            self.pieces.append(WALL if re.fullmatch(r"h\d|t[dh]|caption", tag) and not opening else BREAK)

"""An HTML source as numbered parts, so that the nodes of its tree can be traced back to it.

An HTML5 parser keeps no offsets for text, and takes the `<` of `$a<b$` for a tag. So it is given a skeleton: the
page's tags, with a number in place of each run of text.
"""

import re
from typing import NamedTuple

from nrlib.parsing.formulas import formula_end

PART = "data-nrlib-part"  # the attribute that gives a start tag's number
NUMBER = re.compile(r"#(\d+);")  # what stands for a run of text

# A value that has lost its closing quotation mark ends with its tag.
_VALUE = r""" "[^"<]*+" | "[^"]{0,20000}+"(?=[\s/>]) | '[^'<]*+' | [^\s"'<>]++ | (?P<unclosed>["'][^"'<>]*+(?=>)) """
TAG = re.compile(
    rf"""<(?P<closing>/)?(?P<name>[A-Za-z][A-Za-z0-9:-]*+)
    (?P<attributes> (?: (?:[\s/]|(?<=["']))[\s/]*+ [A-Za-z_:@][A-Za-z0-9_:.-]*+ (?:\s*=\s*(?:{_VALUE}))? [,;"]* )*+ )
    [\s/]*>""",
    re.VERBOSE,
)
_MARKUP = re.compile(r"<|\\[\\$(\[]|\$|\\begin\{")
# A comment may hold another, if a second --> shows that it was meant to. Otherwise it was left unclosed.
_NO_MARK = r"(?:[^<-]++|<(?!!--)|-(?!->))*+"
_COMMENT = re.compile(rf"<!(?=--){_NO_MARK}(?:-->|<!--{_NO_MARK}-->(?={_NO_MARK}(?:<!--{_NO_MARK}-->{_NO_MARK})?-->))")
_DECLARATION = re.compile(r"<(?:!(?!--)|\?)[^<>]*>")
_CERTAIN_TAG = re.compile(r"</[a-z]|<!--|<(?:p|div|li|t[dhr]|d[dt]|h\d)>|<[a-z]+\s+[a-z-]+=[\"']", re.IGNORECASE)
_LINE_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_RAW_TEXT = {"script", "style", "title", "textarea", "xmp", "iframe", "noembed", "noframes"}  # they hold no tags
_CODE = {"pre", "code"}  # dollars open no formula in these


class Part(NamedTuple):
    kind: str  # tag, text, formula (MathML) or comment
    start: int
    end: int


class Skeleton:
    """`html` is for the parser, and `parts` are what its numbers stand for."""

    def __init__(self, text: str) -> None:
        self.parts: list[Part] = []
        self.closed: set[str] = set()  # the elements that have an end tag somewhere
        self._text = text
        self._html: list[str] = []
        self._done = 0  # characters of the text
        self._never_found: set[str] = set()
        self._in_code = False
        position = 0
        while markup := _MARKUP.search(text, position):
            position = self._markup(markup.start()) if markup[0] == "<" else self._formula(markup)
        self._text_up_to(len(text))
        self.html = "".join(self._html)

    def _formula(self, opener: re.Match[str]) -> int:
        """Pass over a formula, whose `<` opens no tag. Only its line breaks are markup."""
        end = None if self._in_code else formula_end(self._text, opener.start())
        if end is None or _CERTAIN_TAG.search(self._text, opener.start(), end):
            return opener.end()
        for line_break in _LINE_BREAK.finditer(self._text, opener.start(), end):
            self._add("tag", *line_break.span(), " ")
        return end

    def _markup(self, start: int) -> int:
        """Take what starts with the `<` at `start`, and say where to go on. What is not well formed is text."""
        if self._text.startswith("<!--", start):
            comment = _COMMENT.match(self._text, start)
            return self._add("comment", *comment.span(), "") if comment else self._add("tag", start, start + 4, "")
        if declaration := _DECLARATION.match(self._text, start):
            return self._add("comment", start, declaration.end(), declaration[0])
        tag = TAG.match(self._text, start)
        if not tag:
            return start + 1
        name = tag["name"].lower()
        self._in_code = not tag["closing"] if name in _CODE else self._in_code and name != "p"
        if tag["closing"]:
            self.closed.add(name)
            return self._add("tag", start, tag.end(), f"</{name}>")
        if name == "math" and (end := formula_end(self._text, start)):
            return self._add("formula", start, end)
        return self._start_tag(tag, name)

    def _start_tag(self, tag: re.Match[str], name: str) -> int:
        self._text_up_to(tag.start())
        attributes = ">" if tag["unclosed"] else self._text[tag.end("name") : tag.end()]
        numbered = f"<{name} {PART}={len(self.parts)} {attributes}"
        if name not in _RAW_TEXT:
            return self._add("tag", *tag.span(), numbered)
        closer = None if tag[0].endswith("/>") else self._find(f"</{name}", tag.end())
        self._add("tag", *tag.span(), numbered if closer else "")  # an unclosed one would swallow the page
        return closer.start() if closer else tag.end()

    def _find(self, closer: str, start: int) -> re.Match[str] | None:
        found = None if closer in self._never_found else re.compile(closer, re.IGNORECASE).search(self._text, start)
        if not found:
            self._never_found.add(closer)
        return found

    def _add(self, kind: str, start: int, end: int, html: str | None = None) -> int:
        self._text_up_to(start)
        self._html.append(f"#{len(self.parts)};" if html is None else html)
        self.parts.append(Part(kind, start, end))
        self._done = end
        return end

    def _text_up_to(self, end: int) -> None:
        start, self._done = self._done, end
        if text := self._text[start:end]:
            if text.strip():
                self._html.append(f"#{len(self.parts)};")
                self.parts.append(Part("text", start, end))
            else:
                self._html.append("\n" if "\n" in text else " ")

"""The prose of an HTML page, as a browser shows it. MathML and MathJax's formulas keep their source."""

import re
from collections.abc import Callable, Iterator
from html import unescape

import turbohtml
from turbohtml import Element, Node, Text

from nrlib.parsing.documents.html.images import image_formula
from nrlib.parsing.documents.html.tables import Table
from nrlib.parsing.documents.html.tags import NUMBER, PART, Part, Skeleton
from nrlib.parsing.documents.pieces import BLANK, HARD_BREAK, SOFT_BREAK, Reading, Reason, Source, as_word
from nrlib.parsing.japanese import JAPANESE

BLOCKS = frozenset(
    "address article aside blockquote body center details div dl fieldset figure footer form header hr main "  # noqa: SIM905
    "ol p section ul".split()
)
WALLED = frozenset("caption dd dt figcaption h1 h2 h3 h4 h5 h6 legend li option summary table td th tr".split())  # noqa: SIM905
LEFT_OUT: dict[str, Reason] = {
    **dict.fromkeys(["pre", "xmp", "script", "style", "textarea"], "code"),
    **dict.fromkeys(["svg", "canvas", "video", "audio", "iframe"], "picture"),
    **dict.fromkeys(["nav", "button", "template", "noscript", "noembed", "noframes", "rt", "rp", "rtc"], "hidden"),
    "title": "front matter",
}
_CODE = {"code", "kbd", "samp", "tt"}
INVISIBLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
# Numbers, permalinks and citation marks of Sphinx, MediaWiki, Pandoc and the like, and MathJax's copies of a formula.
_DECORATION = re.compile(
    r"eqno|headerlink|anchor(?:js)?-link|header-anchor|(?:header-)?section-number|caption-number|footnote-(?:back)?ref(?:erence)?"
    r"|footnote-back|fn-bracket|backrefs|mw-editsection|mw-cite-backlink|sr-only|visually-hidden|screen-reader-text"
    r"|tocnumber|katex-html|MathJax_Preview|MathJax_Display|MathJax_CHTML|MathJax_SVG"
)
_HIDDEN_ROLES = {"navigation", "search", "doc-noteref", "doc-backlink"}
_TITLE = re.compile(r"[\w-]*-title|rubric")  # the class of a box's title
_FORMULA_TABLE = re.compile(r"numblk|equation|eqn")  # one that sets a number beside a formula
_EQUATION_NUMBER = re.compile(r"\s*[(（][\w.-]{1,10}[)）]\s*")
_CITATION = re.compile(r"\s*(?:\[[^\]]*\]|[*＊※†]\d*|[(（]?注\s*\d*[)）]?|\d+(?:[,-]\d+)*\))+\s*")
_NOTE_MARK = re.compile(r"[*＊※†]\d+</a>")  # a link to a footnote
_TEXT = re.compile(r"(?P<entity>&#?[A-Za-z0-9]+;?)|(?P<reference>\\(?:eq)?ref\{[^{}]*+\})|[&\\]|[^&\\]+")

Step = Node | Callable[[], None]


def read_html(text: str, offset: int, source: Source, reading: Reading) -> None:
    """Read `text`: a page, or the HTML that starts at `offset` in a source of another markup."""
    _Reader(text, offset, source, reading).read()


class _Reader:
    def __init__(self, text: str, offset: int, source: Source, reading: Reading) -> None:
        self.text = text
        self.offset = offset
        self.source = source
        self.reading = reading
        self.skeleton = Skeleton(text)
        self.tables = [Table()]
        self.in_code = False
        self.has_term = False  # MediaWiki indents a formula as a definition that has no term
        self.in_formula = False
        self.in_formula_table = False

    def read(self) -> None:
        # Old pages nest unclosed elements hundreds deep, so the walk keeps its own stack.
        steps: list[Step] = list(reversed(turbohtml.parse(self.skeleton.html).children))
        while steps:
            step = steps.pop()
            if isinstance(step, Element):
                steps += reversed(self._element(step))
            elif isinstance(step, Text):
                self._text(step.data)
            elif not isinstance(step, Node):
                step()
        for part in self.skeleton.parts:
            if part.kind in ("tag", "comment"):
                self._leave_out("comment" if part.kind == "comment" else "hidden", part.start, part.end)

    def _element(self, element: Element) -> list[Step]:
        """Start to read an element, and return the steps that remain."""
        tag, reading = element.tag, self.reading
        if tag in ("dl", "dt"):
            self.has_term = tag == "dt"
        if tag == "img":
            self._image(element)
        elif tag == "script" and (kind := element.attr("type") or "").startswith("math/tex"):
            self._script_formula(element, dollars="$$" if "display" in kind else "$")
        elif reason := self._reason_to_leave_out(element):
            return self._leave_out_element(reason, element)
        elif tag in ("span", "eq", "eqn", "mjx-container") and (steps := self._formula(element)) is not None:
            return steps
        elif tag == "table" and self._is_formula_table(element):
            return self._formula_table(element)
        elif tag in ("tr", "td") and self.in_formula_table:
            return [] if _EQUATION_NUMBER.fullmatch(self._short_text(element)) else list(element.children)
        elif tag == "br":
            reading.space(HARD_BREAK)
        elif tag in ("sup", "sub"):
            return self._script(element)
        elif tag in _CODE and not self.in_code:
            self.in_code = True
            return [*element.children, self._end_code]
        elif (tag in WALLED and (tag != "dd" or self.has_term)) or (tag in BLOCKS and _has_class(element, _TITLE)):
            return self._walled(element)
        elif tag == "dd" or (tag in BLOCKS and tag != "body"):
            reading.end_paragraph()
            return [*element.children, reading.end_paragraph]
        else:
            return list(element.children)
        return []

    def _end_code(self) -> None:
        self.in_code = False

    def _formula(self, element: Element) -> list[Step] | None:
        """The steps for a formula that has no delimiters, or None if the element is no such formula."""
        classes = (element.attr("class") or "").split()
        tag = self._start_tag(element)
        is_drawn = "katex" in classes or element.tag == "mjx-container"
        if not tag or not (is_drawn or {"texhtml", "zenn-katex"} & set(classes)):
            return None
        parts = list(self._parts(element))
        if is_drawn:
            if any(part.kind == "formula" for part in parts):
                return None
            self._add(BLANK, tag.start, tag.end)
            return self._leave_out_element("picture", element)
        text = self._short_text(element)
        if not text.strip() or "$" in text or JAPANESE.search(text) or self.in_formula:
            return None
        end = max(part.end for part in parts)
        self._add("$", tag.start, tag.end)
        self.in_formula = True

        def close() -> None:
            self._add("$", end - 1, end)
            self.in_formula = False

        return [*element.children, close]

    def _is_formula_table(self, table: Element) -> bool:
        if self.in_formula_table or not _FORMULA_TABLE.search(table.attr("class") or ""):
            return False
        return "table" in self.skeleton.closed and not JAPANESE.search(self._short_text(table))

    def _formula_table(self, table: Element) -> list[Step]:
        self.reading.end_paragraph()
        self.in_formula_table = True

        def close() -> None:
            self.reading.end_paragraph()
            self.in_formula_table = False

        return [*table.children, close]

    def _walled(self, element: Element) -> list[Step]:
        reading = self.reading
        cell_around = reading.cell
        reading.wall()
        if element.tag == "table":
            self.tables.append(Table())
        elif element.tag == "tr":
            self.tables[-1].next_row()
        elif element.tag in ("td", "th"):
            reading.cell = self.tables[-1].next_cell(element)

        def close() -> None:
            reading.wall()
            reading.cell = cell_around
            if element.tag == "table":
                self.tables.pop()

        return [*element.children, close]

    def _reason_to_leave_out(self, element: Element) -> Reason | None:
        if element.tag in LEFT_OUT:
            return LEFT_OUT[element.tag]
        if element.tag in ("html", "body"):  # hidden only until a script has run
            return None
        classes = (element.attr("class") or "").split()
        if self.in_formula:  # where even a fraction's bar is marked as for screen readers only
            return None
        is_decoration = any(map(_DECORATION.fullmatch, classes)) or ("MathJax" in classes and element.tag == "span")
        is_citation = element.tag == "sup" and self._is_citation(element, classes)
        is_note_mark = element.tag == "a" and bool(_NOTE_MARK.match(self.text, self._content_start(element)))
        is_hidden = element.attr("aria-hidden") == "true" or element.attr("role") in _HIDDEN_ROLES
        return "hidden" if is_decoration or is_citation or is_note_mark or is_hidden or _is_invisible(element) else None

    def _content_start(self, element: Element) -> int:
        tag = self._start_tag(element)
        return tag.end if tag else len(self.text)

    def _is_citation(self, sup: Element, classes: list[str]) -> bool:
        is_link = any(isinstance(node, Element) and node.tag == "a" for node in [sup.parent, *sup.children])
        return is_link or "reference" in classes or bool(_CITATION.fullmatch(self._short_text(sup)))

    def _leave_out_element(self, reason: Reason, element: Element) -> list[Step]:
        """An element that the author forgot to close ends at its first block, and not with the page."""
        children: list[Step] = list(element.children)
        count = len(children)
        if element.tag not in self.skeleton.closed and element.tag in LEFT_OUT:
            blocks = (n for n, child in enumerate(children) if isinstance(child, Element) and child.tag in BLOCKS)
            count = next(blocks, count)
        parts = [part for child in element.children[:count] for part in self._parts(child)]
        if parts:
            self._leave_out(reason, min(part.start for part in parts), max(part.end for part in parts))
        if element.tag == "pre":
            self.reading.end_paragraph()
        return children[count:]

    def _script(self, element: Element) -> list[Step]:
        """A superscript or subscript, written as in TeX. One with Japanese is a remark, and stays as it is."""
        text = self._short_text(element).strip()
        tag = self._start_tag(element)
        if not text or JAPANESE.search(text) or not tag:
            return list(element.children)
        mark = "^" if element.tag == "sup" else "_"
        if len(text) == 1 or text.isdigit():
            self._add(mark, tag.start, tag.end)
            return list(element.children)
        self._add(mark + "{", tag.start, tag.end)
        end = max(part.end for part in self._parts(element))
        return [*element.children, lambda: self._add("}", end - 1, end)]

    def _image(self, image: Element) -> None:
        tag = self._start_tag(image)
        if not tag or _is_invisible(image):
            return
        parent = image.parent
        around = (parent.attr("class") or "") if isinstance(parent, Element) and _has_few_siblings(image) else ""
        classes = f"{image.attr('class') or ''} {around}"
        if formula := image_formula(image.attr("alt") or "", image.attr("src") or "", classes):
            self._add(formula, tag.start, tag.end)
        else:
            self._leave_out("picture", tag.start, tag.end)
            if self.reading.lacks_word(self.text, tag.end):
                self._add(BLANK, tag.start, tag.end)

    def _script_formula(self, script: Element, dollars: str) -> None:
        for part in self._parts(script):
            body = re.sub(r"%\s*<!\[CDATA\[|%\s*\]\]>", "", self.text[part.start : part.end])
            self._add(dollars + " ".join(body.split()) + dollars, part.start, part.end)

    def _text(self, data: str) -> None:
        for index, between in enumerate(NUMBER.split(data)):
            if index % 2:
                self._prose(self.skeleton.parts[int(between)])
            elif between:
                self.reading.space(SOFT_BREAK if "\n" in between else " ")

    def _prose(self, part: Part) -> None:
        if part.kind == "formula":
            self._add(" ".join(self.text[part.start : part.end].split()), part.start, part.end)
            return
        for match in _TEXT.finditer(self.text, part.start, part.end):
            if match["reference"] and not self.in_code:  # MathJax's, whose number is unknown
                self._add("(*)", *match.span())
                self._leave_out("hidden", *match.span())
                continue
            text = unescape(match[0]) if match["entity"] else match[0]
            self._add(as_word(text) if self.in_code and "$" in text else text.replace("\n", SOFT_BREAK), *match.span())

    def _parts(self, node: Node) -> Iterator[Part]:
        """The runs of text in a node, in no order."""
        nodes = [node]
        while nodes:
            node = nodes.pop()
            if isinstance(node, Text):
                yield from (self.skeleton.parts[int(number)] for number in NUMBER.findall(node.data))
            nodes += node.children

    def _short_text(self, element: Element) -> str:
        """The text of an element such as `sup`, or nothing if it was left unclosed around much more."""
        if element.tag not in self.skeleton.closed:
            return ""
        return "".join(self.text[part.start : part.end] for part in sorted(self._parts(element), key=lambda p: p.start))

    def _start_tag(self, element: Element) -> Part | None:
        number = element.attr(PART)
        return self.skeleton.parts[int(number)] if number else None

    def _add(self, text: str, start: int, end: int) -> None:
        self.reading.add(text, self.source, self.offset + start, self.offset + end)

    def _leave_out(self, reason: Reason, start: int, end: int) -> None:
        self.reading.leave_out(reason, self.source, self.offset + start, self.offset + end)


def _has_class(element: Element, names: re.Pattern[str]) -> bool:
    return any(map(names.fullmatch, (element.attr("class") or "").split()))


def _has_few_siblings(node: Node) -> bool:
    """Whether it has at most one on each side. Counting them all would make a paragraph of images slow."""
    before, after = node.previous_sibling, node.next_sibling
    return (before is None or before.previous_sibling is None) and (after is None or after.next_sibling is None)


def _is_invisible(element: Element) -> bool:
    return "hidden" in element.attrs or bool(INVISIBLE.search(element.attr("style") or ""))

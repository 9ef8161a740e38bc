"""The text of one Markdown block.

CommonMark's own rules do not serve here: they keep no offsets, read a formula's stars and backslashes as markup, take
2*3*4 for emphasis, and see none in **「語」**と. So formulas are taken first, and emphasis needs only a partner.
"""

import re
from html import unescape
from typing import NamedTuple

from nrlib.parsing.documents.html.images import image_formula
from nrlib.parsing.documents.html.reader import BLOCKS, INVISIBLE, LEFT_OUT, WALLED, read_html
from nrlib.parsing.documents.html.tags import TAG
from nrlib.parsing.documents.pieces import BLANK, HARD_BREAK, SOFT_BREAK, Piece, Reading, Reason, Source, as_word
from nrlib.parsing.formulas import formula_end, has_bare_japanese
from nrlib.parsing.japanese import CONTINUATION

_MARKUP = re.compile(
    r"""
    (?P<quoted_formula> \$` (?P<github>[^`]++) `\$ | \{math\}` (?P<myst>[^`]++) ` )
    | (?P<role> \{(?P<role_name>[a-z][\w:-]*+)\} ` (?P<target>[^`]++) ` )
    | (?P<code> `++ )
    | (?P<doubled> \\\\[(\[] )
    | (?P<environment> \\(?:begin|end)\{(?P<environment_name>[a-zA-Z]++\*?)\} )
    | (?P<formula> \$ | \\[(\[] )
    | (?P<line_break> (?:\\|[ ][ ])?\n\s* )
    | (?P<escape> \\(?!@ref\()[!-/:-@\[-`{-~] )
    | (?P<reference>
        \\[a-zA-Z]{0,5}ref\{[^{}\n]*+\} | \\@ref\([^\s()]*+\)
        | (?<![A-Za-z0-9])@(?:eq|fig|tbl|sec|thm|lem|cor|prp|def|exm|exr)-(?:[A-Za-z0-9_-]++|\w++(?=[\s\]]))
        | <project:[^\s<>]++> | \[\]\([^\s()]++\)                                         # MyST fills in the text
    )
    | (?P<styled>                                                                         # Pandoc passes TeX through
        (?: \\(?:emph|text[a-z]{2}|underline|(?P<note>footnote)|(?P<section>(?:sub)*section\*?))\{
            | \{\\(?:bf|it|em|gt)[ ] )
        (?P<styled_text> (?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\})*+ ) \}
    )
    | (?P<entity> &\#?[A-Za-z0-9]++; )
    | (?P<comment> <!-- )
    | (?P<address> <(?:https?|mailto):[^\s<>]++> | https?://[!#-'+-;=?-Z^-z~]++ )
    | (?P<tag> < )
    | (?P<liquid> \{%-?[ ]*(?P<block>highlight|comment)\b )
    | (?P<hidden>
        \{%[^{}]{0,500}?%\} | \{\{[<%][^{}]{0,500}?[>%]\}\} | @\{[\w. ]++\}               # templates
        | \{(?::|[ ]?[.\#](?=[^\W\d]))[^{}\n]*+\} | \{[a-z-]++=[^{}\n]*+\}                # attributes
        | \[\^[^\[\]\s]++\] | \[-?@[^\[\]\n]++\] | @\[[a-z]++\]\([^\s()]*+\)              # footnotes, citations, embeds
        | \\(?:index|label|[hv]space)\{(?:[^{}]|\{[^{}]*+\})*+\}                          # TeX that prints nothing
        | \\(?:noindent|newpage|clearpage|centering|(?:big|med|small)skip)(?![a-zA-Z])
        | ^\[[ xX]\][ ] | ^(?:Table)?:[ ]                                                 # tasks, definitions, captions
    )
    | (?P<alert> ^\[![A-Za-z]++\][-+]? )
    | (?P<opening> [!^]?\[ )
    | (?P<closing> \] )
    | (?P<emphasis> \*++ | _++ | ~~ | \^\^ | ==(?!=) )
    """,
    re.VERBOSE,
)
_DESTINATION = re.compile(
    r"""\(\s*(?P<address><[^<>\n]*+>|(?:[^\s()]|\([^\s()]*+\))*+)(?:\s+(?:"[^"]*+"|'[^']*+'|=\d*x\d*))?\s*\)"""
)
_LOOSE_DESTINATION = re.compile(r"\((?P<address>(?:https?://|[./#])[^()\n]*+|[^()\n]*\.[a-z]{2,5})\)")  # with spaces
_LABEL = re.compile(r"\[(?P<label>[^\[\]]*+)\]")
_ATTRIBUTES = re.compile(r"\{[ ]?(?:[.#:]|[a-z-]+=)[^{}\n]*+\}")
_EQUATION_LABEL = re.compile(r"[ ]*\([A-Za-z][\w:-]+\)(?=[ ]*(?:\n|$))")  # MyST's, after $$
_DOUBLED = re.compile(r"\\\\\((?:(?!\\\\\().)*?\\\\\)|\\\\\[(?:(?!\\\\\[(?![\d.])).)*?\\\\\]", re.DOTALL)
_REFERRING_ROLE = re.compile(r".*ref|eq|doc|download")
_INLINE_TAGS = frozenset(
    "a abbr b big cite del dfn em font i ins kbd mark q s small span strike strong tt u var wbr label input link meta "  # noqa: SIM905
    "picture source tbody thead".split()
)
_WHOLE_ELEMENTS = {*LEFT_OUT, "table", "math", "ruby", "sup", "sub", "code"}  # the HTML reader takes these
_LONGEST = 20_000  # characters of a code span or formula


def read_inline(text: str, offset: int, source: Source, reading: Reading, labels: set[str]) -> None:
    """Read `text`, which starts at `offset` in the source. `labels` name the document's links."""
    _Reader(text, offset, source, reading, labels).read()


class _Opener(NamedTuple):
    mark: str
    start: int
    piece: int  # the index of the piece that shows the mark, unless it finds a partner


class _Reader:
    """Each kind of markup in `_MARKUP` has a method of its name, which returns the offset at which to go on."""

    def __init__(self, text: str, offset: int, source: Source, reading: Reading, labels: set[str]) -> None:
        self.text = text
        self.offset = offset
        self.source = source
        self.reading = reading
        self.labels = labels
        self.brackets: list[_Opener] = []
        self.emphases: dict[str, list[_Opener]] = {}
        self.never_found: set[str] = set()
        self.bold_line = (-1, -1)  # the span of the last emphasis

    def read(self) -> None:
        position = 0
        while markup := _MARKUP.search(self.text, position):
            self.keep(position, markup.start())
            position = getattr(self, str(markup.lastgroup))(markup)
        self.keep(position, len(self.text))

    def add(self, text: str, start: int, end: int) -> int:
        self.reading.add(text, self.source, self.offset + start, self.offset + end)
        return end

    def keep(self, start: int, end: int) -> int:
        return self.add(self.text[start:end], start, end)

    def leave_out(self, reason: Reason, start: int, end: int) -> int:
        self.reading.leave_out(reason, self.source, self.offset + start, self.offset + end)
        return end

    def find(self, closer: str, start: int) -> re.Match[str] | None:
        found = None if closer in self.never_found else re.compile(closer, re.IGNORECASE).search(self.text, start)
        if not found:
            self.never_found.add(closer)
        return found

    def hide(self, opener: _Opener) -> None:
        if opener.piece < len(self.reading.pieces) and self.reading.pieces[opener.piece].text == opener.mark:
            self.reading.pieces[opener.piece] = Piece("")

    # Formulas and code

    def quoted_formula(self, match: re.Match[str]) -> int:
        return self.add(f"${' '.join((match['github'] or match['myst']).split())}$", *match.span())

    def formula(self, match: re.Match[str]) -> int:
        start = match.start()
        end = formula_end(self.text, start)
        is_escape = match[0] in ("\\[", "\\(")
        if end is None or (match[0] == "\\[" and _is_escaped_bracket(self.text, start, end)):
            if end:
                self.add("[", start, start + 2)
            else:
                self.add(match[0][1:] if is_escape else match[0], *match.span())
            return match.end()
        formula = " ".join(self.text[start:end].split())
        if formula.startswith("$$"):
            formula = f"$${formula[2:-2].strip() or ' '}$$"
            if label := _EQUATION_LABEL.match(self.text, end):
                self.add(formula, start, end)
                return self.leave_out("hidden", *label.span())
        return self.add(formula, start, end)

    def environment(self, match: re.Match[str]) -> int:
        """One that is no formula, such as a theorem, only parts sentences."""
        if formula_end(self.text, match.start()):
            return self.formula(match)
        self.reading.end_paragraph()
        return match.end()

    def styled(self, match: re.Match[str]) -> int:
        first = len(self.reading.pieces)
        read_inline(
            match["styled_text"], self.offset + match.start("styled_text"), self.source, self.reading, self.labels
        )
        if match["section"]:
            self.reading.wall()
        elif match["note"]:
            self.reading.set_aside(first)
        return match.end()

    def doubled(self, match: re.Match[str]) -> int:
        """mdBook and Jekyll write \\\\( for \\(."""
        formula = _DOUBLED.match(self.text, match.start(), match.start() + _LONGEST)
        if not formula:
            return self.add("\\", match.start(), match.start() + 2)
        return self.add(" ".join(_with_single_backslashes(formula).split()), *formula.span())

    def code(self, match: re.Match[str]) -> int:
        closer = self.find(f"(?<!`){match[0]}(?!`)", match.end())
        if not closer:
            return self.keep(*match.span())
        code = self.text[match.end() : closer.start()].strip()
        is_formula = code.startswith("$") and formula_end(code, 0) == len(code)
        return self.add(" ".join(code.split()) if is_formula else as_word(code), match.start(), closer.end())

    def role(self, match: re.Match[str]) -> int:
        """MyST's {name}`text <target>`."""
        name = match["role_name"]
        text, has_target, _ = match["target"].partition("<")
        self.leave_out("hidden", *match.span())
        if name.startswith(("cite", "footcite")):
            return self.citation(*match.span())
        if _REFERRING_ROLE.fullmatch(name):
            text = re.sub(r"%s|\{number\}", "*", text)
            return self.add(text.strip() if has_target else "(*)", *match.span())
        mark = {"sup": "^", "sub": "_"}.get(name, "")
        return self.add(mark + as_word(text if name == "term" else match["target"]), *match.span())

    def citation(self, start: int, end: int) -> int:
        """It is a word only where a particle would otherwise follow nothing."""
        before = self.reading.last_words().rstrip()[-1:]
        if CONTINUATION.match(self.text, end) and (not before or before in "。．、，はがをにでとのも"):
            self.add("[*]", start, end)
        return end

    def reference(self, match: re.Match[str]) -> int:
        self.leave_out("hidden", *match.span())
        return self.add("(*)", *match.span())

    # Characters and lines

    def line_break(self, match: re.Match[str]) -> int:
        if self.text.startswith(": ", match.end()):  # a definition, below its term
            self.reading.wall()
            return match.end() + 2
        start, end = self.bold_line
        after_bold_line = end >= match.start() and self.text[start - 1 : start] in ("", "\n", " ")
        is_hard = not match[0].startswith("\n") or after_bold_line
        self.reading.space(HARD_BREAK if is_hard else "\n")
        return match.end()

    def escape(self, match: re.Match[str]) -> int:
        return self.add(match[0] if match[0] == r"\$" else match[0][1], *match.span())

    def entity(self, match: re.Match[str]) -> int:
        return self.add(unescape(match[0]).replace("\n", SOFT_BREAK).replace("$", r"\$"), *match.span())

    def address(self, match: re.Match[str]) -> int:
        return self.add(as_word(match[0].strip("<>")), *match.span())

    def hidden(self, match: re.Match[str]) -> int:
        self.leave_out("hidden", *match.span())
        return self.citation(*match.span()) if match[0].startswith(("[@", "[-@")) else match.end()

    def alert(self, match: re.Match[str]) -> int:
        """GitHub's [!NOTE]. A title may follow it on its line."""
        line_end = self.find("\n", match.end())
        if line_end:
            self.bold_line = (0, line_end.start())
        return match.end()

    def emphasis(self, match: re.Match[str]) -> int:
        mark = match[0]
        start, end = match.span()
        before, after = self.text[start - 1 : start] or " ", self.text[end : end + 1] or " "
        waiting = self.emphases.setdefault(mark[0], [])
        if waiting and not before.isspace() and not (mark[0] == "_" and after.isascii() and after.isalnum()):
            unmatched = len(mark)
            while waiting and unmatched >= len(waiting[-1].mark):
                opener = waiting.pop()
                self.hide(opener)
                unmatched -= len(opener.mark)
                self.bold_line = (opener.start, end) if len(opener.mark) > 1 else (-1, -1)
            if unmatched and waiting and len(waiting[-1].mark) == 3:  # ***both** and one*
                opener = waiting.pop()
                self.hide(opener)
                waiting.append(opener._replace(mark=opener.mark[unmatched:]))
                unmatched = 0
            if unmatched < len(mark):
                if not unmatched:
                    return end
                mark, start = mark[:unmatched], end - unmatched
        if len(mark) <= 3 and _may_open(mark, before, after):
            waiting.append(_Opener(mark, start, len(self.reading.pieces)))
        return self.keep(start, end)

    # Links, images and footnotes

    def opening(self, match: re.Match[str]) -> int:
        self.brackets.append(_Opener(match[0], match.start(), len(self.reading.pieces)))
        return self.keep(*match.span())

    def closing(self, match: re.Match[str]) -> int:
        if not self.brackets:
            return self.keep(*match.span())
        opener = self.brackets.pop()
        if opener.mark == "^[":
            self.hide(opener)
            self.reading.set_aside(opener.piece)
            return match.end()
        text = (
            self.text[opener.start + len(opener.mark) : match.start()] if match.start() - opener.start < 1_000 else ""
        )
        target = self.target(text, match.end())
        if target is None:
            return self.keep(*match.span())
        address, end = target
        self.hide(opener)
        if opener.mark == "![":
            return self.image(opener, text, address, end)
        return self.leave_out("hidden", match.end(), end)

    def target(self, text: str, start: int) -> tuple[str, int] | None:
        """If the brackets around `text` make a link: its address, and the offset after it."""
        limit = start + 1_000_000 if self.text.startswith("(data:", start) else start + 2_000
        if destination := _DESTINATION.match(self.text, start, limit) or _LOOSE_DESTINATION.match(
            self.text, start, limit
        ):
            return destination["address"], destination.end()
        if (label := _LABEL.match(self.text, start)) and (label["label"] or text).lower() in self.labels:
            return "", label.end()
        if text.lower() in self.labels or _ATTRIBUTES.match(self.text, start):
            return "", start
        return None

    def image(self, opener: _Opener, alt: str, address: str, end: int) -> int:
        """An image may be a formula. Its description is prose only where Quarto prints it as a caption."""
        self.leave_out("picture", opener.start, end)
        is_alone = opener.start == 0 and not self.text[end : end + 2].strip(" {")
        if self.text.startswith("{#fig", end) or (is_alone and self.source.name.lower().endswith((".qmd", ".rmd"))):
            self.reading.set_aside(opener.piece)
            return end
        del self.reading.pieces[opener.piece :]
        stand_in = BLANK if self.reading.lacks_word(self.text, end) else ""
        return self.add(image_formula(alt, address) or stand_in, opener.start, end)

    # HTML and templates

    def comment(self, match: re.Match[str]) -> int:
        closer = self.find("-->", match.start() + 2)
        return self.leave_out("comment", match.start(), closer.end()) if closer else match.end()

    def liquid(self, match: re.Match[str]) -> int:
        closer = self.find(rf"end{match['block']}[ ]*-?%\}}", match.end())
        if not closer:
            return self.keep(*match.span())
        self.reading.end_paragraph()
        return self.leave_out("code" if match["block"] == "highlight" else "comment", match.start(), closer.end())

    def tag(self, match: re.Match[str]) -> int:
        """Only HTML's own names make a tag, so `a<b` and `vector<int>` are text."""
        tag = TAG.match(self.text, match.start())
        if not tag:
            return self.keep(*match.span())
        name = tag["name"].lower()
        is_whole = name in _WHOLE_ELEMENTS or INVISIBLE.search(tag[0]) or re.search(r"\shidden[\s=>]", tag[0])
        closer = self.find(rf"</{name}\s*>", tag.end()) if is_whole and not tag["closing"] else None
        if closer or name == "img":
            end = (closer or tag).end()
            html = _DOUBLED.sub(_with_single_backslashes, self.text[tag.start() : end])
            read_html(html, self.offset + tag.start(), self.source, self.reading)
            return end
        if name == "br":
            self.reading.space(HARD_BREAK)
        elif name in WALLED:
            self.reading.wall()
        elif name in BLOCKS:
            self.reading.end_paragraph()
        elif not (name in _INLINE_TAGS or is_whole or tag["closing"] or "=" in tag["attributes"]):
            return self.keep(*match.span())
        return self.leave_out("hidden", *tag.span())


def _with_single_backslashes(formula: re.Match[str]) -> str:
    """A match of `_DOUBLED` with the usual delimiters, padded to the same length."""
    return f"{formula[0][1:-3]}{formula[0][-2:]}  "


def _may_open(mark: str, before: str, after: str) -> bool:
    """Between two operands a star is an operator, and inside a word an underscore is a letter."""
    if after.isspace():
        return False
    if mark[0] == "_":
        return not before.isalnum() or (mark == "__" and not before.isascii())
    if mark == "*" and before.isascii() and before.isalpha():  # A*探索
        return False
    is_operator = before.isascii() and (before.isalnum() or before in ")]") and after.isascii()
    return not (is_operator and (after.isalnum() or after in "([-")) and not (before in "(（" and after in ")）")


def _is_escaped_bracket(text: str, start: int, end: int) -> bool:
    """Whether \\[…\\] is Markdown's way to write plain brackets, as in \\[注意\\] or \\[1\\]."""
    inside = text[start + 2 : end - 2]
    return inside.isdigit() or (has_bare_japanese(inside) and not re.search(r"[\\=^_]", inside))

"""From LaTeX source to tokens. Verbatim text and pictures are taken whole, so nothing in them has a meaning."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from nrlib.parsing.documents.latex.tokens import Kind, Token
from nrlib.parsing.documents.pieces import MAX_DEPTH, Reading, Reason, Source, TooDeep
from nrlib.parsing.formulas import MATH_ENVIRONMENT
from nrlib.parsing.japanese import HIRAGANA, LETTERS

_OPAQUE: dict[Reason, re.Pattern[str]] = {
    "code": re.compile(
        r"(?:[BL]?[vV]erbatim(?:tab|Out|write)?|(?:sp|semi|boxed|Save)[vV]erbatim|alltt|lstlisting|listingcont|minted"
        r"|tcblisting|filecontents|(?:source|py|lua|python|cpp)?code|py(?:block|console|verbatim)|sage(?:block|silent)"
        r"|terminal|console|algorithmic|Highlighting|Sinput|Soutput)\*?"
    ),
    "picture": re.compile(
        r"(?:tikz\w+|\w*picture|circuitikz|quantikz|forest|prooftree|xy|axis|asy|gnuplot|mplibcode|[pz]*szahyou|zahyou"
        r"|fmffile|feynman)\*?"
    ),
    "comment": re.compile("comment"),
}


@dataclass
class Syntax:
    """What is verbatim in a document. Its definitions add to this while it is read."""

    environments: dict[str, Reason] = field(default_factory=dict)
    commands: set[str] = field(
        default_factory=lambda: {
            "verb",
            "Verb",
            "spverb",
            "lstinline",
            "mintinline",
            "mint",
            "url",
            "nolinkurl",
            "path",
        }
    )
    delimiters: set[str] = field(default_factory=set)  # as after \MakeShortVerb

    def reason_to_leave_out(self, environment: str) -> Reason | None:
        known = (reason for reason, names in _OPAQUE.items() if names.fullmatch(environment))
        return self.environments.get(environment) or next(known, None)


_DIMENSION = r"[-+]?[\d.]+[ ]*(?:(?:true)?(?:pt|mm|cm|in|em|ex|zw|zh|bp|mu|fill?)|\\[a-z]+)"
_TOKEN = re.compile(
    rf"""
    (?P<PARAGRAPH> [ \t]*+ \n (?:[ \t　]*+\n)++ [ \t]* )
    | (?P<SPACE> [ \t]*+\n[ \t]* | [ \t]++ )
    | (?P<COMMENT> % [^\n]* (?:\n(?![ \t　]*\n)[ \t]*)? )
    | \\(?P<BEGIN>begin) [ ]* \{{ (?P<begun>[^\s{{}}\\\#%]+) \}}
    | \\(?P<END>end) [ ]* \{{ (?P<ended>[^\s{{}}\\\#%]+) \}}
    | \\(?P<ASSIGNMENT> [a-z]{{0,12}}(?:skip|kern|sep|indent|width|height|margin|size|raise|lower|box|rule) )
        [ ]* (?:=|to|height|width)? [ ]* {_DIMENSION} (?:[ ]*(?:plus|minus|height|width|depth)[ ]*{_DIMENSION})*
    | \\(?P<COMMAND> [a-zA-Z@]+ | [{LETTERS}]+ | [^\n] | (?=\n) | \Z )
    | (?P<PARAMETER> \#{{1,4}}[1-9] )
    | (?P<SYMBOL> [$&~\[\]*{{}}|"+!@\#] )
    | (?P<TEXT> [^ \t\n%\\$&~\[\]*{{}}|"+!@\#]+ )
    """,
    re.VERBOSE,
)
_BRACED = r"\{(?P<braced>(?:[^{}\n]|\{[^{}\n]*+\}){0,2000}+)\}"
_VERBATIM = re.compile(r"\*?(?P<mark>[^\sa-zA-Z])(?P<marked>[^\n]{0,2000}?)(?P=mark)")
_BRACED_OR_VERBATIM = re.compile(rf"[ ]*{_BRACED}|(?![{{}}\\]){_VERBATIM.pattern}")
_OPTIONS = re.compile(r"(?:\[(?:[^{}\]\n]|\{[^{}\n]*+\}){0,500}+\])?")
_OPTIONS_AND_LANGUAGE = re.compile(_OPTIONS.pattern + r"(?:\{[^{}\n]{0,50}\})?")
# Settings in neither braces nor square brackets: beamer's <2->, emath's '3', and sizes or positions such as (20,10).
_OVERLAY = re.compile(r"<(?:[a-z]+[:@])?[\d+.-][\d+.,()-]{0,20}>|(?<=Hako)'\d+'|(?<=penalty)-?\d+")
_COORDINATES = re.compile(r"(?:\[[ -Z^-~]{0,50}\])?\([ -'*-~]{1,30}\)")
_HAS_COORDINATES = {"framebox", "makebox", "cmidrule", "put", "tasks", "mawarikomi"}
_TIKZ_PATH = re.compile(r"(?:\[[^\]\n]{0,500}\])?\s*+\\(?:[^;\n]|\n(?![ \t]*\n)){1,2000}+;")  # as in \tikz \draw …;
_ADDRESS = re.compile(r"\s*\{[^{}\n]{0,2000}\}")
_IN_ADDRESS = re.compile(r"https?://[!-z~]*$")
_BLANK_LINE = re.compile(r"\n[ \t]*\n|\n[ \t]*\\end\{document\}|\Z")
_DEFINER = re.compile(r"[gex]?def|(?:re)?new(?:command|environment)|providecommand|(?:Ren|N)ewDocument\w+")
_CAPTION = re.compile(rf"[^\[\n]*\[[^\]]{{0,500}}?(?:caption|title)[ ]*=[ ]*(?:{_BRACED}|(?P<bare>[^,\]]*))")
_BEGIN_OR_END = re.compile(r"\\(?:begin|end)\{")
_PROSE_ENVIRONMENT = re.compile(r"document|center|itemize|enumerate|description|figure|table|tabular|proof|quote")
_STRING_OR_COMMENT = re.compile(r""""[^"\n]*"|'[^'\n]*'|//.*|/\*.*|\#(?!include).*""")
_STATEMENT = re.compile(
    r"[\w)\]];[ ]*$|\)[ ]*\{[ ]*$|^[ ]*(?:\#include|import |def |print\(|\$ [a-z.]|>>> )", re.MULTILINE
)
_MOST_NESTED = 4  # pictures in pictures


class Lexer:
    """Tokens come as they are asked for, so that a definition applies to the text after it."""

    def __init__(self, source: Source, syntax: Syntax, reading: Reading) -> None:
        self._source = source
        self._text = source.text
        self._syntax = syntax
        self._reading = reading
        self._position = 0
        self._open: list[list[Token]] = []  # each open group: its brace, and its tokens so far
        self._definition_depth: int | None = None  # how many groups were open at the last \newcommand or the like
        self._never_ended: set[str] = set()

    def __iter__(self) -> Iterator[Token]:
        paragraph_start = 0
        while token := self._next():
            if token.kind is Kind.PARAGRAPH:
                paragraph_start = token.start
            if token.name == "document" and token.kind in (Kind.BEGIN, Kind.END) and self._starts_line(token):
                yield from self._abandon(len(self._open))
            if token.is_symbol("{"):
                if len(self._open) == MAX_DEPTH:
                    if self._open[0][0].start >= paragraph_start:
                        raise TooDeep
                    yield from self._abandon(1)
                self._open.append([token])
                continue
            if token.is_symbol("}") and self._open:
                brace, *children = self._open.pop()
                token = Token(Kind.GROUP, "", self._source, brace.start, token.end, children=tuple(children))
            if self._open:
                self._open[-1].append(token)
            else:
                yield token
        yield from self._abandon(len(self._open))

    def _abandon(self, count: int) -> Iterator[Token]:
        """The outermost `count` groups will never be closed, so their tokens stand by themselves."""
        for _ in range(count):
            yield from self._open.pop(0)

    def _starts_line(self, token: Token) -> bool:
        return self._text[token.start - 1 : token.start] in ("", "\n")

    def _next(self) -> Token | None:
        match = _TOKEN.match(self._text, self._position)
        if not match:
            return None
        self._position = match.end()
        group = match.lastgroup or ""
        if group == "COMMENT":
            return self._comment(match)
        if group in ("COMMAND", "ASSIGNMENT"):
            return self._command(match.start(), match["COMMAND"] if group == "COMMAND" else "relax")
        if group == "ended":
            return self._token(Kind.END, match.start(), match["ended"])
        if group in ("begun", "PARAGRAPH") and len(self._open) <= (self._definition_depth or 0):
            self._definition_depth = None
        if group == "begun":
            return self._begin(match.start(), match["begun"])
        if match[0] in self._syntax.delimiters and (verbatim := _VERBATIM.match(self._text, match.start())):
            self._position = verbatim.end()
            return self._token(Kind.VERBATIM, match.start(), verbatim["marked"])
        return self._token(Kind[group], match.start())

    def _token(self, kind: Kind, start: int, name: str = "") -> Token:
        return Token(kind, self._text[start : self._position], self._source, start, self._position, name)

    def _comment(self, match: re.Match[str]) -> Token:
        start = match.start()
        if re.match("%[0-9A-Fa-f]{2}", match[0]) and _IN_ADDRESS.search(self._text, max(0, start - 500), start):
            self._position = start + 1
            return self._token(Kind.TEXT, start)
        return self._left_out("comment", start, start + len(match[0].rstrip()))

    def _left_out(self, reason: Reason, start: int, end: int) -> Token:
        self._reading.leave_out(reason, self._source, start, end)
        return Token(Kind.SPACE, "", self._source, start, self._position)

    def _command(self, start: int, name: str) -> Token:
        if _DEFINER.fullmatch(name):
            self._definition_depth = len(self._open)
        elif name == "href" and (address := _ADDRESS.match(self._text, self._position)) and "{#" not in address[0]:
            self._reading.leave_out("hidden", self._source, *address.span())
            self._position = address.end()
            name = "relax"
        elif name == "tikz" and self._definition_depth is None and self._pass(_TIKZ_PATH):
            return self._left_out("picture", start, self._position)
        elif name in self._syntax.commands and (content := self._verbatim(name)) is not None:
            if name == "mint":  # a listing of one line
                return self._left_out("code", start, self._position)
            return self._token(Kind.VERBATIM, start, content)
        self._pass_settings(name)
        return self._token(Kind.COMMAND, start, name)

    def _pass_settings(self, name: str) -> None:
        """They become part of the command's token, so a formula keeps them and prose does not."""
        if name.isalpha():
            self._pass(_COORDINATES if name in _HAS_COORDINATES else _OVERLAY)

    def _pass(self, pattern: re.Pattern[str]) -> bool:
        if match := pattern.match(self._text, self._position):
            self._position = match.end()
        return bool(match)

    def _verbatim(self, command: str) -> str | None:
        """The text of \\verb|text|, \\url{text} and the like, unless the command is only named, in a definition."""
        if command == "verb":
            match = _VERBATIM.match(self._text, self._position)
        else:
            options = (_OPTIONS_AND_LANGUAGE if command.startswith("mint") else _OPTIONS).match(
                self._text, self._position
            )
            match = _BRACED_OR_VERBATIM.match(self._text, options.end() if options else self._position)
        if not match:
            return None
        content = match["braced"] if match["mark"] is None else match["marked"]
        if self._definition_depth is not None and (match["mark"] == "}" or re.search("#[1-9]", content)):
            return None
        self._position = match.end()
        return content

    def _begin(self, start: int, name: str) -> Token:
        reason = self._syntax.reason_to_leave_out(name) or ("code" if self._holds_program(name) else None)
        if not reason or self._definition_depth is not None:
            self._pass_settings(name)
            return self._token(Kind.BEGIN, start, name)
        if end := self._end_of(name, may_nest=reason == "picture"):
            self._position = end
            left_out = self._left_out(reason, start, end)
            return self._listing(start) if reason == "code" else left_out
        # Unclosed, it takes its paragraph. That is not named as a region, so Japanese in it is reported as lost.
        blank_line = _BLANK_LINE.search(self._text, self._position)
        self._position = blank_line.start() if blank_line else len(self._text)
        return Token(Kind.SPACE, "", self._source, start, self._position)

    def _holds_program(self, name: str) -> bool:
        """Whether an environment that a missing package defines is a listing, to judge by its lines."""
        if _PROSE_ENVIRONMENT.fullmatch(name) or MATH_ENVIRONMENT.fullmatch(name):
            return False
        mark = _BEGIN_OR_END.search(self._text, self._position)
        if not mark or not self._text.startswith(f"\\end{{{name}}}", mark.start()):
            return False
        _, _, body = self._text[self._position : mark.start()].partition("\n")
        statements = _STRING_OR_COMMENT.sub("", body)
        return bool(_STATEMENT.search(statements)) and not re.search(rf"[{HIRAGANA}]|\\[a-z]{{3}}", statements)

    def _listing(self, start: int) -> Token:
        caption = _CAPTION.match(self._text, start, self._position)
        if not caption:
            return Token(Kind.LISTING, "", self._source, start, self._position)
        part = "braced" if caption["braced"] is not None else "bare"
        return Token(Kind.LISTING, "", self._source, *caption.span(part), name=caption[part])

    def _end_of(self, name: str, may_nest: bool) -> int | None:
        """Where an opaque environment ends. One that begins again first was never closed."""
        if name in self._never_ended:
            return None
        comment_line = r"^[ \t]*%.*|" if may_nest else ""
        begin = r"\\begin" if may_nest else r"^[ \t]*\\begin"
        marks = re.compile(rf"{comment_line}(?:(?P<begin>{begin})|(?P<end>\\end))[ ]*\{{{re.escape(name)}\}}", re.M)
        depth = 1
        for mark in marks.finditer(self._text, self._position):
            depth += bool(mark["begin"]) - bool(mark["end"])
            if depth == 0:
                return mark.end()
            if depth > (_MOST_NESTED if may_nest else 1):
                return None
        if depth == 1:
            self._never_ended.add(name)
        return None

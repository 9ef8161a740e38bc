"""From LaTeX's tokens to prose."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from nrlib.parsing.documents.latex import characters, commands
from nrlib.parsing.documents.latex.arguments import (
    has_symbols,
    is_exam_part,
    is_styled,
    is_title,
    shown_arguments,
    value_of_title,
)
from nrlib.parsing.documents.latex.files import Files
from nrlib.parsing.documents.latex.formulas import formula_text, take_formula
from nrlib.parsing.documents.latex.includes import Includes
from nrlib.parsing.documents.latex.layout import Layout
from nrlib.parsing.documents.latex.lexer import Lexer, Syntax
from nrlib.parsing.documents.latex.macros import Definitions
from nrlib.parsing.documents.latex.queue import Queue
from nrlib.parsing.documents.latex.tokens import Kind, Token, extent, has_japanese, written
from nrlib.parsing.documents.pieces import BLANK, HARD_BREAK, SOFT_BREAK, WALL, Reading, Reason, Source, as_word
from nrlib.parsing.formulas import MATH_ENVIRONMENT
from nrlib.parsing.japanese import CONTINUATION, JAPANESE

_REASONS: dict[str, Reason] = {
    "[": "hidden",
    "{": "hidden",
    "g": "picture",
    "c": "code",
    "m": "comment",
    "d": "preamble",
}
_LIGATURE = re.compile("|".join(commands.LIGATURES))
_LINE_START = re.compile(r"(?:^|\n)[ \t]*(?:\\noindent[ ]*)?\Z")
_LINE_END = re.compile(r"[ \t]*(?:%.*)?(?:\n|$)")


def read_latex(source: Source, reading: Reading, includes: Includes) -> None:
    """Formulas keep their source. The preamble, comments, code and pictures are left out."""
    _Reader(reading, includes).files.read(source)


class _Reader:
    def __init__(self, reading: Reading, includes: Includes) -> None:
        self.reading = reading
        self.syntax = Syntax()
        self.definitions = Definitions(self.syntax, reading)
        self.files = Files(reading, includes, self.definitions, self.source)
        self.layout = Layout(reading)
        self.depth = 0  # of groups
        self.in_exam = False

    def source(self, source: Source) -> None:
        self.tokens(Lexer(source, self.syntax, self.reading))

    def tokens(self, tokens: Iterable[Token]) -> None:
        queue = Queue(tokens)
        while not self.files.current.is_finished and (token := queue.take()):
            match token.kind:
                case Kind.TEXT:
                    self.text(token)
                case Kind.SPACE if token.text:
                    self.reading.space(SOFT_BREAK if "\n" in token.text else " ")
                case Kind.PARAGRAPH:
                    self.reading.end_paragraph()
                case Kind.GROUP:
                    with self.own_line(token, token, queue):
                        self.group(token)
                case Kind.VERBATIM:
                    self.add(as_word(token.name), token)
                    self.leave_out("code", token)  # its options
                case Kind.LISTING:
                    self.reading.end_paragraph()
                    self.reading.open_aside()
                    self.add(token.name, token)
                    self.reading.close_aside()
                case Kind.SYMBOL:
                    self.symbol(token, queue)
                case Kind.BEGIN:
                    self.begin(token, queue)
                case Kind.END:
                    self.end(token)
                case Kind.COMMAND:
                    self.command(token, queue)

    def add(self, text: str, token: Token) -> None:
        self.reading.add(text, token.source, token.start, token.end)

    def leave_out(self, reason: Reason, token: Token) -> None:
        self.reading.leave_out(reason, token.source, token.start, token.end)

    def text(self, token: Token) -> None:
        position = 0
        for ligature in _LIGATURE.finditer(token.text):
            self.add(token.text[position : ligature.start()], token.part(position, ligature.start()))
            self.add(commands.LIGATURES[ligature[0]], token.part(*ligature.span()))
            position = ligature.end()
        self.add(token.text[position:], token.part(position) if position else token)

    def group(self, group: Token) -> None:
        self.depth += 1
        self.tokens(group.children)
        self.depth -= 1

    def heading(self, group: Token) -> None:
        self.reading.wall()
        self.group(group)
        self.reading.wall()

    def aside(self, group: Token) -> None:
        self.reading.open_aside()
        self.group(group)
        self.reading.close_aside()

    def drop(self, reason: Reason, argument: Token) -> None:
        """Leave out an argument. A label or the like that spans paragraphs has lost its brace, and is read."""
        if reason == "hidden" and any(token.kind is Kind.PARAGRAPH for token in argument.children):
            self.group(argument)
        else:
            self.leave_out(reason, argument)

    @contextmanager
    def own_line(self, first: Token, last: Token, queue: Queue) -> Iterator[None]:
        """Marked text that has a line of the source to itself, like {\\bf 解答}, may be a heading."""
        yield
        if (
            _starts_line(first)
            and last.source is first.source
            and _LINE_END.match(first.source.text, last.end)
            and last.end - first.start < 80
        ):
            following = queue.peek()
            if following and following.kind is Kind.SPACE and following.text:
                queue.take()
                self.reading.space("\n")

    def symbol(self, token: Token, queue: Queue) -> None:
        if token.text == "$":
            if not self.formula(token, queue):
                self.add(r"\$", token)
        elif token.text == "&" and self.layout.in_table(self.depth):
            self.layout.next_cell()
        elif token.text == "~":
            self.reading.space()
        elif token.text not in "{}":
            self.add(token.text, token)

    def formula(self, opener: Token, queue: Queue) -> bool:
        tokens = take_formula(opener, queue, self.definitions)
        if tokens:
            self.reading.add(formula_text(tokens), *extent(tokens))
        return bool(tokens)

    # Environments

    def begin(self, token: Token, queue: Queue) -> None:
        self.leave_out("hidden", token)  # its name may be Japanese
        name = self.definitions.wrapped.get(token.name, token.name)
        self.in_exam |= name in ("questions", "parts")
        if name == "document":
            self.layout.close_all()
            self.files.end_preamble(token)
        elif reason := self.syntax.reason_to_leave_out(name):  # begun by a macro, so the lexer did not see it
            self.skip_environment(reason, token, queue)
        elif not (MATH_ENVIRONMENT.fullmatch(name) and self.formula(token, queue)):
            is_table, is_float = bool(commands.TABLE.fullmatch(name)), bool(commands.FLOAT.fullmatch(name))
            if is_table or is_float:
                self.layout.open(token.name, self.depth, is_table)
            else:
                self.reading.end_paragraph()
            self.environment_arguments(queue, has_title=not (is_table or is_float or commands.LIST.fullmatch(name)))

    def environment_arguments(self, queue: Queue, has_title: bool) -> None:
        """A title is a sentence of its own. Widths, columns and other settings are dropped."""
        while True:
            if option := queue.option(past_spaces=True):
                title = value_of_title(option) or (option if has_title and is_title(option) else None)
                self.leave_out("hidden", option)
                if title:
                    self.heading(title)
            elif not (group := queue.group(past_spaces=False)):
                return
            elif is_styled(group) or (is_title(group) and CONTINUATION.match(queue.following_text())):
                queue.put_back([group])  # no argument, but the first words, as in {\bf 背理法}で示す
                return
            elif is_title(group) and (has_title or has_japanese([group])):
                self.heading(group)
            else:
                self.drop("hidden", group)

    def end(self, token: Token) -> None:
        self.leave_out("hidden", token)
        if token.name == "document":
            self.files.finish(token)
        elif self.layout.is_open(token.name):
            self.layout.close(token.name)
        elif commands.LIST.fullmatch(token.name):
            self.reading.wall()
        else:
            self.reading.end_paragraph()

    def skip_environment(self, reason: Reason, begin: Token, queue: Queue) -> None:
        skipped: list[Token] = []
        while (token := queue.take()) and token.kind is not Kind.PARAGRAPH:
            if self.definitions.is_closer(token):
                self.definitions.expand(token, queue)
            elif token.kind is Kind.END and token.name == begin.name:
                self.reading.leave_out(reason, *extent([begin, *skipped]))
                return
            else:
                skipped.append(token)

    # Commands

    def command(self, token: Token, queue: Queue) -> None:
        name = token.name
        if self.definitions.is_macro(token):
            if commands.ITEM.fullmatch(name) and _starts_line(token) and not self.definitions.is_words(token):
                self.reading.wall()
            if self.definitions.allowance > 0:
                self.definitions.expand(token, queue)
                return
            self.files.fault(token, f"stopped expanding macros at \\{name}, because they grow without end")
            self.definitions.macros.clear()
        if name in ("(", "["):
            self.formula(token, queue)
        elif name in commands.LINE_ENDS:
            self.line_end(queue)
        elif name in ("=", ">") and self.layout.is_open("tabbing"):
            self.layout.next_cell()
        elif name in commands.PARAGRAPH_ENDS:
            self.reading.end_paragraph()
        elif name in commands.INCLUDES:
            self.files.include(token, queue)
        elif name in commands.SYMBOLS:
            self.add(commands.SYMBOLS[name], token)
            if name.isalpha():
                queue.skip_spaces()
        elif name in characters.COMMANDS:
            if character := characters.take_character(token, queue):
                self.text(character)
        elif name in commands.FORMULAS and has_symbols(queue):
            self.bare_formula(token, queue)
        elif name == "ensuremath" and (argument := queue.group()):
            dollar = replace(token, kind=Kind.SYMBOL, text="$")
            self.add(formula_text([dollar, *argument.children, dollar]), replace(argument, start=token.start))
        elif name in ("usepackage", "RequirePackage"):
            self.files.use_packages(queue)
        elif name == "endinput" and not _is_conditional(queue):
            self.files.finish(token)
        elif name == "iffalse" or (name == "if" and queue.following_text() == "0"):
            self.skip_false_branch(token, queue)
        elif name == "newif":
            queue.take_if(Kind.COMMAND, past_spaces=True)
        elif name in ("ifx", "ifdefined", "ifnum", "ifdim", "ifodd"):
            self.skip_condition(queue)
        elif name in commands.SIGNATURES and not is_exam_part(token, queue, self.in_exam):
            self.known(token, commands.SIGNATURES[name], queue)
        elif commands.RUBY.fullmatch(name):
            self.known(token, commands.SIGNATURES["ruby"], queue)
        elif not self.definitions.define(token, queue):
            self.unknown(token, queue)

    def line_end(self, queue: Queue) -> None:
        queue.take_if(symbol="*")
        option = queue.option(past_spaces=self.layout.in_table(self.depth))
        if self.layout.in_table(self.depth):
            self.layout.next_row()
        else:
            self.reading.space(HARD_BREAK)
        if option and has_japanese([option]):
            self.heading(option)

    def bare_formula(self, command: Token, queue: Queue) -> None:
        """A command that needs no dollars, such as \\SI{3}{\\meter}, is given them."""
        queue.option()
        groups = [group for _ in range(commands.FORMULAS[command.name]) if (group := queue.group())]
        dollar = replace(command, kind=Kind.SYMBOL, text="$")
        self.reading.add(formula_text([dollar, command, *groups, dollar]), *extent([command, *groups]))

    def skip_false_branch(self, condition: Token, queue: Queue) -> None:
        """\\iffalse is how long passages are commented out. Without its \\fi, nothing is skipped."""
        skipped, depth = [condition], 1
        while not self.files.current.has_unclosed_condition and (token := queue.take()):
            skipped.append(token)
            if token.kind is Kind.COMMAND:
                depth += bool(commands.CONDITION.fullmatch(token.name)) - (token.name == "fi")
                if depth == 0 or (depth == 1 and token.name == "else"):
                    self.reading.leave_out("comment", *extent(skipped))
                    return
        self.files.current.has_unclosed_condition = True
        queue.put_back(skipped[1:])

    def skip_condition(self, queue: Queue) -> None:
        """Conditions are not evaluated, so both branches are read."""
        while (token := queue.peek()) and token.kind in (Kind.COMMAND, Kind.TEXT) and token.text.isascii():
            if token.is_command("else", "fi"):
                return
            queue.take()

    def known(self, command: Token, signature: str, queue: Queue) -> None:
        if not signature:
            queue.skip_spaces()
            return
        queue.take_if(symbol="*")
        arguments = []
        for letter in signature:
            if letter == "[":
                argument = queue.option()
            elif letter in "{d" and len(signature) > 1 and "[" not in signature:
                argument = queue.take_if(Kind.GROUP, Kind.COMMAND, past_spaces=True)  # as in \setlength\parskip{0pt}
            else:
                argument = queue.group()
            if argument:
                arguments.append(argument)
                self.argument(letter, argument, command, queue)
        if (
            command.name == "multicolumn"
            and arguments
            and (span := re.match("[1-9][0-9]?", written(arguments[0].children)))
        ):
            self.layout.column_span = int(span[0])
        elif command.name in ("rule", "includegraphics", "tikz") and self.is_inside_phrase(queue):
            self.add(BLANK, command)

    def argument(self, letter: str, argument: Token, command: Token, queue: Queue) -> None:
        if letter == "p":
            with self.own_line(command, argument, queue):
                self.group(argument)
        elif letter == "b":
            with self.own_line(command, argument, queue):
                self.box(command, argument)
        elif letter == "r":  # pxrubrica parts the letters of a base with bars
            self.tokens(token for token in argument.children if not token.is_symbol("|"))
        elif letter == "h":
            if command.name in ("chapter", "section", "subsection"):
                self.layout.close_all()  # none holds a section, so its \end was forgotten
            self.heading(argument)
        elif letter == "a":
            self.aside(argument)
        else:
            self.drop(_REASONS[letter], argument)

    def box(self, command: Token, content: Token | None) -> None:
        before = len(self.reading.pieces)
        if content:
            self.group(content)
        if not any(piece.text.strip() for piece in self.reading.pieces[before:]):
            self.reading.pieces[before:] = [piece for piece in self.reading.pieces[before:] if piece is WALL]
            self.reading.add(BLANK, *extent([command, content or command]))

    def is_inside_phrase(self, queue: Queue) -> bool:
        """Whether a particle comes next, and would have no word to follow if the last command gave none."""
        return self.reading.lacks_word(queue.following_text())

    def unknown(self, command: Token, queue: Queue) -> None:
        """A command is judged by its name and its arguments."""
        name = command.name
        if JAPANESE.match(name):
            self.add(name, command)
            return
        if not name.isalpha():
            return
        queue.take_if(symbol="*")
        if commands.ITEM.fullmatch(name):
            self.item(command, queue)
            return
        options, arguments = [], []
        while True:
            if option := queue.option():
                options.append(option)
            elif argument := queue.group(past_spaces=False):
                arguments.append(argument)
            else:
                break
        if any(kind.fullmatch(name) for kind in (commands.UNSHOWN, commands.REFERENCE, commands.CITATION)):
            self.reference(command, options, arguments, queue)
            return
        for option in options:
            self.option(option)
        shown = shown_arguments(name, arguments)
        for argument in arguments:
            if not any(argument is other for other in shown):
                self.drop("hidden", argument)
        if commands.BOX.fullmatch(name) and len(shown) < 2:
            self.box(command, shown[0] if shown else None)
        elif shown:
            with self.own_line(command, shown[-1], queue):
                for argument in shown:
                    is_sentence = len(shown) > 1 and re.search("[。．]", written(argument.children))
                    (self.heading if is_sentence else self.group)(argument)
        elif commands.SET.fullmatch(name) or (self.is_inside_phrase(queue) and not commands.CONDITION.fullmatch(name)):
            self.add(f"$\\{name}$", command)
        if not arguments:
            queue.skip_spaces()

    def option(self, option: Token) -> None:
        if has_japanese([option]) and not commands.SETTING.fullmatch(written(option.children)):
            self.aside(option)
        else:
            self.leave_out("hidden", option)

    def reference(self, command: Token, options: list[Token], arguments: list[Token], queue: Queue) -> None:
        """A label, index entry, reference or citation. The numbers are unknown, so a star stands for them."""
        is_reference = commands.REFERENCE.fullmatch(command.name)
        for argument in [*options, *arguments]:
            self.drop("hidden", argument)
        whole = extent([command, *arguments])
        if is_reference:
            self.reading.add("*" if commands.BARE_NUMBER.fullmatch(command.name) else "(*)", *whole)
        elif commands.CITATION.fullmatch(command.name) and self.is_inside_phrase(queue):
            self.reading.add("[*]", *whole)

    def item(self, command: Token, queue: Queue) -> None:
        """An item or question starts a sentence. Its label is one too, unless the sentence is about it."""
        self.reading.wall()
        labels = [queue.option(past_spaces=True)]
        while command.name != "item" and (argument := queue.group(past_spaces=False) or queue.option()):
            labels.append(argument)
        for label in filter(None, labels):
            if command.name == "bibitem" or commands.SETTING.fullmatch(written(label.children)):
                self.drop("hidden", label)
            else:
                self.group(label)
                if not CONTINUATION.match(queue.following_text()):
                    self.reading.wall()


def _starts_line(token: Token) -> bool:
    return bool(_LINE_START.search(token.source.text[max(0, token.start - 40) : token.start]))


def _is_conditional(queue: Queue) -> bool:
    """Whether the last command ends a branch, as in the guard against reading a file twice."""
    following = queue.peek(past_spaces=True)
    return following is not None and following.is_command("fi", "else")

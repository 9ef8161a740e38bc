"""The user's definitions. Simple macros are expanded, and environments are read like those that they wrap."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from nrlib.parsing.documents.latex.commands import TABLE
from nrlib.parsing.documents.latex.lexer import Syntax
from nrlib.parsing.documents.latex.queue import Queue
from nrlib.parsing.documents.latex.tokens import Kind, Token, flattened, written
from nrlib.parsing.documents.pieces import Reading, Reason
from nrlib.parsing.formulas import MATH_ENVIRONMENT

_PROGRAMMING = re.compile(r"if(?!f$).*|If.*|[gex]?def|let|expandafter|csname|catcode|foreach|loop|begin|end|.*@.*")
_NEW_COMMAND = {"newcommand", "renewcommand", "providecommand", "DeclareRobustCommand", "newrobustcmd"}
_NEW_ENVIRONMENT = {"newenvironment", "renewenvironment"}
_XPARSE = re.compile(r"(?:New|Renew|Provide|Declare)(?:Expandable)?Document(Command|Environment)")
_OPAQUE_DEFINERS: dict[str, Reason] = {
    **dict.fromkeys(["lstnewenvironment", "newtcblisting", "NewTCBListing", "DeclareTCBListing"], "code"),
    **dict.fromkeys(["DefineVerbatimEnvironment", "CustomVerbatimEnvironment", "newminted"], "code"),
    "excludecomment": "comment",
}
_SHORT_VERB = {"MakeShortVerb", "DefineShortVerb", "lstMakeShortInline"}
_END_SHORT_VERB = {"DeleteShortVerb", "UndefineShortVerb", "lstDeleteShortInline"}
_GROWTH = 20  # times its own length that macros may add to a document, beyond a first million characters


@dataclass(frozen=True)
class Macro:
    body: tuple[Token, ...]
    count: int = 0  # of its arguments
    default: tuple[Token, ...] | None = None  # of the first argument, if that is optional


class Definitions:
    def __init__(self, syntax: Syntax, reading: Reading) -> None:
        self.macros: dict[str, Macro] = {}
        self.wrapped: dict[str, str] = {}  # for a user's environment, the formula or table that it begins
        self.allowance = 1_000_000  # characters that expansions may still make
        self._syntax = syntax
        self._reading = reading

    def allow_for(self, text: str) -> None:
        self.allowance += _GROWTH * len(text)

    def define(self, command: Token, queue: Queue) -> bool:
        """If the command starts a definition, take it from the queue and return True."""
        name = command.name
        if name in _NEW_COMMAND:
            parts = self._new_command(queue, keep_old=name == "providecommand")
        elif name in ("def", "gdef", "edef", "xdef"):
            parts = self._def(queue)
        elif name == "let":
            parts = self._let(queue)
        elif name in _NEW_ENVIRONMENT:
            parts = self._new_environment(queue)
        elif xparse := _XPARSE.fullmatch(name):
            parts = self._xparse_command(queue) if xparse[1] == "Command" else self._new_environment(queue, True)
        elif name in _OPAQUE_DEFINERS or name == "newmintinline":
            parts = self._new_verbatim(name, queue)
        elif name in _SHORT_VERB or name in _END_SHORT_VERB:
            parts = self._short_verb(queue, is_on=name in _SHORT_VERB)
        else:
            return False
        for part in filter(None, parts):
            self._reading.leave_out("preamble", part.source, part.start, part.end)
        return True

    def is_macro(self, token: Token) -> bool:
        """A macro is not expanded within itself."""
        return token.kind is Kind.COMMAND and token.name in self.macros and token.name not in token.within

    def can_expand(self, token: Token) -> bool:
        return self.is_macro(token) and self.allowance > 0

    def is_words(self, token: Token) -> bool:
        """Whether a macro stands for mere words or a formula, whatever its name suggests."""
        body = self.macros[token.name].body
        has_command = any(part.kind in (Kind.COMMAND, Kind.BEGIN) for part in flattened(body))
        return not has_command or body[0].is_symbol("$") or body[0].is_command("ensuremath")

    def is_closer(self, token: Token) -> bool:
        """Whether it is a macro such as \\ee, which stands for \\end{equation}."""
        if not self.can_expand(token) or self.macros[token.name].count:
            return False
        body = self.macros[token.name].body
        opens = any(part.kind is Kind.BEGIN or part.is_command("[", "(") for part in body)
        closes = any(part.kind is Kind.END or part.is_command("]", ")") for part in body)
        return (closes and not opens) or written(body).strip() in ("$", "$$")

    def expand(self, call: Token, queue: Queue) -> None:
        """Replace a macro's arguments in the queue by its body, which then has the place of the call."""
        macro = self.macros[call.name]
        if not call.name.isascii():
            self._reading.leave_out("hidden", call.source, call.start, call.end)
        arguments: list[Sequence[Token]] = []
        end = call.end
        for number in range(macro.count):
            is_optional = number == 0 and macro.default is not None
            argument = queue.option(past_spaces=True) if is_optional else _argument(queue)
            if argument:
                # Whatever of it the body uses is prose, and the ledger counts only the rest as left out.
                self._reading.leave_out("hidden", argument.source, argument.start, argument.end)
                arguments.append(argument.children if argument.kind is Kind.GROUP else [argument])
                end = argument.end if argument.source is call.source else end
            else:
                arguments.append(tuple(self._placed(macro.default or (), call, [])) if is_optional else ())
        if not macro.count:
            queue.skip_spaces()
        self.allowance -= 10
        queue.put_back(self._placed(macro.body, replace(call, end=max(end, call.end)), arguments))

    def _placed(self, body: Iterable[Token], call: Token, arguments: list[Sequence[Token]]) -> Iterator[Token]:
        within = call.within | {call.name}
        for token in body:
            if token.kind is Kind.PARAMETER and int(token.text[-1]) <= len(arguments):
                argument = arguments[int(token.text[-1]) - 1]
                self.allowance -= sum(len(part.text) + 1 for part in flattened(argument))
                yield from argument
            else:
                self.allowance -= len(token.text) + 1
                children = tuple(self._placed(token.children, call, arguments))
                yield Token(
                    token.kind,
                    token.text,
                    call.source,
                    call.start,
                    call.end,
                    token.name,
                    children,
                    token.within | within,
                )

    def _store(self, name: str, macro: Macro | None) -> None:
        """A macro that is no simple substitution is forgotten, and then read like any unknown one."""
        self.macros.pop(name, None)
        if not macro:
            return
        commands = [token.name for token in flattened(macro.body) if token.kind is Kind.COMMAND]
        if commands and commands[-1] in self._syntax.commands and not macro.count:
            self._syntax.commands.add(name)
        elif not any(map(_PROGRAMMING.fullmatch, commands)):
            self.macros[name] = macro

    def _new_command(self, queue: Queue, keep_old: bool) -> list[Token | None]:
        queue.take_if(symbol="*")
        name = queue.take_if(Kind.GROUP, Kind.COMMAND, past_spaces=True)
        count = queue.option(past_spaces=True)
        default = queue.option(past_spaces=True)
        body = queue.take_if(Kind.GROUP, Kind.COMMAND, past_spaces=True)
        if name and body and not (keep_old and _name(name) in self.macros):
            digit = re.search("[1-9]", written(count.children)) if count else None
            macro = Macro(
                body.children if body.kind is Kind.GROUP else (body,),
                int(digit[0]) if digit else 0,
                default.children if default else None,
            )
            self._store(_name(name), macro)
        return [name, default, body]

    def _def(self, queue: Queue) -> list[Token | None]:
        name = queue.take_if(Kind.COMMAND, past_spaces=True)
        queue.skip_spaces()
        pattern: list[Token] = []
        while len(pattern) < 30 and (token := queue.take_if(Kind.PARAMETER, Kind.TEXT, Kind.SYMBOL, Kind.COMMAND)):
            pattern.append(token)
        body = queue.group()
        if not name or not body:
            queue.put_back(pattern)
            return [name]
        is_simple = all(token.kind is Kind.PARAMETER for token in pattern)
        self._store(name.name, Macro(body.children, len(pattern)) if is_simple else None)
        return [name, *pattern, body]

    def _let(self, queue: Queue) -> list[Token | None]:
        name = queue.take_if(Kind.COMMAND, past_spaces=True)
        if queue.following_text() == "=":
            queue.take_if(Kind.TEXT, past_spaces=True)
        meaning = queue.take_if(Kind.COMMAND, past_spaces=True)
        if name and meaning:
            built_in = Macro((replace(meaning, within=frozenset([meaning.name])),))  # whatever is defined later
            self._store(name.name, self.macros.get(meaning.name, built_in))
        return [name, meaning]

    def _xparse_command(self, queue: Queue) -> list[Token | None]:
        name = queue.take_if(Kind.GROUP, Kind.COMMAND, past_spaces=True)
        signature, body = queue.group(), queue.group()
        if name and signature and body:
            letters = re.sub(r"[\s+]", "", written(signature.children))
            simple = re.fullmatch(r"(O\{.*\})?(m*)", letters)
            default = next((part.children for part in signature.children if part.kind is Kind.GROUP), None)
            macro = Macro(body.children, bool(simple[1]) + len(simple[2]), default) if simple else None
            self._store(_name(name), macro)
            if letters == "v":
                self._syntax.commands.add(_name(name))
        return [name, signature, body]

    def _new_environment(self, queue: Queue, has_signature: bool = False) -> list[Token | None]:
        queue.take_if(symbol="*")
        name = queue.group()
        arguments = [queue.group()] if has_signature else [queue.option(True), queue.option(True)]
        opening, closing = queue.group(), queue.group()
        if not name or not opening:
            return [name, *arguments]
        for inner in _left_open(opening.children):
            if reason := self._syntax.reason_to_leave_out(inner):
                self._syntax.environments[_name(name)] = reason
            elif MATH_ENVIRONMENT.fullmatch(inner) or TABLE.fullmatch(inner):
                self.wrapped.setdefault(_name(name), inner)
        return [name, *arguments, opening, closing]

    def _new_verbatim(self, definer: str, queue: Queue) -> list[Token | None]:
        option, argument = queue.option(), queue.group()
        if argument:
            name = _name(argument)
            if definer == "newmintinline":
                self._syntax.commands.add(_name(option) if option else f"{name}inline")
            elif definer == "newminted":
                self._syntax.environments[_name(option) if option else f"{name}code"] = "code"
            else:
                self._syntax.environments[name] = _OPAQUE_DEFINERS[definer]
        parts = [option, argument]
        while definer != "excludecomment" and (part := queue.option() or queue.group()):
            parts.append(part)
        return parts

    def _short_verb(self, queue: Queue, is_on: bool) -> list[Token | None]:
        queue.take_if(symbol="*")
        queue.option()
        if mark := queue.take_if(Kind.GROUP, Kind.COMMAND, Kind.SYMBOL):
            (self._syntax.delimiters.add if is_on else self._syntax.delimiters.discard)(_name(mark))
        return []


def _name(token: Token) -> str:
    """What \\name, {\\name} and {name} name."""
    return written(token.children or [token]).strip().removeprefix("\\")


def _argument(queue: Queue) -> Token | None:
    """A group, a command or one character."""
    token = queue.take_if(Kind.GROUP, Kind.COMMAND, Kind.TEXT, past_spaces=True)
    if token and token.kind is Kind.TEXT and len(token.text) > 1:
        queue.put_back([token.part(1)])
        return token.part(0, 1)
    return token


def _left_open(opening: Sequence[Token]) -> list[str]:
    """The environments that some code begins and does not end, outermost first. \\verbatim begins one too."""
    names = []
    for token in opening:
        if token.kind is Kind.BEGIN or token.is_command("verbatim", "comment", "alltt", "equation", "align"):
            names.append(token.name)
        elif token.is_command("["):
            names.append("displaymath")
        elif token.kind is Kind.END and token.name in names:
            names.remove(token.name)
    return names

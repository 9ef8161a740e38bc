"""Telling an argument that is text from one that is a setting, where the command is unknown."""

import re
from dataclasses import replace

from nrlib.parsing.documents.latex import commands
from nrlib.parsing.documents.latex.queue import Queue
from nrlib.parsing.documents.latex.tokens import Kind, Token, flattened, has_japanese, written


def shown_arguments(command: str, arguments: list[Token]) -> list[Token]:
    """The arguments of an unknown command that are text: those with Japanese or a formula, or else the last."""
    candidates = [argument for argument in arguments if not is_setting(argument)]
    prose = [argument for argument in candidates if has_japanese([argument]) or has_formula(argument)]
    return prose if prose or commands.STYLING.search(command) else candidates[-1:]


def is_setting(argument: Token) -> bool:
    text = written(argument.children)
    is_prose = re.search("[。．、，$]", text)
    return not text.strip() or (not is_prose and bool(commands.SETTING.fullmatch(text)))


def is_title(argument: Token) -> bool:
    return (has_japanese([argument]) or has_formula(argument)) and not is_setting(argument)


def is_styled(group: Token) -> bool:
    """Whether it opens with a declaration such as \\bf."""
    first = group.children[0] if group.children else group
    return first.kind is Kind.COMMAND and (commands.SIGNATURES.get(first.name) == "" or first.name == "color")


def has_formula(argument: Token) -> bool:
    return any(token.is_symbol("$") or token.is_command("(", "[") for token in flattened(argument.children))


def has_symbols(queue: Queue) -> bool:
    """Whether an argument comes next, and has no Japanese."""
    following = queue.peek()
    if following and following.kind is Kind.GROUP:
        return not has_japanese([following])
    return following is not None and following.is_symbol("[")


def is_exam_part(command: Token, queue: Queue, in_exam: bool) -> bool:
    """In a book \\part takes a title, and in an exam it starts a question."""
    following = queue.peek(past_spaces=True)
    has_title = following is not None and (following.kind is Kind.GROUP or following.is_symbol("*"))
    return command.name == "part" and (in_exam or not has_title)


def value_of_title(option: Token) -> Token | None:
    """Of an option such as [colback=red, title=定理], the title, as a group."""
    tokens = iter(option.children)
    for token in tokens:
        if token.kind is Kind.TEXT and (key := commands.TITLE_KEY.search(token.text)):
            value = []
            for part in [token.part(key.end()), *tokens]:
                if part.kind is Kind.TEXT and "," in part.text:
                    value.append(part.part(0, part.text.index(",")))
                    break
                value.append(part)
            return replace(option, children=tuple(value))
    return None

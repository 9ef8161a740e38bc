"""Commands that make one character from their argument: accents, circled numbers and code points."""

import re
import unicodedata

from nrlib.parsing.documents.latex.commands import ACCENTS, CIRCLED
from nrlib.parsing.documents.latex.queue import Queue
from nrlib.parsing.documents.latex.tokens import Kind, Token, written

COMMANDS = {*ACCENTS, *CIRCLED, "UTF", "CID", "symbol"}


def take_character(command: Token, queue: Queue) -> Token | None:
    """The character as a text token in the place of the call. If there is none, the argument stays in the queue."""
    argument = queue.take_if(Kind.GROUP, Kind.TEXT, past_spaces=command.name.isalpha())
    if not argument:
        return None
    is_group = argument.kind is Kind.GROUP
    character = _character(command.name, written(argument.children) if is_group else argument.text[:1])
    if not character:
        queue.put_back([argument])
        return None
    if not is_group:
        queue.put_back([argument.part(1)])
        argument = argument.part(0, 1)
    end = argument.end if argument.source is command.source else command.end
    return Token(Kind.TEXT, character, command.source, command.start, max(end, command.end))


def _character(command: str, argument: str) -> str | None:
    if command == "CID":
        return "〓"  # the printer's mark for a glyph that has no character
    if command == "UTF":
        return chr(int(argument, 16)) if re.fullmatch("2?[2-9A-CEFa-cef][0-9A-Fa-f]{3}", argument) else None
    if command == "symbol":
        return chr(int(argument)) if re.fullmatch("[4-9][0-9]|1[01][0-9]|12[0-6]", argument) else None
    if command in CIRCLED:
        number = re.fullmatch(r"(?:\\[a-z]+ *)?([1-9]|1[0-9]|20)", argument)  # as in \textcircled{\small 1}
        return chr(ord("①") + int(number[1]) - 1) if number else None
    letter = argument.lstrip("\\")
    return unicodedata.normalize("NFC", letter + ACCENTS[command]) if len(letter) == 1 and letter.isascii() else None

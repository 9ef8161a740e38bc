"""LaTeX's tokens and groups."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from nrlib.parsing.documents.pieces import Source
from nrlib.parsing.japanese import JAPANESE


class Kind(Enum):
    TEXT = auto()
    SPACE = auto()  # with at most one line end; a comment is a space with no text
    PARAGRAPH = auto()  # a blank line
    COMMAND = auto()
    BEGIN = auto()
    END = auto()
    GROUP = auto()
    SYMBOL = auto()  # a character that may have a meaning, such as $ & [ or a brace with no partner
    PARAMETER = auto()  # #1
    VERBATIM = auto()  # inline code or an address
    LISTING = auto()  # a block of code; its name is its caption


@dataclass(slots=True)
class Token:
    kind: Kind
    text: str  # as written; a group has none
    source: Source
    start: int
    end: int
    name: str = ""  # of a command or environment, or the content of verbatim text
    children: tuple["Token", ...] = ()  # of a group
    within: frozenset[str] = frozenset()  # the macros whose expansion made it

    def is_symbol(self, symbol: str) -> bool:
        return self.kind is Kind.SYMBOL and self.text == symbol

    def is_command(self, *names: str) -> bool:
        return self.kind is Kind.COMMAND and self.name in names

    def part(self, start: int, end: int | None = None) -> "Token":
        """Some characters of a text token. Those that a macro made keep the place of the whole."""
        text = self.text[start:end]
        if len(self.text) != self.end - self.start:
            return replace(self, text=text)
        return replace(self, text=text, start=self.start + start, end=self.start + start + len(text))


def written(tokens: Iterable[Token]) -> str:
    """The tokens as LaTeX again, without comments."""
    parts = [f"{{{written(token.children)}}}" if token.kind is Kind.GROUP else token.text or " " for token in tokens]
    return "".join(parts)


def flattened(tokens: Iterable[Token]) -> Iterator[Token]:
    """The tokens, with those in their groups."""
    for token in tokens:
        yield token
        yield from flattened(token.children)


def has_japanese(tokens: Iterable[Token]) -> bool:
    return any(JAPANESE.search(token.text) for token in flattened(tokens))


def extent(tokens: Sequence[Token]) -> tuple[Source, int, int]:
    """The source of the first token, and where the tokens from that source start and end."""
    own = [token for token in tokens if token.source is tokens[0].source]
    return own[0].source, min(token.start for token in own), max(token.end for token in own)

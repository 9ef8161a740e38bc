"""The tokens that wait to be read."""

from collections import deque
from collections.abc import Iterable

from nrlib.parsing.documents.latex.tokens import Kind, Token

_LONGEST_OPTION = 300  # tokens


class Queue:
    """Tokens that wait to be read, and the ways in which a command takes its arguments from them."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self._coming = iter(tokens)
        self._ahead: deque[Token] = deque()

    def take(self) -> Token | None:
        return self._ahead.popleft() if self._ahead else next(self._coming, None)

    def put_back(self, tokens: Iterable[Token]) -> None:
        self._ahead.extendleft(reversed(list(tokens)))

    def peek(self, past_spaces: bool = False) -> Token | None:
        """The next token, which stays in the queue."""
        spaces = self.skip_spaces() if past_spaces else []
        token = self.take()
        self.put_back([*spaces, token] if token else spaces)
        return token

    def skip_spaces(self) -> list[Token]:
        spaces = []
        while (token := self.take()) and token.kind is Kind.SPACE:
            spaces.append(token)
        if token:
            self._ahead.appendleft(token)
        return spaces

    def take_if(self, *kinds: Kind, symbol: str = "", past_spaces: bool = False) -> Token | None:
        """The next token, if it is of one of the kinds or is the symbol."""
        token = self.peek(past_spaces)
        if not token or not (token.kind in kinds or token.is_symbol(symbol)):
            return None
        if past_spaces:
            self.skip_spaces()
        return self.take()

    def group(self, past_spaces: bool = True) -> Token | None:
        """An argument in braces."""
        return self.take_if(Kind.GROUP, past_spaces=past_spaces)

    def option(self, past_spaces: bool = False) -> Token | None:
        """An argument in square brackets, as a group."""
        opener = self.take_if(symbol="[", past_spaces=past_spaces)
        if not opener:
            return None
        taken: list[Token] = []
        depth, in_formula = 1, False
        while len(taken) < _LONGEST_OPTION and (token := self.take()):
            in_formula ^= token.is_symbol("$")
            depth += 0 if in_formula else token.is_symbol("[") - token.is_symbol("]")
            if depth == 0:
                return Token(Kind.GROUP, "", opener.source, opener.start, token.end, children=tuple(taken))
            taken.append(token)
            if token.kind is Kind.PARAGRAPH or (token.is_symbol("[") and depth > 2):
                break
        self.put_back([opener, *taken])
        return None

    def following_text(self) -> str:
        """The next word, if plain text comes next."""
        token = self.peek(past_spaces=True)
        return token.text if token and token.kind is Kind.TEXT else ""

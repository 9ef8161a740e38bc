"""One token a character, so every number is split into digits. Spaces carry nothing and get no token."""

from collections.abc import Iterable, Sequence
from string import ascii_lowercase, digits

from nrlib.errors import NrlibError

MASK = "_"  # hides a span of text in the LM stage of a small model
# The first four have BART's own ids.
TOKENS = ("<s>", "<pad>", "</s>", "<unk>", MASK, *digits, *ascii_lowercase, *"=+-^*,.")
START, PAD, END, UNKNOWN = range(4)


def tokenize(text: object) -> list[str]:
    """The list of tokens that a model reads for a problem or a text: its characters, between `<s>` and `</s>`."""
    return ["<s>", *str(text).replace(" ", ""), "</s>"]


class Vocabulary:
    """A model's tokens, each with its place in the list as its id."""

    def __init__(self, tokens: Sequence[str] = TOKENS) -> None:
        self.tokens = list(tokens)
        self._ids = {token: index for index, token in enumerate(tokens)}

    def __len__(self) -> int:
        return len(self.tokens)

    def encode(self, text: object) -> list[int]:
        try:
            return [self._ids[token] for token in tokenize(text)]
        except KeyError as error:
            raise NrlibError(
                f"unknown symbol {error.args[0]!r}: read() turns typed text into a problem, "
                "and Reasoner.add_symbols gives a model new symbols"
            ) from None

    def decode(self, ids: Iterable[int]) -> str:
        """The text before the end token."""
        ids = [*ids, END]
        return "".join(self.tokens[index] for index in ids[: ids.index(END)])

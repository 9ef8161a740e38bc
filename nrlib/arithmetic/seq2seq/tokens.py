"""One token a character, so every number is split into digits. Spaces carry nothing and get no token."""

from collections.abc import Iterable
from string import ascii_lowercase, digits

from nrlib.errors import NrlibError

MASK = "_"  # hides a span of text in the LM stage of a small model
# The first four have BART's own ids.
TOKENS = ("<s>", "<pad>", "</s>", "<unk>", MASK, *digits, *ascii_lowercase, *"=+-^*,.")
START, PAD, END = 0, 1, 2

_IDS = {token: index for index, token in enumerate(TOKENS)}


def tokenize(text: object) -> list[str]:
    """The tokens that the encoder reads for a problem or a text."""
    return ["<s>", *str(text).replace(" ", ""), "</s>"]


def encode(text: object) -> list[int]:
    try:
        return [_IDS[token] for token in tokenize(text)]
    except KeyError as error:
        raise NrlibError(f"unknown symbol {error.args[0]!r}: read() turns typed text into a problem") from None


def decode(ids: Iterable[int]) -> str:
    """The text before the end token."""
    ids = [*ids, END]
    return "".join(TOKENS[index] for index in ids[: ids.index(END)])


def bart_token(token: str) -> str:
    """The entry of BART's vocabulary that a token takes its embedding from."""
    return "<mask>" if token == MASK else token

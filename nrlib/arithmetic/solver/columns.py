"""Lines as 16 characters, for the fixed-width networks. A column always means the same thing:

kind  name  left     operator  right    waiter
W     " b"  "    a"  +         "+0002"  "  "    work on b = a + 2
"""

import re
from collections.abc import Sequence
from string import ascii_lowercase, digits

import torch
from torch import Tensor

from nrlib.arithmetic.solver.scratchpad import BLANK, KINDS, Field, Line

_KIND_LETTERS = " GQWNVS"
ALPHABET = _KIND_LETTERS + "+-^*" + digits + ascii_lowercase
COLUMNS = 16
HEADING = 3  # the columns of the kind and the name
LARGEST = 9999  # a number has a sign and four digits
_FIELDS = (slice(1, 3), slice(3, 8), slice(8, 9), slice(9, 14), slice(14, 16))
_TO_IDS = bytes.maketrans(ALPHABET.encode(), bytes(range(len(ALPHABET))))


def encode(pages: Sequence[Sequence[Line]], device: torch.device) -> Tensor:
    """Each character's place in the alphabet, as (pages, lines, 16). Short pages are padded with blank lines."""
    longest = max(map(len, pages))
    text = "".join(_as_text(line) for lines in pages for line in [*lines, *[BLANK] * (longest - len(lines))])
    ids = torch.frombuffer(bytearray(text.encode().translate(_TO_IDS)), dtype=torch.uint8)
    return ids.view(len(pages), longest, COLUMNS).to(device).long()


def decode(ids: Tensor) -> list[Line]:
    """The lines in ids of shape (lines, 16), however garbled."""
    lines = []
    for row in ids.tolist():
        text = "".join([ALPHABET[index] for index in row])
        kind = KINDS[row[0]] if row[0] < len(KINDS) else "blank"
        lines.append(Line(kind, *(_as_field(text[columns].strip()) for columns in _FIELDS)))
    return lines


def one_hot(ids: Tensor) -> Tensor:
    """(…, 16) → (…, 16 × alphabet)."""
    zeros = torch.zeros(*ids.shape, len(ALPHABET), device=ids.device)
    return zeros.scatter_(-1, ids[..., None], 1.0).flatten(-2)


def _as_text(line: Line) -> str:
    left, right = (f"{x:+05d}" if isinstance(x, int) else f"{x or '':>5}" for x in (line.left, line.right))
    kind = _KIND_LETTERS[KINDS.index(line.kind)]
    return f"{kind}{line.name or '':>2}{left}{line.operator or ' '}{right}{line.waiter or '':>2}"


def _as_field(text: str) -> Field:
    return int(text) if re.fullmatch(r"[-+]\d{4}", text) else text or None

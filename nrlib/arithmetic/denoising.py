"""BART's text infilling, character by character: the LM stage of a model that has no published weights."""

import random
import re
from pydoc_data.topics import topics

from nrlib.arithmetic.tokens import MASK, TOKENS

_SYMBOLS = "".join(token for token in TOKENS if len(token) == 1 and token != MASK)
_PASSAGE = 12, 32  # characters, about as long as the problems


def english() -> str:
    """The prose of Python's language reference (PSF licence), which every Python carries.

    Indented lines and lines with an equals sign are left out, so the text shows no assignment.
    """
    lines = dict.fromkeys(line for name in sorted(topics) for line in topics[name].splitlines())
    prose = (line for line in lines if line[:1].isalpha() and "=" not in line)
    return re.sub(r"[^a-z0-9,.]", "", "".join(prose).lower())


def infilling(text: str, count: int, seed: int) -> list[tuple[str, str]]:
    """Pairs of a passage with spans hidden and the whole passage.

    Half the passages go through a random substitution cipher. The text has few digits and no operators,
    and is short enough to learn by heart; the cipher trains every token, and makes the model read its input.
    """
    rng = random.Random(f"infilling/{seed}")
    pairs = []
    for _ in range(count):
        start = rng.randrange(len(text) - _PASSAGE[1])
        passage = text[start : start + rng.randint(*_PASSAGE)]
        if rng.random() < 0.5:
            passage = passage.translate(str.maketrans(_SYMBOLS, "".join(rng.sample(_SYMBOLS, len(_SYMBOLS)))))
        noisy = passage
        for _ in range(1 + len(passage) // 16):
            hidden = rng.randrange(len(noisy))
            noisy = noisy[:hidden] + MASK + noisy[hidden + rng.randint(0, 4) :]
        pairs.append((noisy, passage))
    return pairs

"""Filling gaps in English, character by character: the LM stage of a model that has no published weights."""

import random
import re
from pydoc_data.topics import topics

from nrlib.arithmetic.seq2seq.tokens import MASK, TOKENS

_SPACE = ","  # the vocabulary has no space
_SYMBOLS = "".join(token for token in TOKENS if len(token) == 1 and token not in (MASK, _SPACE))
_WORDS = 2, 5  # in a passage, which is then about as long as a problem


def english() -> list[str]:
    """The words of 2 to 8 letters in the prose of Python's language reference (PSF licence), which Python carries."""
    lines = dict.fromkeys(line for name in sorted(topics) for line in topics[name].splitlines())
    prose = " ".join(line for line in lines if line[:1].isalpha() and "=" not in line)
    return re.findall(r"\b[a-z]{2,8}\b", prose.lower())


def infilling(words: list[str], count: int, seed: int) -> list[tuple[str, str]]:
    """Pairs of a passage that hides the end of one word, and the hidden letters.

    The damaged word is a repeat of another in the passage. A real language model reads pages, where words recur
    unaided; these passages are too short for that. Most also go through a random substitution cipher,
    which trains the digits and operators, and stops the model from learning so short a text by heart.
    """
    rng = random.Random(f"infilling/{seed}")
    pairs = []
    for _ in range(count):
        start = rng.randrange(len(words) - _WORDS[1])
        passage = words[start : start + rng.randint(*_WORDS)]
        if rng.random() < 0.8:
            cipher = str.maketrans(_SYMBOLS, "".join(rng.sample(_SYMBOLS, len(_SYMBOLS))))
            passage = [word.translate(cipher) for word in passage]
        word = rng.choice(passage)
        kept = rng.randint(1, min(3, len(word) - 1))
        passage.insert(rng.randint(1, len(passage)), word[:kept] + MASK)
        pairs.append((_SPACE.join(passage), word[kept:]))
    return pairs

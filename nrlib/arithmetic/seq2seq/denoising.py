"""Filling gaps in English, character by character: the LM stage of a model that has no published weights.

Each objective turns a list of words into (source, target) pairs of about a problem's length.
"""

import random
import re

from nrlib.arithmetic.seq2seq.tokens import MASK, TOKENS

_SPACE = ","  # the vocabulary has no space
_SYMBOLS = "".join(token for token in TOKENS if len(token) == 1 and token not in (MASK, _SPACE))
_WORDS = 2, 7  # in a passage, which is then about as long as a problem
_ENCIPHERED = 0.8  # of the lookup passages
_CONTINUED = 0.5  # of the lookup passages end in the damaged word, with no mask
_HIDDEN = 0.3  # of a passage's characters, as in BART's pretraining


def english() -> list[str]:
    """The words of 2 to 8 letters in the prose of Python's language reference (PSF licence), which Python carries."""
    from pydoc_data.topics import topics  # large, and few need it

    lines = dict.fromkeys(line for name in sorted(topics) for line in topics[name].splitlines())
    prose = " ".join(line for line in lines if line[:1].isalpha() and "=" not in line)
    return re.findall(r"\b[a-z]{2,8}\b", prose.lower())


def lookup(words: list[str], count: int, seed: int) -> list[tuple[str, str]]:
    """Pairs of a passage that hides the end of one word, and the hidden letters.

    The damaged word is a repeat of another in the passage. A real language model reads pages, where words recur
    unaided; these passages are too short for that. Half of them simply break off in that word, as a text does for a
    model that predicts what comes next; without those, the model looks a word up only when it sees a mask.
    Most also go through a random substitution cipher, which trains the digits and operators, and stops the model
    from learning so short a text by heart.
    """
    rng = random.Random(f"lookup/{seed}")
    pairs = []
    for _ in range(count):
        start = rng.randrange(len(words) - _WORDS[1])
        passage = words[start : start + rng.randint(*_WORDS)]
        if rng.random() < _ENCIPHERED:
            cipher = str.maketrans(_SYMBOLS, "".join(rng.sample(_SYMBOLS, len(_SYMBOLS))))
            passage = [word.translate(cipher) for word in passage]
        word = rng.choice(passage)
        kept = rng.randint(1, min(3, len(word) - 1))
        if rng.random() < _CONTINUED:
            passage.append(word[:kept])
        else:
            passage.insert(rng.randint(1, len(passage)), word[:kept] + MASK)
        pairs.append((_SPACE.join(passage), word[kept:]))
    return pairs


def infilling(words: list[str], count: int, seed: int) -> list[tuple[str, str]]:
    """BART's own objective (Lewis et al. 2020): one mask stands for a span, and the whole passage is to be written.

    The passages are the text's own, with as many words as those of `lookup`.
    """
    rng = random.Random(f"infilling/{seed}")
    pairs = []
    for _ in range(count):
        start = rng.randrange(len(words) - _WORDS[1])
        passage = _SPACE.join(words[start : start + rng.randint(*_WORDS) + 1])
        hidden = rng.randint(0, round(2 * _HIDDEN * len(passage)))
        at = rng.randint(0, len(passage) - hidden)
        pairs.append((passage[:at] + MASK + passage[at + hidden :], passage))
    return pairs


def shuffled_infilling(words: list[str], count: int, seed: int) -> list[tuple[str, str]]:
    """`infilling` on the same words in a random order: English spelling, with no grammar and no topic."""
    return infilling(random.Random("shuffled").sample(words, len(words)), count, seed)


OBJECTIVES = {"lookup": lookup, "english": infilling, "shuffled": shuffled_infilling}

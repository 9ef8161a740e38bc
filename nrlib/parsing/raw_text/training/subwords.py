"""A multilingual encoder's vocabulary, cut down to Japanese."""

import json
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from transformers.utils import cached_file

from nrlib.parsing.raw_text.features import tag_words
from nrlib.parsing.raw_text.vocabulary import FIXED_PIECES, FIXED_TAGS, Vocabulary
from nrlib.storage.hub import from_hub

_KANA_KANJI_AND_MARKS = re.compile(r"[\u3001-\u30ff\u4e00-\u9fff]+")
_SHORT_ASCII = re.compile(r"[!-~]|[0-9]{2,4}|[a-z]{2}|[A-Z]{2}")


def japanese_vocabulary(encoder: str, texts: Iterable[str]) -> Vocabulary:
    """The subwords that Japanese can use, and the tags that occur in some texts.

    Args:
        encoder: A Hugging Face model with XLM-RoBERTa's subwords, or `tiny`, whose subwords are single characters.
        texts: Sentences. Each of their characters is kept if the encoder has it.
    """
    characters: set[str] = set()
    tags: set[str] = set()
    for text in texts:
        for word in tag_words(text):
            characters.update(unicodedata.normalize("NFKC", word.text))
            tags.update(word.tags)
    if encoder == "tiny":
        pieces = [(piece, -1.0) for piece in [*FIXED_PIECES, *sorted(characters)]]
    else:
        needed = {*FIXED_PIECES, *characters}
        pieces = [(piece, score) for piece, score in encoder_pieces(encoder) if piece in needed or _is_useful(piece)]
    return Vocabulary(pieces, [*FIXED_TAGS, *sorted(tags)])


def encoder_pieces(encoder: str) -> list[tuple[str, float]]:
    """All of an encoder's subwords with their log probabilities, in the order of its embeddings."""
    path = Path(from_hub(cached_file, encoder, filename="tokenizer.json"))
    tokenizer = json.loads(path.read_bytes())
    return [(piece, round(score, 3)) for piece, score in tokenizer["model"]["vocab"]]


def encoder_ids(encoder: str, vocabulary: Vocabulary) -> list[int]:
    """For each of a vocabulary's subwords, its row in the encoder's embeddings."""
    ids = {piece: index for index, (piece, _) in enumerate(encoder_pieces(encoder))}
    return [ids[piece] for piece, _ in vocabulary.pieces]


def _is_useful(piece: str) -> bool:
    """Japanese in the characters of Shift_JIS, which leaves out most Chinese; and short runs of letters or digits."""
    if _KANA_KANJI_AND_MARKS.fullmatch(piece):
        return "?" not in piece.encode("shift_jis", "replace").decode("shift_jis")
    return bool(_SHORT_ASCII.fullmatch(piece))

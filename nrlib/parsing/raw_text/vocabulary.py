"""Words as the network's input: one row of four ids for each subword."""

from collections.abc import Sequence
from functools import lru_cache

from tokenizers import Tokenizer, models, normalizers

from nrlib.parsing.raw_text.words import Word

PADDING, INNER = 0, 1  # in a row's last column: no token, and a token that starts no word
FIXED_TAGS = ["<pad>", "<inner>", "<other>"]
FIXED_PIECES = ["<s>", "<pad>", "</s>", "<unk>"]  # in XLM-RoBERTa's order
Row = tuple[int, int, int, int]  # subword, part of speech, inflection, class of meaning
OPENING: Row = (0, INNER, INNER, INNER)
CLOSING: Row = (2, INNER, INNER, INNER)
_OTHER, _UNKNOWN = 2, 3


class Vocabulary:
    """`pieces` are SentencePiece subwords with their log probabilities."""

    def __init__(self, pieces: Sequence[tuple[str, float]], tags: Sequence[str]) -> None:
        self.pieces, self.tags = [(piece, score) for piece, score in pieces], list(tags)
        self._tag_ids = {tag: index for index, tag in enumerate(tags)}
        self._tokenizer = Tokenizer(models.Unigram(self.pieces, _UNKNOWN, False))
        self._tokenizer.normalizer = normalizers.NFKC()
        self._cached = lru_cache(maxsize=50_000)(self._rows)

    def rows(self, word: Word) -> tuple[Row, ...]:
        return self._cached(word.text, word.tags)

    def _rows(self, text: str, tags: tuple[str, str, str]) -> tuple[Row, ...]:
        ids = self._tokenizer.encode(text).ids or [_UNKNOWN]
        ids = ids if len(ids) <= 4 else ids[:2] + ids[-2:]  # the middle of a long name says nothing of syntax
        pos, inflection, meaning = (self._tag_ids.get(tag, _OTHER) for tag in tags)
        return tuple((piece, pos, inflection, INNER if n else meaning) for n, piece in enumerate(ids))

"""Words as the network's input: one row of four ids for each subword."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from tokenizers import Tokenizer, models, normalizers

from nrlib.parsing.raw_text.features import TaggedWord, Tags

Row = tuple[int, int, int, int]  # subword, part of speech, inflection, class of meaning

FIXED_PIECES = ["<s>", "<pad>", "</s>", "<unk>"]  # in XLM-RoBERTa's order
FIXED_TAGS = ["<pad>", "<inner>", "<other>"]
PADDING, INNER, _OTHER_TAG = range(3)  # in a row's last column, INNER marks a subword that starts no word
_UNKNOWN_PIECE = FIXED_PIECES.index("<unk>")
_OPENING: Row = (FIXED_PIECES.index("<s>"), INNER, INNER, INNER)
_CLOSING: Row = (FIXED_PIECES.index("</s>"), INNER, INNER, INNER)


class Vocabulary:
    """The subwords and tags that a network has embeddings for.

    Args:
        pieces: SentencePiece subwords with their log probabilities, starting with `FIXED_PIECES`.
        tags: The dictionary's tags of all three kinds, starting with `FIXED_TAGS`.
    """

    def __init__(self, pieces: Sequence[tuple[str, float]], tags: Sequence[str]) -> None:
        self.pieces = [(piece, score) for piece, score in pieces]
        self.tags = list(tags)
        self._tag_ids = {tag: index for index, tag in enumerate(tags)}
        self._tokenizer = Tokenizer(models.Unigram(self.pieces, _UNKNOWN_PIECE, byte_fallback=False))
        self._tokenizer.normalizer = normalizers.NFKC()
        self._cached_rows = lru_cache(maxsize=50_000)(self._rows)

    def rows(self, word: TaggedWord) -> tuple[Row, ...]:
        """One row for each of a word's subwords, and at most four."""
        return self._cached_rows(word.text, word.tags)

    def _rows(self, text: str, tags: Tags) -> tuple[Row, ...]:
        pieces = self._tokenizer.encode(text).ids or [_UNKNOWN_PIECE]
        if len(pieces) > 4:
            pieces = pieces[:2] + pieces[-2:]  # the middle of a long name says nothing of syntax
        pos, inflection, meaning = (self._tag_ids.get(tag, _OTHER_TAG) for tag in tags)
        first, *others = pieces
        return ((first, pos, inflection, meaning), *((piece, pos, inflection, INNER) for piece in others))


def sentence_rows(word_rows: Iterable[Sequence[Row]]) -> list[Row]:
    """The rows of a sentence's words in one list, between the opening and closing tokens."""
    return [_OPENING, *(row for rows in word_rows for row in rows), _CLOSING]

"""Any Hugging Face encoder, reading morphemes.

BERT reads subwords, while a parser works on morphemes. As in the paper, a morpheme's vector is that of its first
subword. A formula is one morpheme, and `representations` says which tokens stand for it.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from nrlib.errors import NrlibError
from nrlib.parsing.biaffine.paper import MINILM
from nrlib.parsing.biaffine.pretrained import TINY, load_bert, load_tokenizer, tiny_bert
from nrlib.parsing.biaffine.representations import formula_representation
from nrlib.parsing.morphemes import Morpheme

Text = Sequence[Morpheme]


class Tokens(NamedTuple):
    """A batch as BERT reads it. An id beyond the vocabulary names a row of `formula_table`."""

    ids: Tensor  # (batch, subwords)
    attention_mask: Tensor  # (batch, subwords); false at padding
    first_subwords: list[list[int]]  # where each morpheme starts
    formula_table: Tensor  # (formula tokens, width)


class Encoder(nn.Module):
    """BERT with a representation of formulas. It gives each morpheme a vector. Make one with `build`.

    Attributes:
        bert, tokenizer: Hugging Face's own objects.
        formulas: The module that embeds formulas.
        recipe: The arguments of `build`, which a saved model needs again.
        width: The length of a vector.
        max_length: The most subwords that a sentence may have.
    """

    def __init__(self, bert: Any, tokenizer: Any, recipe: dict[str, Any]) -> None:
        super().__init__()
        self.bert = bert
        self.tokenizer = tokenizer
        self.recipe = recipe
        self.width: int = bert.config.hidden_size
        # RoBERTa's table has two more rows than it can use; its tokenizer knows the true limit.
        self.max_length: int = min(bert.config.max_position_embeddings, tokenizer.model_max_length)
        self.formulas = formula_representation(recipe["formulas"], bert, tokenizer, recipe["formula_layers"])
        self._subwords: dict[str, list[int]] = {}

    @classmethod
    def build(
        cls,
        name: str = MINILM,
        *,
        layers: int = 0,
        formulas: str = "unk",
        formula_layers: int = 0,
        dropout: float = 0.1,
        freeze_embeddings: bool = True,
        seed: int = 0,
    ) -> Self:
        """A pretrained encoder, with one of the paper's four representations of a formula (its Table 2).

        Args:
            name: A name on Hugging Face, a folder, or `tiny` for a small random model.
            layers: How many of the lowest layers to keep; 0 keeps all.
            formulas: `unk`, `math`, `mixed` or `exprbert`.
            formula_layers: ExprBERT's layers; 0 is as many as the encoder has.
            dropout: In every layer.
            freeze_embeddings: Leave the word embeddings untrained. A multilingual table is most of the weights,
                and few of its rows are Japanese. New formula tokens always train.
            seed: Decides the weights that start random.
        """
        recipe = {
            "name": name,
            "layers": layers,
            "formulas": formulas,
            "formula_layers": formula_layers,
            "dropout": dropout,
            "freeze_embeddings": freeze_embeddings,
            "seed": seed,
        }
        torch.manual_seed(seed)
        if name == TINY:
            return cls(*tiny_bert(), recipe)
        return cls(load_bert(name, layers, dropout, freeze_embeddings), load_tokenizer(name), recipe)

    @classmethod
    def from_settings(cls, settings: Any) -> Self:
        """`build`, with a notebook's settings of the same names. Their `encoder` is the `name`."""
        return cls.build(
            settings.encoder,
            layers=settings.layers,
            formulas=settings.formulas,
            formula_layers=settings.formula_layers,
            dropout=settings.dropout,
            freeze_embeddings=settings.freeze_embeddings,
            seed=settings.seed,
        )

    @property
    def word_embeddings(self) -> Tensor:
        """BERT's embedding table, of shape (vocabulary, width)."""
        return self.bert.get_input_embeddings().weight

    def tokenize(self, morphemes: Text) -> list[str]:
        """The tokens that BERT reads of a sentence's morphemes, between its [CLS] and [SEP].

        The unknown token is given as [UNK], the paper's name for it, whatever the encoder calls it.
        """
        tokens = []
        for morpheme in morphemes:
            if morpheme.is_formula:
                tokens += self.formulas.tokens(morpheme.text)
            else:
                tokens += self.tokenizer.convert_ids_to_tokens(self._subword_ids(morpheme.text))
        return ["[UNK]" if token == self.tokenizer.unk_token else token for token in tokens]

    def size(self, morphemes: Text) -> int:
        """The number of tokens that `tokenize` gives for these morphemes, found more quickly."""
        return sum(
            len(self.formulas.tokens(morpheme.text) if morpheme.is_formula else self._subword_ids(morpheme.text))
            for morpheme in morphemes
        )

    def forward(self, sentences: Sequence[Text]) -> Tensor:
        """The vector of each morpheme's first subword, of shape (batch, morphemes, width)."""
        tokens = self.tokens(sentences)
        return gather_positions(self.hidden_states(tokens), tokens.first_subwords)

    def tokens(self, sentences: Sequence[Text]) -> Tokens:
        """A batch of sentences as padded ids, on the encoder's device."""
        formulas = [morpheme.text for sentence in sentences for morpheme in sentence if morpheme.is_formula]
        rows, formula_table = self.formulas(formulas, self.word_embeddings)
        vocabulary_size = len(self.word_embeddings)
        formula_ids = {}
        for formula, own_rows in zip(formulas, rows, strict=True):
            formula_ids[formula] = [vocabulary_size + row for row in own_rows]

        encoded = [self._encode(sentence, formula_ids) for sentence in sentences]
        unpadded = [ids for ids, _ in encoded]
        ids = pad_sequence(unpadded, batch_first=True, padding_value=self.tokenizer.pad_token_id)
        attention_mask = pad_sequence([torch.ones_like(row, dtype=torch.bool) for row in unpadded], batch_first=True)
        first_subwords = [starts for _, starts in encoded]
        return Tokens(ids.to(self.bert.device), attention_mask.to(self.bert.device), first_subwords, formula_table)

    def hidden_states(self, tokens: Tokens) -> Tensor:
        """BERT's last layer for every token, of shape (batch, subwords, width)."""
        vocabulary_size = len(self.word_embeddings)
        is_formula = tokens.ids >= vocabulary_size
        embeddings = self.bert.get_input_embeddings()(tokens.ids.masked_fill(is_formula, 0))
        formula_embeddings = tokens.formula_table[tokens.ids[is_formula] - vocabulary_size]
        embeddings = embeddings.index_put((is_formula,), formula_embeddings.to(embeddings.dtype))
        return self.bert(inputs_embeds=embeddings, attention_mask=tokens.attention_mask).last_hidden_state

    def tokenization(self, sentences: Iterable[Text]) -> dict[str, list[int]]:
        """The subword ids of each distinct word of the sentences, as the tokenizer gives them now."""
        self._subwords.clear()
        words = {morpheme.text for sentence in sentences for morpheme in sentence if not morpheme.is_formula}
        return {word: self._subword_ids(word) for word in sorted(words)}

    def _subword_ids(self, word: str) -> list[int]:
        """Morphemes are tokenised one by one, because some Japanese tokenizers give no offsets."""
        if word not in self._subwords:
            ids = self.tokenizer.encode(word, add_special_tokens=False, split_special_tokens=True)
            self._subwords[word] = ids or [self.tokenizer.unk_token_id]
        return self._subwords[word]

    def _encode(self, morphemes: Text, formula_ids: dict[str, list[int]]) -> tuple[Tensor, list[int]]:
        """A sentence's ids, and where each morpheme starts among them."""
        ids = [self.tokenizer.cls_token_id]
        first_subwords = []
        for morpheme in morphemes:
            first_subwords.append(len(ids))
            ids += formula_ids[morpheme.text] if morpheme.is_formula else self._subword_ids(morpheme.text)
        ids.append(self.tokenizer.sep_token_id)
        if len(ids) > self.max_length:
            start = "".join(morpheme.text for morpheme in morphemes)[:20]
            raise NrlibError(f"the sentence {start!r}... has {len(ids)} subwords; the encoder reads {self.max_length}")
        return torch.tensor(ids), first_subwords


def gather_positions(vectors: Tensor, positions: Sequence[Sequence[int]]) -> Tensor:
    """Each row's vectors at that row's positions: (batch, length, width) → (batch, most positions, width)."""
    index = pad_sequence([torch.tensor(row) for row in positions], batch_first=True)
    return vectors.take_along_dim(index[..., None].to(vectors.device), dim=1)

"""Any Hugging Face encoder, reading morphemes."""

from collections.abc import Sequence
from string import ascii_letters, digits
from typing import Any, NamedTuple, Self

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoConfig, AutoModel, AutoTokenizer, BertConfig, BertModel, PreTrainedTokenizerFast

from nrlib.errors import NrlibError
from nrlib.parsing.biaffine.representations import represent
from nrlib.parsing.morphemes import Morpheme
from nrlib.storage.hub import from_hub

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Tokens(NamedTuple):
    """A batch as BERT reads it. An id beyond the vocabulary names a row of `formula_table`."""

    ids: Tensor  # (batch, subwords)
    present: Tensor  # (batch, subwords); false at padding
    firsts: list[list[int]]  # where each morpheme starts
    formula_table: Tensor  # (rows, width)


class Encoder(nn.Module):
    """Gives each morpheme the vector of its first subword. Make one with `build`."""

    def __init__(self, bert: Any, tokenizer: Any, recipe: dict[str, Any]) -> None:
        super().__init__()
        self.bert, self.tokenizer = bert, tokenizer
        self.recipe = recipe  # the arguments of `build`, which a saved parser needs again
        self.width: int = bert.config.hidden_size
        # RoBERTa's table has two more rows than it can use; its tokenizer knows the true limit.
        self.window: int = min(bert.config.max_position_embeddings, tokenizer.model_max_length)
        self._subwords: dict[str, list[int]] = {}
        backend = getattr(tokenizer, "backend_tokenizer", None)
        if backend and isinstance(backend.model, models.Unigram):
            # SentencePiece would mark a space before every morpheme, and Japanese has none.
            backend.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="never")
        self.formulas = represent(recipe["formulas"], bert, tokenizer, recipe["formula_layers"])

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
        """An encoder from Hugging Face or a folder, cut to its lowest `layers` (0 keeps all); or a random `tiny`.

        `formulas` is unk, math, mixed or exprbert. ExprBERT has `formula_layers`, or as many as the encoder.
        """
        recipe = {"name": name, "layers": layers, "formulas": formulas, "formula_layers": formula_layers}
        recipe |= {"dropout": dropout, "freeze_embeddings": freeze_embeddings, "seed": seed}
        torch.manual_seed(seed)
        if name == "tiny":
            return cls(*_tiny(), recipe)
        config = from_hub(AutoConfig.from_pretrained, name)
        if config.is_encoder_decoder:
            raise NrlibError(f"{name!r} is a {config.model_type} model: the parser needs an encoder such as BERT")
        if not 0 <= layers <= config.num_hidden_layers:
            raise NrlibError(f"layers must be from 0 to {config.num_hidden_layers} for {name!r}, not {layers}")
        config.num_hidden_layers = layers or config.num_hidden_layers
        for key in ("hidden_dropout_prob", "attention_probs_dropout_prob", "dropout", "attention_dropout"):
            if hasattr(config, key):
                setattr(config, key, dropout)
        # On a CPU in bfloat16, the fused attention kernel's backward pass is a quarter of a step.
        options = {"config": config, "dtype": torch.float32, "attn_implementation": "eager"}
        bert = from_hub(AutoModel.from_pretrained, name, **options)
        # A multilingual table is most of the weights, and few of its rows are Japanese.
        bert.get_input_embeddings().requires_grad_(not freeze_embeddings)
        return cls(bert, from_hub(AutoTokenizer.from_pretrained, name), recipe)

    @property
    def words(self) -> Tensor:
        """The word embeddings."""
        return self.bert.get_input_embeddings().weight

    def tokenize(self, morphemes: Sequence[Morpheme]) -> list[str]:
        """The tokens that BERT reads, between its [CLS] and [SEP]."""
        names = self.tokenizer.convert_ids_to_tokens
        parts = (self.formulas.tokens(m.text) if m.is_formula else names(self._word(m.text)) for m in morphemes)
        return [token for part in parts for token in part]

    def size(self, morphemes: Sequence[Morpheme]) -> int:
        """How many tokens that is."""
        return sum(len(self.formulas.tokens(m.text) if m.is_formula else self._word(m.text)) for m in morphemes)

    def forward(self, sentences: Sequence[Sequence[Morpheme]]) -> Tensor:
        tokens = self.tokens(sentences)
        return select(self.read(tokens), tokens.firsts)  # (batch, morphemes, width)

    def tokens(self, sentences: Sequence[Sequence[Morpheme]]) -> Tokens:
        formulas = [morpheme.text for sentence in sentences for morpheme in sentence if morpheme.is_formula]
        rows, table = self.formulas(formulas, self.words)
        formula_ids = {text: [len(self.words) + r for r in row] for text, row in zip(formulas, rows, strict=True)}
        encoded, firsts = zip(*(self._encode(sentence, formula_ids) for sentence in sentences), strict=True)
        ids = pad_sequence(list(encoded), batch_first=True, padding_value=self.tokenizer.pad_token_id)
        present = pad_sequence([torch.ones_like(row, dtype=torch.bool) for row in encoded], batch_first=True)
        return Tokens(ids.to(self.bert.device), present.to(self.bert.device), list(firsts), table)

    def read(self, tokens: Tokens) -> Tensor:
        """BERT's vector for every token."""
        is_formula = tokens.ids >= len(self.words)
        embedded = self.bert.get_input_embeddings()(tokens.ids.masked_fill(is_formula, 0))
        formulas = tokens.formula_table[tokens.ids[is_formula] - len(self.words)]
        embedded = embedded.index_put((is_formula,), formulas.to(embedded.dtype))  # (batch, subwords, width)
        return self.bert(inputs_embeds=embedded, attention_mask=tokens.present).last_hidden_state

    def _word(self, text: str) -> list[int]:
        """Morphemes are tokenised one by one, because some Japanese tokenizers give no offsets."""
        if text not in self._subwords:
            ids = self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)
            self._subwords[text] = ids or [self.tokenizer.unk_token_id]
        return self._subwords[text]

    def _encode(self, morphemes: Sequence[Morpheme], formula_ids: dict[str, list[int]]) -> tuple[Tensor, list[int]]:
        ids, firsts = [self.tokenizer.cls_token_id], []
        for morpheme in morphemes:
            firsts.append(len(ids))
            ids += formula_ids[morpheme.text] if morpheme.is_formula else self._word(morpheme.text)
        ids.append(self.tokenizer.sep_token_id)
        if len(ids) > self.window:
            start = "".join(morpheme.text for morpheme in morphemes)[:20]
            raise NrlibError(f"the sentence {start!r}... has {len(ids)} subwords; the encoder reads {self.window}")
        return torch.tensor(ids), firsts


def select(vectors: Tensor, positions: Sequence[Sequence[int]]) -> Tensor:
    """Each row's vectors at that row's positions, padded to one length."""
    index = pad_sequence([torch.tensor(row) for row in positions], batch_first=True).to(vectors.device)
    return vectors.take_along_dim(index[..., None], dim=1)


def _tiny() -> tuple[Any, Any]:
    """A random BERT over kana and ASCII, for runs without a network."""
    special = {f"{role}_token": f"[{role.upper()}]" for role in ("pad", "unk", "cls", "sep", "mask")}
    characters = [*map(chr, range(0x3001, 0x3100)), *ascii_letters, *digits, *",.，．"]
    vocabulary = {token: index for index, token in enumerate([*special.values(), *characters])}
    backend = Tokenizer(models.BPE(vocabulary, [], unk_token="[UNK]"))
    config = BertConfig(
        vocab_size=len(vocabulary), hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=64
    )
    return BertModel(config), PreTrainedTokenizerFast(tokenizer_object=backend, **special)

"""Any Hugging Face encoder, reading morphemes."""

from collections.abc import Sequence
from string import ascii_letters, digits
from typing import Any, Self

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoConfig, AutoModel, AutoTokenizer, BertConfig, BertModel, PreTrainedTokenizerFast

from nrlib.downloads import from_hub
from nrlib.errors import NrlibError
from nrlib.parsing.morphemes import Morpheme

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Encoder(nn.Module):
    """Gives each morpheme the vector of its first subword. A formula is read as one unknown token."""

    def __init__(self, bert: Any, tokenizer: Any) -> None:
        super().__init__()
        self.bert, self.tokenizer = bert, tokenizer
        self.width: int = bert.config.hidden_size
        # RoBERTa's table has two more rows than it can use; its tokenizer knows the true limit.
        self.window: int = min(bert.config.max_position_embeddings, tokenizer.model_max_length)
        self._subwords: dict[str, list[int]] = {}
        backend = getattr(tokenizer, "backend_tokenizer", None)
        if backend and isinstance(backend.model, models.Unigram):
            # SentencePiece would mark a space before every morpheme, and Japanese has none.
            backend.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="never")

    @classmethod
    def build(
        cls, name: str = MINILM, *, layers: int = 0, dropout: float = 0.1, freeze_embeddings: bool = True, seed: int = 0
    ) -> Self:
        """An encoder from Hugging Face or a folder, cut to its lowest `layers` (0 keeps all); or a random `tiny`."""
        torch.manual_seed(seed)
        if name == "tiny":
            return cls(*_tiny())
        config = from_hub(AutoConfig.from_pretrained, name)
        if config.is_encoder_decoder:
            raise NrlibError(f"{name!r} is a {config.model_type} model: the parser needs an encoder such as BERT")
        if not 0 <= layers <= config.num_hidden_layers:
            raise NrlibError(f"layers must be from 0 to {config.num_hidden_layers} for {name!r}, not {layers}")
        config.num_hidden_layers = layers or config.num_hidden_layers
        for key in ("hidden_dropout_prob", "attention_probs_dropout_prob", "dropout", "attention_dropout"):
            if hasattr(config, key):
                setattr(config, key, dropout)
        bert = from_hub(AutoModel.from_pretrained, name, config=config, dtype=torch.float32)
        # A multilingual table is most of the weights, and few of its rows are Japanese.
        bert.get_input_embeddings().requires_grad_(not freeze_embeddings)
        return cls(bert, from_hub(AutoTokenizer.from_pretrained, name))

    def subwords(self, morpheme: Morpheme) -> list[int]:
        """Morphemes are tokenised one by one, because some Japanese tokenizers give no offsets."""
        unknown = [self.tokenizer.unk_token_id]
        if morpheme.is_formula:
            return unknown
        if morpheme.text not in self._subwords:
            ids = self.tokenizer.encode(morpheme.text, add_special_tokens=False, split_special_tokens=True)
            self._subwords[morpheme.text] = ids or unknown
        return self._subwords[morpheme.text]

    def forward(self, sentences: Sequence[Sequence[Morpheme]]) -> Tensor:
        rows, firsts = zip(*map(self._encode, sentences), strict=True)
        device = self.bert.device
        ids = pad_sequence(list(rows), batch_first=True, padding_value=self.tokenizer.pad_token_id).to(device)
        mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True).to(device)
        hidden = self.bert(input_ids=ids, attention_mask=mask).last_hidden_state  # (batch, subwords, width)
        return select(hidden, firsts)  # (batch, morphemes, width)

    def _encode(self, morphemes: Sequence[Morpheme]) -> tuple[Tensor, list[int]]:
        ids, firsts = [self.tokenizer.cls_token_id], []
        for morpheme in morphemes:
            firsts.append(len(ids))
            ids += self.subwords(morpheme)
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

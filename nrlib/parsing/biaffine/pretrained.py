"""What is taken from a pretrained model: its encoder, its tokenizer, and its MLM head if it has one."""

from string import ascii_letters, digits
from typing import Any, NamedTuple

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from torch import Tensor, nn
from transformers import (
    MODEL_FOR_MASKED_LM_MAPPING,
    AutoConfig,
    AutoModel,
    AutoModelForMaskedLM,
    AutoTokenizer,
    BertConfig,
    BertModel,
    PreTrainedTokenizerFast,
)
from transformers.activations import ACT2FN
from transformers.models.auto.tokenization_auto import get_tokenizer_config

from nrlib.errors import NrlibError
from nrlib.storage.hub import from_hub

TINY = "tiny"  # the name of a random model, for runs without a network
_DROPOUTS = ("hidden_dropout_prob", "attention_probs_dropout_prob", "dropout", "attention_dropout")


class MlmHead(NamedTuple):
    """The part of a masked language model that follows its encoder."""

    transform: nn.Sequential  # a dense layer, an activation and a layer norm
    bias: Tensor  # (vocabulary,)


def load_bert(name: str, layers: int, dropout: float, freeze_embeddings: bool) -> Any:
    """The encoder of a Hugging Face name or a folder, cut to its lowest `layers`; 0 keeps all."""
    config = from_hub(AutoConfig.from_pretrained, name)
    if config.is_encoder_decoder:
        raise NrlibError(f"{name!r} is a {config.model_type} model: the parser needs an encoder such as BERT")
    if not 0 <= layers <= config.num_hidden_layers:
        raise NrlibError(f"layers must be from 0 to {config.num_hidden_layers} for {name!r}, not {layers}")
    config.num_hidden_layers = layers or config.num_hidden_layers
    for key in _DROPOUTS:
        if hasattr(config, key):
            setattr(config, key, dropout)
    # On a CPU in bfloat16, the fused attention kernel's backward pass is a quarter of a step.
    bert = from_hub(AutoModel.from_pretrained, name, config=config, dtype=torch.float32, attn_implementation="eager")
    bert.get_input_embeddings().requires_grad_(not freeze_embeddings)
    return bert


def load_tokenizer(name: str) -> Any:
    """The tokenizer of a Hugging Face name or a folder, set up to read one morpheme at a time."""
    options = {}
    config = from_hub(get_tokenizer_config, name)
    if config.get("word_tokenizer_type") == "mecab":
        # Models that name no dictionary, such as Tohoku BERT's first version, date from when IPAdic was the default.
        options["mecab_kwargs"] = {"mecab_dic": "ipadic", **(config.get("mecab_kwargs") or {})}
    tokenizer = from_hub(AutoTokenizer.from_pretrained, name, **options)
    backend = getattr(tokenizer, "backend_tokenizer", None)
    if backend and isinstance(backend.model, models.Unigram):
        # SentencePiece would mark a space before every morpheme, and Japanese has none.
        backend.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="never")
    return tokenizer


def load_mlm_head(name: str, layers: int) -> MlmHead | None:
    """The head that the model was pretrained with, if it fits an encoder of so many layers.

    It does not fit a cut encoder, since it reads the top layer. A sentence encoder such as MiniLM has none.
    """
    if name == TINY:
        return None
    config = from_hub(AutoConfig.from_pretrained, name)
    if layers != config.num_hidden_layers or type(config) not in MODEL_FOR_MASKED_LM_MAPPING:
        return None
    with torch.random.fork_rng(devices=[]):  # missing weights are drawn at random
        model, report = from_hub(
            AutoModelForMaskedLM.from_pretrained, name, dtype=torch.float32, output_loading_info=True
        )
    # Each family of models names the parts of its head differently, so they are found by their kind.
    decoder = model.get_output_embeddings()
    known = {decoder, *model.base_model.modules()}
    parts = {path: module for path, module in model.named_modules() if module not in known}
    dense = [path for path, module in parts.items() if isinstance(module, nn.Linear)]
    norms = [module for module in parts.values() if isinstance(module, nn.LayerNorm)]
    if len(dense) != 1 or len(norms) != 1 or f"{dense[0]}.weight" in report["missing_keys"]:
        return None
    if not torch.equal(decoder.weight, model.get_input_embeddings().weight):  # `MaskedModel` ties the two
        return None
    activation = ACT2FN[getattr(config, "hidden_act", "gelu")]
    bias = torch.zeros(decoder.out_features) if decoder.bias is None else decoder.bias.detach()
    return MlmHead(nn.Sequential(parts[dense[0]], activation, norms[0]), bias)


def tiny_bert() -> tuple[Any, Any]:
    """A random BERT over kana and ASCII, and its tokenizer."""
    special = {f"{role}_token": f"[{role.upper()}]" for role in ("pad", "unk", "cls", "sep", "mask")}
    kana = map(chr, range(0x3001, 0x3100))
    tokens = [*special.values(), *kana, *ascii_letters, *digits, *",.，．"]
    vocabulary = {token: index for index, token in enumerate(tokens)}
    backend = Tokenizer(models.BPE(vocabulary, [], unk_token="[UNK]"))
    config = BertConfig(
        vocab_size=len(vocabulary), hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=64
    )
    return BertModel(config), PreTrainedTokenizerFast(tokenizer_object=backend, **special)

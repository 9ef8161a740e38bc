"""A Hugging Face model, cut down to our tokens. Its other 50,000 rows would cost time and never be read."""

from typing import Any

import torch
from torch import Tensor
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer
from transformers.models.auto import modeling_auto

from nrlib.arithmetic.seq2seq.tokens import END, MASK, PAD, START, TOKENS
from nrlib.errors import NrlibError
from nrlib.storage.hub import from_hub


def model_class(config: Any) -> Any:
    """The class that writes text with this architecture."""
    kind = config.model_type
    # Read through their module, these tables stay out of a stage's name, which so outlasts a new transformers.
    if kind in modeling_auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES:
        return AutoModelForSeq2SeqLM
    is_encoder = kind in modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES
    if kind in modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES and not is_encoder:
        return AutoModelForCausalLM
    raise NrlibError(f"a {kind} model does not write text: give an encoder-decoder such as BART, or a decoder")


def use_our_tokens(config: Any) -> None:
    """Give a configuration our vocabulary's size and its special ids."""
    start = getattr(config, "decoder_start_token_id", END)
    starts_with_padding = start is not None and start == getattr(config, "pad_token_id", None)  # as T5 does
    config.decoder_start_token_id = PAD if starts_with_padding else END
    config.bos_token_id, config.pad_token_id, config.eos_token_id = START, PAD, END
    config.vocab_size = len(TOKENS)


def pruned_weights(name: str, config: Any) -> dict[str, Tensor]:
    """The weights of a published model with that `config`, where each table by token has only our tokens' rows."""
    tokenizer = from_hub(AutoTokenizer.from_pretrained, name)
    specials = {
        "<s>": tokenizer.bos_token,
        "<pad>": tokenizer.pad_token,
        "</s>": tokenizer.eos_token,
        "<unk>": tokenizer.unk_token,
        MASK: tokenizer.mask_token,
    }
    ids = tokenizer.get_vocab()
    rows = [ids.get(specials.get(token) or token) for token in TOKENS]
    for index, row in enumerate(rows):
        if index != END and row == rows[END]:  # GPT-2 has one special token; with equal rows ours could not differ
            rows[index] = None
    model = from_hub(model_class(config).from_pretrained, name, use_safetensors=True, dtype=torch.float32)
    weights, size = model.state_dict(), model.get_input_embeddings().num_embeddings
    pruned: dict[int, Tensor] = {}  # by storage, so that tied tables stay equal
    for key, tensor in weights.items():
        if size in tensor.shape:
            if tensor.data_ptr() not in pruned:
                pruned[tensor.data_ptr()] = _rows(tensor, rows, tensor.shape.index(size))
            weights[key] = pruned[tensor.data_ptr()]
    return weights


def _rows(table: Tensor, rows: list[int | None], dimension: int) -> Tensor:
    """A token that the model lacks gets a random row, with the mean and spread of the others."""
    table = table.movedim(dimension, 0)
    mean, spread = table.mean(0), table.std(0)
    chosen = [mean + spread * torch.randn_like(mean) if row is None else table[row] for row in rows]
    return torch.stack(chosen).movedim(0, dimension)

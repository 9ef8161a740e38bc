"""A network that starts from a multilingual encoder's weights."""

from collections.abc import Mapping

import torch
from torch import Tensor
from transformers import AutoModel

from nrlib.parsing.raw_text import MAX_POSITIONS
from nrlib.parsing.raw_text.training.network import Network
from nrlib.parsing.raw_text.training.subwords import encoder_ids, encoder_pieces
from nrlib.parsing.raw_text.vocabulary import Vocabulary
from nrlib.storage.hub import from_hub

# The parts of torch's Transformer layer, and Hugging Face's names for them in BERT.
_BERT_NAMES = {
    "self_attn.out_proj": "attention.output.dense",
    "norm1": "attention.output.LayerNorm",
    "linear1": "intermediate.dense",
    "linear2": "output.dense",
    "norm2": "output.LayerNorm",
}


def pretrained_network(encoder: str, vocabulary: Vocabulary, *, layers: int = 0, seed: int = 0) -> Network:
    """A network with an encoder's embeddings and lowest layers, and random weights above them.

    Args:
        encoder: A Hugging Face model with XLM-RoBERTa's subwords, or `tiny` for a small random network.
        vocabulary: From `japanese_vocabulary`, for the same encoder.
        layers: How many of its layers to keep; 0 keeps all.
        seed: For the random weights.
    """
    torch.manual_seed(seed)
    pieces, tags = len(vocabulary.pieces), len(vocabulary.tags)
    if encoder == "tiny":
        return Network(pieces=pieces, tags=tags, width=32, inner=64, layers=1, heads=2)
    bert = from_hub(AutoModel.from_pretrained, encoder, dtype=torch.float32)
    network = Network(
        pieces=pieces,
        tags=tags,
        width=bert.config.hidden_size,
        inner=bert.config.intermediate_size,
        layers=layers or bert.config.num_hidden_layers,
        heads=bert.config.num_attention_heads,
    )
    source = bert.state_dict()
    first_position = 2 if "roberta" in bert.config.model_type else 0  # RoBERTa counts on from its padding id
    weights = _embedding_weights(source, encoder_ids(encoder, vocabulary), first_position)
    for layer in range(len(network.layers)):
        weights |= _layer_weights(source, layer)
    network.load_state_dict(weights, strict=False)
    return network


def mask_embedding(encoder: str) -> Tensor:
    """The encoder's vector for a hidden subword, (width,)."""
    bert = from_hub(AutoModel.from_pretrained, encoder, dtype=torch.float32)
    pieces = [piece for piece, _ in encoder_pieces(encoder)]
    return bert.get_input_embeddings().weight[pieces.index("<mask>")].detach().clone()


def _embedding_weights(source: Mapping[str, Tensor], kept_ids: list[int], first_position: int) -> dict[str, Tensor]:
    positions = source["embeddings.position_embeddings.weight"][first_position : first_position + MAX_POSITIONS]
    first_segment = source["embeddings.token_type_embeddings.weight"][0]  # BERT adds it to every token
    return {
        "pieces.weight": source["embeddings.word_embeddings.weight"][kept_ids],
        "positions.weight": positions + first_segment,
        "norm.weight": source["embeddings.LayerNorm.weight"],
        "norm.bias": source["embeddings.LayerNorm.bias"],
    }


def _layer_weights(source: Mapping[str, Tensor], layer: int) -> dict[str, Tensor]:
    ours, theirs = f"layers.{layer}", f"encoder.layer.{layer}"
    weights = {}
    for kind in ("weight", "bias"):
        for our_name, their_name in _BERT_NAMES.items():
            weights[f"{ours}.{our_name}.{kind}"] = source[f"{theirs}.{their_name}.{kind}"]
        projections = [source[f"{theirs}.attention.self.{name}.{kind}"] for name in ("query", "key", "value")]
        weights[f"{ours}.self_attn.in_proj_{kind}"] = torch.cat(projections)  # torch keeps the three in one
    return weights

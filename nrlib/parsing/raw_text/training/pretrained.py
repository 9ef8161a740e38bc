"""Networks that start from a multilingual encoder, cut down to Japanese."""

import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import torch
from transformers import AutoModel
from transformers.utils import cached_file

from nrlib.parsing.raw_text.engine import POSITIONS
from nrlib.parsing.raw_text.training.examples import Example
from nrlib.parsing.raw_text.training.losses import collate
from nrlib.parsing.raw_text.training.network import Network
from nrlib.parsing.raw_text.vocabulary import FIXED_PIECES, FIXED_TAGS, Vocabulary
from nrlib.parsing.raw_text.words import read_words
from nrlib.storage.hub import from_hub

_JAPANESE = re.compile(r"[\u3001-\u30ff\u4e00-\u9fff]+")
_PARTS = {
    "self_attn.out_proj": "attention.output.dense",
    "norm1": "attention.output.LayerNorm",
    "linear1": "intermediate.dense",
    "linear2": "output.dense",
    "norm2": "output.LayerNorm",
}


def japanese_vocabulary(name: str, texts: Iterable[str]) -> Vocabulary:
    """The subwords of `name` that Japanese can use, and the tags that occur in `texts`. `tiny` takes characters."""
    words = {(word.text, word.tags) for text in texts for word in read_words(text)}
    characters = {c for text, _ in words for c in unicodedata.normalize("NFKC", text)}
    if name == "tiny":
        pieces = [(piece, -1.0) for piece in [*FIXED_PIECES, *sorted(characters)]]
    else:
        pieces = [(p, score) for p, score in _pieces(name) if p in FIXED_PIECES or p in characters or _is_useful(p)]
    return Vocabulary(pieces, [*FIXED_TAGS, *sorted({tag for _, tags in words for tag in tags})])


def pretrained_network(name: str, vocabulary: Vocabulary, *, layers: int = 0, seed: int = 0) -> Network:
    """The lowest `layers` (0 is all) of an encoder with XLM-RoBERTa's subwords, or a random `tiny`."""
    torch.manual_seed(seed)
    sizes = {"pieces": len(vocabulary.pieces), "tags": len(vocabulary.tags)}
    if name == "tiny":
        return Network(**sizes, width=32, inner=64, layers=1, heads=2)
    bert = from_hub(AutoModel.from_pretrained, name, dtype=torch.float32)
    config, source = bert.config, bert.state_dict()
    layers, ids = layers or config.num_hidden_layers, {piece: n for n, (piece, _) in enumerate(_pieces(name))}
    sizes |= {"width": config.hidden_size, "inner": config.intermediate_size, "heads": config.num_attention_heads}
    network = Network(**sizes, layers=layers)
    positions = source["embeddings.position_embeddings.weight"][2 if "roberta" in config.model_type else 0 :]
    state = {
        "pieces.weight": source["embeddings.word_embeddings.weight"][[ids[piece] for piece, _ in vocabulary.pieces]],
        "positions.weight": positions[:POSITIONS] + source["embeddings.token_type_embeddings.weight"][0],
    }
    for kind in ("weight", "bias"):
        state[f"norm.{kind}"] = source[f"embeddings.LayerNorm.{kind}"]
        for n in range(layers):
            state |= {f"layers.{n}.{a}.{kind}": source[f"encoder.layer.{n}.{b}.{kind}"] for a, b in _PARTS.items()}
            three = [source[f"encoder.layer.{n}.attention.self.{role}.{kind}"] for role in ("query", "key", "value")]
            state[f"layers.{n}.self_attn.in_proj_{kind}"] = torch.cat(three)
    network.load_state_dict(state, strict=False)
    return network


@torch.no_grad()
def narrowed(network: Network, inner: int, sample: Sequence[Example]) -> Network:
    """A faster copy, whose feed-forward layers keep the `inner` units that matter most on `sample`."""
    state, batch = network.eval().state_dict(), collate(sample, network.distance.device)

    def prune(n: int, down: torch.nn.Linear, inputs: tuple[torch.Tensor]) -> None:
        active, name = inputs[0][batch.words], f"layers.{n}.linear"
        ranked = (active.std(0) * down.weight.norm(dim=0)).argsort(descending=True)
        kept, dropped = ranked[:inner], ranked[inner:]
        state.update({f"{name}1.{kind}": state[f"{name}1.{kind}"][kept] for kind in ("weight", "bias")})
        state[f"{name}2.weight"] = down.weight[:, kept]
        state[f"{name}2.bias"] = down.bias + down.weight[:, dropped] @ active[:, dropped].mean(0)  # their mean stays

    with ExitStack() as hooks:
        for n in range(network.shape["layers"]):
            down = network.get_submodule(f"layers.{n}.linear2")
            hooks.enter_context(down.register_forward_pre_hook(partial(prune, n)))
        network(batch.rows)
    copy = Network(**network.shape | {"inner": inner})
    copy.load_state_dict(state)
    return copy


def _pieces(name: str) -> list[tuple[str, float]]:
    path = from_hub(cached_file, name, filename="tokenizer.json")
    return [(piece, round(score, 3)) for piece, score in json.loads(Path(path).read_bytes())["model"]["vocab"]]


def _is_useful(piece: str) -> bool:
    """Japanese in the characters of Shift_JIS, which leaves out most Chinese; and short runs of letters or digits."""
    if _JAPANESE.fullmatch(piece):
        return "?" not in piece.encode("shift_jis", "replace").decode("shift_jis")
    return bool(re.fullmatch(r"[!-~]|[0-9]{2,4}|[a-z]{2}|[A-Z]{2}", piece))

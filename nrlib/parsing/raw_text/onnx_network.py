"""The network in ONNX Runtime, which multiplies integers fast and loads far sooner than torch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
import onnxruntime

from nrlib.parsing.raw_text import ROLE_WIDTH
from nrlib.storage.quantisation import MULTIPLIED_LEVELS, SCALE, quantised

# Training shows few long sentences, so those are read in windows of subwords, each with a margin on both sides.
_WINDOW, _MARGIN = 80, 24

# The graph, in ONNX's text format. Its weights have the names that torch gives them, with _ for each dot and colon.
_GRAPH = """
<ir_version: 9, opset_import: ["": 20, "com.microsoft": 1]>
network (float[1, tokens, width] embedded) => (float[1, tokens, outputs] out) {{
    hidden0 = LayerNormalization(embedded, norm_weight, norm_bias)
    {layers}
    mixed = {linear}(hidden{last}, {mix})
    activated = Gelu(mixed)
    out = {linear}(activated, {out})
}}"""
_LAYER = """
    qkv{n} = {linear}(hidden{n}, {self_attn_in_proj})
    query{n}, key{n}, value{n} = Split<axis = 2, num_outputs = 3>(qkv{n})
    attended{n} = com.microsoft.MultiHeadAttention<num_heads = {heads}>(query{n}, key{n}, value{n})
    merged{n} = {linear}(attended{n}, {self_attn_out_proj})
    residual{n} = Add(merged{n}, hidden{n})
    middle{n} = LayerNormalization(residual{n}, layers_{n}_norm1_weight, layers_{n}_norm1_bias)
    widened{n} = {linear}(middle{n}, {linear1})
    activated{n} = Gelu(widened{n})
    narrowed{n} = {linear}(activated{n}, {linear2})
    summed{n} = Add(narrowed{n}, middle{n})
    hidden{next} = LayerNormalization(summed{n}, layers_{n}_norm2_weight, layers_{n}_norm2_bias)
"""
_LINEAR = "com.microsoft.DynamicQuantizeMatMul"


class OnnxNetwork:
    """Reads one sentence at a time, so that no sentence's tree depends on its neighbours.

    Args:
        shape: The sizes of the torch `Network`.
        arrays: Its weights, from `Network.to_arrays`.
    """

    def __init__(self, shape: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
        weights = {
            name: array if array.dtype == np.int8 else array.astype(np.float32) for name, array in arrays.items()
        }
        # NumPy does the look-ups, and the graph has the other weights.
        self._piece_embeddings = weights.pop("pieces.weight")
        self._piece_scales = weights.pop("pieces.weight" + SCALE)
        self._tag_embeddings = weights.pop("tags.weight")
        self._position_embeddings = weights.pop("positions.weight")
        self._distance_bias = weights.pop("distance")
        self._distance_bias[0] = -np.inf  # the bias of every head that does not come later
        for name in ("mix.weight", "out.weight"):  # these are stored as floats, since fine-tuning changes them
            weights |= quantised(name, weights[name], MULTIPLIED_LEVELS)
        self._session = _session(shape, weights)

    def encode(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Read a sentence of any length.

        Args:
            rows: (tokens, 4), from `sentence_rows`.

        Returns:
            Each token's logit of starting a bunsetsu, (tokens,), and its roles, (tokens, 5 × ROLE_WIDTH).
        """
        out = self._run(rows) if len(rows) <= _WINDOW + 2 * _MARGIN else self._run_in_windows(rows)
        return out[:, 0], out[:, 1:]

    def arc_scores(self, roles: np.ndarray, among: np.ndarray) -> np.ndarray:
        """Score the arcs among some of a sentence's bunsetsu.

        Args:
            roles: (bunsetsu, 5 × ROLE_WIDTH), for the whole sentence.
            among: (n,) the indices of those to score, in order.

        Returns:
            (n dependents, n heads, labels), with -inf where the head does not come after the dependent.
        """
        by_role = roles[among].reshape(len(among), -1, ROLE_WIDTH).transpose(1, 0, 2)
        as_head, as_dependent = by_role[0], by_role[1:]
        products = (as_dependent @ as_head.T).transpose(1, 2, 0)
        distance = among - among[:, None]
        bias = self._distance_bias.take(distance, axis=0, mode="clip")  # clipped to 0 and to MAX_DISTANCE
        return products / ROLE_WIDTH**0.5 + bias

    def _run(self, rows: np.ndarray) -> np.ndarray:
        pieces, *tags = rows.T
        embedded = self._piece_embeddings.take(pieces, axis=0).astype(np.float32)
        embedded *= self._piece_scales[pieces, None]
        embedded += self._position_embeddings[: len(rows)]
        for tag in tags:
            embedded += self._tag_embeddings.take(tag, axis=0)
        (out,) = self._session.run(None, {"embedded": embedded[None]})
        return out[0]

    def _run_in_windows(self, rows: np.ndarray) -> np.ndarray:
        opening, closing = 0, len(rows) - 1
        parts = []
        for start in range(0, len(rows), _WINDOW):
            end = min(start + _WINDOW, len(rows))
            context = range(max(start - _MARGIN, opening + 1), min(start + _WINDOW + _MARGIN, closing))
            out = self._run(rows[[opening, *context, closing]])
            offset = context.start - 1  # the token that the window's first output stands for
            parts.append(out[start - offset : end - offset])
        return np.concatenate(parts)


def _session(shape: Mapping[str, Any], weights: Mapping[str, np.ndarray]) -> onnxruntime.InferenceSession:
    layers = "".join(_layer(n, int(shape["heads"])) for n in range(shape["layers"]))
    top = {name: _linear_weights(name) for name in ("mix", "out")}
    model = onnx.parser.parse_model(_GRAPH.format(layers=layers, last=shape["layers"], linear=_LINEAR, **top))
    for name, array in weights.items():
        name = name.replace(".", "_").replace(":", "_")
        model.graph.initializer.append(onnx.numpy_helper.from_array(array.T, name))  # torch keeps matrices transposed
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a sentence is too small to share out
    return onnxruntime.InferenceSession(
        model.SerializeToString(),
        options,
        ["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # the fused kernel is three times as slow as its parts
    )


def _layer(n: int, heads: int) -> str:
    names = ("self_attn_in_proj", "self_attn_out_proj", "linear1", "linear2")
    arguments = {name: _linear_weights(f"layers_{n}_{name}") for name in names}
    return _LAYER.format(n=n, next=n + 1, heads=heads, linear=_LINEAR, **arguments)


def _linear_weights(name: str) -> str:
    return f"{name}_weight, {name}_weight_scale, , {name}_bias"  # the gap is an unused zero point

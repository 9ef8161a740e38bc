"""The network of `network.py` in ONNX Runtime, which multiplies integers fast and loads far sooner than torch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnxruntime
from onnx import numpy_helper, parser

from nrlib.storage.quantisation import SCALE

ARC = 96  # the width of a bunsetsu's vectors
FAR = 12  # distances from here on share one bias
POSITIONS = 256
_WINDOW, _MARGIN = 80, 24  # training shows few longer sentences, so those are read in overlapping windows

_GRAPH = """
<ir_version: 9, opset_import: ["": 20, "com.microsoft": 1]>
network (float[1, tokens, width] embedded) => (float[1, tokens, outputs] out) {{
    x0 = LayerNormalization(embedded, norm_weight, norm_bias)
    {layers}
    mixed = MatMul(x{last}, mix_weight)  shifted = Add(mixed, mix_bias)  bent = Gelu(shifted)
    scores = MatMul(bent, out_weight)  out = Add(scores, out_bias)
}}"""
_LAYER = """
    qkv{n} = {product}(x{n}, {qkv})
    q{n}, k{n}, v{n} = Split<axis = 2, num_outputs = 3>(qkv{n})
    a{n} = com.microsoft.MultiHeadAttention<num_heads = {heads}>(q{n}, k{n}, v{n})
    b{n} = {product}(a{n}, {merge})
    c{n} = Add(b{n}, x{n})  d{n} = LayerNormalization(c{n}, {p}norm1_weight, {p}norm1_bias)
    e{n} = {product}(d{n}, {up})  f{n} = Gelu(e{n})
    g{n} = {product}(f{n}, {down})
    h{n} = Add(g{n}, d{n})  x{next} = LayerNormalization(h{n}, {p}norm2_weight, {p}norm2_bias)
"""


class Engine:
    """Reads one sentence at a time, so that no sentence's tree depends on its neighbours."""

    def __init__(self, shape: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
        weights = {name: a if a.dtype == np.int8 else a.astype(np.float32) for name, a in arrays.items()}
        self._pieces, self._scales = weights.pop("pieces.weight"), weights.pop("pieces.weight" + SCALE)
        self._tags, self._positions = weights.pop("tags.weight"), weights.pop("positions.weight")
        self._distance = weights.pop("distance")
        layers = (_layer(n, int(shape["heads"])) for n in range(shape["layers"]))
        model = parser.parse_model(_GRAPH.format(layers="".join(layers), last=shape["layers"]))
        for name, array in weights.items():
            model.graph.initializer.append(numpy_helper.from_array(array.T, name.replace(".", "_").replace(":", "_")))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a sentence is too small to share out
        self._session = onnxruntime.InferenceSession(
            model.SerializeToString(),
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # the fused kernel is three times as slow as its parts
        )

    def read(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each token's logit of starting a bunsetsu, and its roles."""
        if len(rows) <= _WINDOW + 2 * _MARGIN:
            out = self._run(rows)
        else:
            parts = []
            for start in range(0, len(rows), _WINDOW):
                first, last = max(1, start - _MARGIN), min(start + _WINDOW + _MARGIN, len(rows) - 1)
                window = self._run(rows[[0, *range(first, last), -1]])  # with the opening and closing tokens
                parts.append(window[start - first + 1 :][: min(_WINDOW, len(rows) - start)])
            out = np.concatenate(parts)
        return out[:, 0], out[:, 1:]

    def arcs(self, roles: np.ndarray, places: np.ndarray) -> np.ndarray:
        """Scores of (dependent, head, label) among the bunsetsu at `places`, given every bunsetsu's roles."""
        chosen, span = roles[places].reshape(len(places), -1, ARC), places - places[:, None]
        scores = (chosen[:, 1:] @ chosen[:, 0].T).transpose(0, 2, 1) / ARC**0.5 + self._distance[span.clip(0, FAR)]
        return np.where(span[..., None] > 0, scores, -np.inf)

    def _run(self, rows: np.ndarray) -> np.ndarray:
        embedded = self._pieces[rows[:, 0]] * self._scales[rows[:, :1]] + self._tags[rows[:, 1:]].sum(1)
        return self._session.run(None, {"embedded": (embedded + self._positions[: len(rows)])[None]})[0][0]


def _layer(n: int, heads: int) -> str:
    p = f"layers_{n}_"
    names = {"qkv": "self_attn_in_proj", "merge": "self_attn_out_proj", "up": "linear1", "down": "linear2"}
    matrices = {key: f"{p}{name}_weight, {p}{name}_weight_scale, , {p}{name}_bias" for key, name in names.items()}
    return _LAYER.format(n=n, next=n + 1, p=p, heads=heads, product="com.microsoft.DynamicQuantizeMatMul", **matrices)

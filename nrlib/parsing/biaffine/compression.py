"""An adapted encoder's weights in few bytes, for a saved `FormulaIndex`.

At 8 bits a weight, the encoder comes back almost as it was. A `rank` makes the file several times smaller. Loading
needs the pretrained encoder anyway, so each dense layer is stored as its change ΔW, and of that only P Pᵀ ΔW.
The columns of P are the directions in which the change moves the layer's output most, on the index's own sentences.
"""

import hashlib
import lzma
import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor, nn

from nrlib.errors import NrlibError
from nrlib.storage.quantisation import quantised

if TYPE_CHECKING:
    from nrlib.parsing.biaffine.encoder import Encoder

Arrays = dict[str, np.ndarray]

_FINE, _COARSE = 127, 7  # levels on each side of zero: 8 bits and 4
_BASIS, _CHANGE = ":basis", ":change"  # after a weight's name: Pᵀ and Pᵀ ΔW
_PRETRAINED = ":pretrained"  # the SHA-256 of the weights that the changes apply to
_SHAPE = ":shape"  # after the name of a packed array
_ORDER_0 = [{"id": lzma.FILTER_LZMA2, "preset": 1, "lc": 0, "pb": 0}]  # neighbouring weights say nothing of each other


def compress(encoder: "Encoder", rank: int, run: Callable[[], object]) -> Arrays:
    """The trained weights that a formula's vector depends on.

    Args:
        encoder: An adapted encoder.
        rank: The columns of P. With 0, every weight is stored at 8 bits.
        run: Passes typical sentences through the encoder.
    """
    weights = _trained_weights(encoder)
    arrays: Arrays = {}
    if rank and encoder.recipe["name"] != "tiny":  # which is random, and not pretrained
        dense = {f"bert.{name}.weight": layer for name, layer in encoder.bert.named_modules()}
        dense = {name: layer for name, layer in dense.items() if name in weights and isinstance(layer, nn.Linear)}
        if dense:
            arrays = _low_rank_changes(encoder, dense, rank, run)
            weights = {name: weight for name, weight in weights.items() if name not in dense}
    for name, weight in weights.items():
        if weight.ndim == 2:
            is_exprbert = name.startswith("formulas.bert")  # nothing pretrained lies near it
            arrays |= quantised(name, weight.numpy(), _COARSE if rank and is_exprbert else _FINE)
        else:
            arrays[name] = weight.numpy().astype(np.float16 if rank else np.float32)
    return arrays


def rebuild(recipe: dict[str, Any], floats: Mapping[str, np.ndarray]) -> "Encoder":
    """The encoder of a recipe, with the weights that `compress` gave and `restored` made floats again."""
    encoder = _build(recipe)
    weights = {name: torch.from_numpy(array) for name, array in floats.items()}
    changed = sorted(name.removesuffix(_BASIS) for name in weights if name.endswith(_BASIS))
    if changed and not np.array_equal(floats[_PRETRAINED], _sha256(encoder, changed)):
        raise NrlibError(f"{recipe['name']!r} no longer has the weights that this index was adapted from")
    for name in changed:
        change = weights[name + _BASIS].T @ weights[name + _CHANGE]
        weights[name] = encoder.get_parameter(name).detach() + change
    encoder.load_state_dict(weights, strict=False)
    return encoder


def pack(arrays: Arrays) -> Arrays:
    """Compress the quantised arrays without loss, so that one of few levels takes few bits."""
    packed = dict(arrays)
    for name, array in arrays.items():
        if array.dtype == np.int8:
            packed[name] = np.frombuffer(lzma.compress(array.tobytes(), filters=_ORDER_0), np.uint8)
            packed[name + _SHAPE] = np.array(array.shape)
    return packed


def unpack(packed: Arrays) -> Arrays:
    """The arrays that `pack` was given. Those that were never packed pass through."""
    arrays = {name: array for name, array in packed.items() if not name.endswith(_SHAPE)}
    for name in arrays:
        if name + _SHAPE in packed:
            shape = packed[name + _SHAPE].tolist()
            content = lzma.LZMADecompressor().decompress(packed[name].tobytes(), math.prod(shape))
            arrays[name] = np.frombuffer(content, np.int8).reshape(shape)
    return arrays


def _trained_weights(encoder: "Encoder") -> dict[str, Tensor]:
    unused = "bert." if encoder.recipe["formulas"] == "exprbert" else "bert.pooler"
    return {
        name: parameter.detach().cpu()
        for name, parameter in encoder.named_parameters()
        if parameter.requires_grad and not name.startswith(unused)
    }


def _low_rank_changes(encoder: "Encoder", dense: dict[str, Any], rank: int, run: Callable[[], object]) -> Arrays:
    pretrained = _build(encoder.recipe)
    arrays = {_PRETRAINED: _sha256(pretrained, sorted(dense))}
    for name, moments in _input_moments(dense, run).items():
        change = dense[name].weight.detach().cpu() - pretrained.get_parameter(name).detach()
        _, directions = torch.linalg.eigh(change @ moments @ change.T)  # columns, weakest first
        basis = directions[:, -rank:].T
        arrays |= quantised(name + _BASIS, basis.numpy(), 2 * _COARSE)
        arrays |= quantised(name + _CHANGE, (basis @ change).numpy(), _COARSE)
    return arrays


def _input_moments(layers: dict[str, nn.Module], run: Callable[[], object]) -> dict[str, Tensor]:
    """Σ x xᵀ over the vectors x that each layer is given during `run`."""
    moments: dict[str, Tensor] = {}

    def add(name: str, _: nn.Module, arguments: tuple[Tensor]) -> None:
        inputs = arguments[0].flatten(0, -2)
        moments[name] = (inputs.T @ inputs).cpu() + moments.get(name, 0)

    hooks = [layer.register_forward_pre_hook(partial(add, name)) for name, layer in layers.items()]
    try:
        run()
    finally:
        for hook in hooks:
            hook.remove()
    return moments


def _sha256(encoder: "Encoder", names: list[str]) -> np.ndarray:
    digest = hashlib.sha256()
    for name in names:
        digest.update(encoder.get_parameter(name).detach().numpy().tobytes())
    return np.frombuffer(digest.digest(), np.uint8)


def _build(recipe: dict[str, Any]) -> "Encoder":
    # transformers is slow to import, and a stored index may never need it.
    from nrlib.parsing.biaffine.encoder import Encoder

    with torch.random.fork_rng(devices=[]):
        return Encoder.build(**recipe)

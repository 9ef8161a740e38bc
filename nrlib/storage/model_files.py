"""A saved model: one safetensors file, with its format version, its settings and a checksum in the metadata."""

import json
import zlib
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from nrlib.errors import NrlibError
from nrlib.storage.files import replacing, user_path


def write_model(
    path: Path | str, kind: str, version: int, settings: dict[str, Any], tensors: Mapping[str, Any]
) -> None:
    """`kind` is the model's class and, in lower case, the key of its settings. Tensors are torch's or NumPy's."""
    write_safetensors(user_path(path), version, {kind.lower(): json.dumps(settings, ensure_ascii=False)}, tensors)


def read_model(path: Path | str, kind: str, newest: int, framework: str = "pt") -> tuple[Any, dict[str, Any]]:
    """The settings and tensors that `write_model` stored for a model of this kind."""
    metadata, tensors = read_safetensors(user_path(path), newest, framework, kind)
    return json.loads(metadata[kind.lower()]), tensors


def write_safetensors(path: Path, version: int, metadata: dict[str, str], tensors: Mapping[str, Any]) -> None:
    """Write tensors atomically, adding the format version and the checksum to their `metadata`."""
    arrays = {name: _in_order(tensor) for name, tensor in tensors.items()}
    metadata = {**metadata, "format_version": str(version)}
    with replacing(path) as partial:
        safetensors.numpy.save_file(arrays, partial, {**metadata, "checksum": _checksum(metadata, arrays)})


def read_safetensors(
    path: Path, newest: int, framework: str = "pt", kind: str | None = None
) -> tuple[dict[str, str], dict[str, Any]]:
    """The metadata and tensors of a file that nrlib wrote in format `newest` or earlier, for a `kind` of model."""
    try:
        with safe_open(path, framework) as stored:
            metadata, names = stored.metadata() or {}, stored.keys()
            tensors = {name: deepcopy(stored.get_tensor(name)) for name in names}  # copies free the file
    except (OSError, SafetensorError, TypeError) as error:
        raise NrlibError(f"cannot read {path}: {error}") from error
    if kind and kind.lower() not in metadata:  # first, since each kind has versions of its own
        raise NrlibError(f"{path} is not a model written by {kind}.save")
    if metadata.get("format_version") not in [str(version) for version in range(1, newest + 1)]:
        raise NrlibError(f"{path} was written by a newer nrlib or by another program")
    if "checksum" in metadata and metadata.pop("checksum") != _checksum(metadata, tensors):
        raise NrlibError(f"{path} is damaged: its contents do not match their checksum. Copy or save it again")
    return metadata, tensors


def _in_order(tensor: Any) -> np.ndarray:
    """A tensor as a NumPy array with its rows one after another. NumPy has no bfloat16, so that becomes float32."""
    if not isinstance(tensor, np.ndarray):
        tensor = tensor.detach().cpu()
        tensor = tensor.float() if "bfloat16" in str(tensor.dtype) else tensor
    return np.asarray(tensor, order="C")


def _checksum(metadata: Mapping[str, str], tensors: Mapping[str, Any]) -> str:
    """CRC-32, which finds accidents and adds milliseconds to loading."""
    crc = zlib.crc32(json.dumps(metadata, sort_keys=True).encode())
    for name in sorted(tensors):
        crc = zlib.crc32(name.encode(), crc)
        crc = zlib.crc32(_in_order(tensors[name]).data, crc)
    return f"{crc:08x}"

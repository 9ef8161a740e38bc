"""A saved model: one safetensors file, with its format version and its settings in the metadata."""

import json
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from nrlib.errors import NrlibError
from nrlib.storage.files import replacing

SCALE = ":scale"  # after a quantised matrix's name


def write_model(
    path: Path | str, kind: str, version: int, settings: dict[str, Any], tensors: Mapping[str, Any]
) -> None:
    """`kind` is the model's class and, in lower case, the key of its settings. Tensors are torch's or NumPy's."""
    arrays = {name: np.asarray(t if isinstance(t, np.ndarray) else t.cpu(), order="C") for name, t in tensors.items()}
    metadata = {"format_version": str(version), kind.lower(): json.dumps(settings, ensure_ascii=False)}
    with replacing(Path(path)) as partial:
        save_file(arrays, partial, metadata)


def read_model(path: Path | str, kind: str, newest: int, framework: str = "pt") -> tuple[Any, dict[str, Any]]:
    """The settings and tensors that `write_model` stored for a model of this kind."""
    metadata, tensors = read_safetensors(Path(path), newest, framework)
    if kind.lower() not in metadata:
        raise NrlibError(f"{path} is not a model written by {kind}.save")
    return json.loads(metadata[kind.lower()]), tensors


def read_safetensors(path: Path, newest: int, framework: str = "pt") -> tuple[dict[str, str], dict[str, Any]]:
    """The metadata and tensors of a file that nrlib wrote in format `newest` or an earlier one."""
    try:
        with safe_open(path, framework) as stored:
            metadata, names = stored.metadata() or {}, stored.keys()
            tensors = {name: deepcopy(stored.get_tensor(name)) for name in names}  # copies free the file
    except (OSError, SafetensorError, TypeError) as error:
        raise NrlibError(f"cannot read {path}: {error}") from error
    if metadata.get("format_version") not in [str(version) for version in range(1, newest + 1)]:
        raise NrlibError(f"{path} was written by a newer nrlib or by another program")
    return metadata, tensors


def quantised(name: str, matrix: np.ndarray, levels: int = 127) -> dict[str, np.ndarray]:
    """A matrix as whole numbers up to `levels` in size, and a scale for each row: a quarter of the bytes."""
    scale = np.maximum(abs(matrix).max(1), 1e-12) / levels
    return {name: np.rint(matrix / scale[:, None]).astype(np.int8), name + SCALE: scale}


def restored(arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Stored arrays as floats again, quantised or not."""
    scales = {name: arrays[name + SCALE][:, None] if name + SCALE in arrays else 1 for name in arrays}
    return {name: a.astype(np.float32) * scales[name] for name, a in arrays.items() if not name.endswith(SCALE)}

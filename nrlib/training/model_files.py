"""A saved model: one safetensors file, with its format version and its settings in the metadata."""

import json
from pathlib import Path
from typing import Any

from safetensors.torch import save_file
from torch import Tensor

from nrlib.errors import NrlibError
from nrlib.files import replacing
from nrlib.training.checkpoints import read_safetensors


def write_model(
    path: Path | str, kind: str, version: int, settings: dict[str, Any], tensors: dict[str, Tensor]
) -> None:
    """`kind` is the key of the settings: the model's class, in lower case."""
    with replacing(Path(path)) as partial:
        save_file(tensors, partial, {"format_version": str(version), kind: json.dumps(settings)})


def read_model(path: Path | str, kind: str, newest: int) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """The settings and tensors that `write_model` stored for a model of this kind."""
    metadata, tensors = read_safetensors(Path(path), newest)
    if kind not in metadata:
        raise NrlibError(f"{path} is not a model written by {kind.capitalize()}.save")
    return json.loads(metadata[kind]), tensors

"""A training's state, and the one safetensors file that holds it."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from nrlib.errors import NrlibError
from nrlib.storage.files import replacing
from nrlib.storage.model_files import read_safetensors
from nrlib.training.schedule import Schedule

FORMAT_VERSION = 1


@dataclass
class Progress:
    """The part of a training's state that is not tensors."""

    fingerprint: str
    step: int = 0
    examples: int = 0
    seconds: float = 0.0
    losses: list[float] = field(default_factory=list)  # since the last validation
    history: list[dict[str, float]] = field(default_factory=list)
    finished: bool = False


@dataclass
class State:
    """Everything that a training needs to go on. Random numbers are not here: each step seeds its own."""

    model: nn.Module
    optimizer: torch.optim.Optimizer
    progress: Progress
    best: dict[str, Tensor] = field(default_factory=dict)

    def keep_as_best(self) -> None:
        self.best = {name: tensor.detach().to("cpu", copy=True) for name, tensor in self._weights().items()}

    def finish(self) -> None:
        self.model.load_state_dict(self.best, strict=False)
        self.progress.finished = True

    def save(self, path: Path) -> None:
        tensors = {f"best/{name}": tensor for name, tensor in self.best.items()}
        if not self.progress.finished:
            tensors |= {f"model/{name}": tensor.detach() for name, tensor in self._weights().items()}
            for index, moments in self.optimizer.state_dict()["state"].items():
                tensors |= {f"optimizer/{index}/{name}": tensor for name, tensor in moments.items()}
        metadata = {"format_version": str(FORMAT_VERSION), "progress": json.dumps(asdict(self.progress))}
        for leftover in path.parent.glob(f"{path.name}.*.partial"):  # from a kill during a write
            leftover.unlink()
        with replacing(path) as partial:
            save_file({name: tensor.contiguous() for name, tensor in tensors.items()}, partial, metadata)

    def restore(self, path: Path) -> None:
        metadata, tensors = read_safetensors(path, FORMAT_VERSION)
        progress = Progress(**json.loads(metadata["progress"]))
        if progress.fingerprint != self.progress.fingerprint:
            raise NrlibError(f"{path} is from another model, data or schedule: delete it or use another folder")
        self.progress, self.best = progress, _under("best/", tensors)
        self.model.load_state_dict(_under("model/", tensors), strict=False)
        moments: dict[int, dict[str, Tensor]] = {}
        for key, tensor in _under("optimizer/", tensors).items():
            index, name = key.split("/")
            moments.setdefault(int(index), {})[name] = tensor
        self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": moments})

    def _weights(self) -> dict[str, Tensor]:
        """What training can change. A frozen embedding table may be most of a model, so it is left out."""
        trainable = {name: p for name, p in self.model.named_parameters() if p.requires_grad}
        return {**trainable, **dict(self.model.named_buffers())}


def fingerprint(model: nn.Module, examples: Sequence[object], schedule: Schedule) -> str:
    """Tells trainings apart, yet lets one resume on other hardware or with other accumulation."""
    settings = {k: v for k, v in asdict(schedule).items() if k not in ("device", "precision", "micro_batch")}
    shapes = [(name, tuple(p.shape), p.requires_grad) for name, p in model.named_parameters()]
    # An object with no repr of its own prints its address, which would differ in every process.
    sample = [e for e in examples[:: len(examples) // 100 + 1] if " at 0x" not in repr(e)]
    return hashlib.sha256(repr((settings, shapes, len(examples), sample)).encode()).hexdigest()


def _under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}

"""A training's state, and the one safetensors file that holds it."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from torch import Tensor, nn
from torch.optim import Optimizer

from nrlib.errors import NrlibError
from nrlib.storage import variables
from nrlib.storage.live_code import fingerprint
from nrlib.storage.model_files import read_safetensors, write_safetensors
from nrlib.training.schedule import Schedule

FORMAT_VERSION = 2
_HARDWARE = ("device", "precision", "micro_batch")  # a training may resume with others
_PREFIXES = {"adamw": "optimizer/", "muon": "muon/"}  # of each optimiser's tensors in the file


@dataclass
class Progress:
    """The part of a training's state that is not tensors."""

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
    optimizers: dict[str, Optimizer]
    progress: Progress = field(default_factory=Progress)
    best: dict[str, Tensor] = field(default_factory=dict)

    def weights(self) -> dict[str, Tensor]:
        """What training can change. A frozen embedding table may be most of a model, so it is left out."""
        trainable = {name: p for name, p in self.model.named_parameters() if p.requires_grad}
        return {**trainable, **dict(self.model.named_buffers())}

    def keep_as_best(self) -> None:
        self.best = {name: tensor.detach().to("cpu", copy=True) for name, tensor in self.weights().items()}

    def return_to_best(self) -> None:
        self.model.load_state_dict(self.best, strict=False)


class Checkpoint:
    """The file of one training. It refuses to restore the state of any other."""

    def __init__(
        self, folder: Path, model: nn.Module, examples: Sequence[object], schedule: Schedule, loss: object
    ) -> None:
        self.path = folder / "checkpoint.safetensors"
        self._examples = examples
        self._settings = {name: value for name, value in asdict(schedule).items() if name not in _HARDWARE}
        self._shapes = [(name, tuple(p.shape), p.requires_grad) for name, p in model.named_parameters()]
        self._made_by = {
            "model": fingerprint(self._shapes),
            "schedule": fingerprint(self._settings),
            "data": fingerprint(examples),
            "code": fingerprint(type(model), loss, variables=False),
            "starting weights": fingerprint(dict(model.named_parameters())),
        }

    def save(self, state: State) -> None:
        """Write the state. A finished training keeps only its best weights."""
        tensors = {f"best/{name}": tensor for name, tensor in state.best.items()}
        if not state.progress.finished:
            tensors |= {f"model/{name}": tensor for name, tensor in state.weights().items()}
            for kind, optimizer in state.optimizers.items():
                for index, moments in optimizer.state_dict()["state"].items():
                    tensors |= {f"{_PREFIXES[kind]}{index}/{name}": tensor for name, tensor in moments.items()}
        for leftover in self.path.parent.glob(f"{self.path.name}.*.partial"):  # from a kill during a write
            leftover.unlink()
        metadata = {"progress": json.dumps(asdict(state.progress)), "made_by": json.dumps(self._made_by)}
        write_safetensors(self.path, FORMAT_VERSION, metadata, tensors)

    def restore(self, state: State) -> None:
        """Put the saved state into `state`, if there is one."""
        if not self.path.exists():
            return
        metadata, tensors = read_safetensors(self.path, FORMAT_VERSION)
        progress = json.loads(metadata["progress"])
        if metadata["format_version"] == "1":
            self._check_version_1(progress.pop("fingerprint"))
        else:
            self._check(json.loads(metadata["made_by"]), progress["finished"])
        state.progress = Progress(**progress)
        state.best = _under("best/", tensors)
        state.model.load_state_dict(_under("model/", tensors), strict=False)
        for kind, optimizer in state.optimizers.items():
            moments: dict[int, dict[str, Tensor]] = defaultdict(dict)
            for key, tensor in _under(_PREFIXES[kind], tensors).items():
                index, name = key.split("/")
                moments[int(index)][name] = tensor
            optimizer.load_state_dict({**optimizer.state_dict(), "state": dict(moments)})

    def _check(self, stored: dict[str, str], finished: bool) -> None:
        # A model that was made without a seed starts from other weights every time, and must still resume.
        accepted = [] if finished else ["starting weights"]
        if os.environ.get(variables.ACCEPT_STALE):
            accepted = ["data", "code", "starting weights"]
        changed = [part for part in self._made_by if stored[part] != self._made_by[part] and part not in accepted]
        if changed:
            raise self._refusal(f"the {' and the '.join(changed)} changed")

    def _check_version_1(self, stored: str) -> None:
        """Version 1 knew only AdamW, a sample of 100 examples, and nothing of the code."""
        settings: dict[str, Any] = dict(self._settings)
        added_since = (settings.pop("optimizer"), settings.pop("cooldown"))
        count = len(self._examples)
        sample = [example for example in self._examples[:: count // 100 + 1] if " at 0x" not in repr(example)]
        expected = hashlib.sha256(repr((settings, self._shapes, count, sample)).encode()).hexdigest()
        if stored != expected or added_since != ("adamw", 1.0):
            raise self._refusal("the model, the data or the schedule changed")

    def _refusal(self, cause: str) -> NrlibError:
        return NrlibError(f"{self.path} is from another training, since {cause}: delete it or use another folder")


def _under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}

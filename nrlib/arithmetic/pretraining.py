"""The thesis's four starting points: Scratch, Arith, LM and LM+Arith. A stage is trained once, then reused."""

import hashlib
import json
import shutil
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from nrlib.arithmetic.bart import SIZES, Reasoner
from nrlib.arithmetic.denoising import english, infilling
from nrlib.arithmetic.generators import arith_size, generate_arith
from nrlib.downloads import cache_folder
from nrlib.errors import unknown
from nrlib.files import DATA
from nrlib.training import Schedule, train

SETTINGS = ("Scratch", "Arith", "LM", "LM+Arith")
TRAINED = 99.0  # Arith accuracy below this marks a checkpoint as under-trained
_MAX_ARITH = 4_000_000  # problems held in memory; a longer training goes over them again
_HELD_OUT = 5000  # characters of English, for validation

Report = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Pretraining:
    """How the stages are trained. Equal values name the same checkpoints, whatever a run's own seed."""

    model: str
    shift: int = 100
    lm_steps: int = 0  # only for `small` and `tiny`; a published BART has had its LM stage
    arith_steps: int = 0
    arith_limit: int = 1000
    batch_size: int = 32
    learning_rate: float = 1e-4


def starting_point(
    setting: str, recipe: Pretraining, *, dropout: float = 0.0, seed: int = 0, device: str = "auto"
) -> tuple[Reasoner, Report]:
    """The model that `setting` starts from, and what its stages reached. `seed` matters only to Scratch."""
    if setting not in SETTINGS:
        raise unknown("setting", setting, SETTINGS)
    if setting == "Scratch" or (setting == "LM" and recipe.model not in SIZES):
        return Reasoner.build(
            recipe.model, pretrained=setting == "LM", shift=recipe.shift, dropout=dropout, seed=seed
        ), {}
    path = _checkpoint(setting, recipe, device)
    return Reasoner.load(path, dropout=dropout), json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))


def _checkpoint(setting: str, recipe: Pretraining, device: str) -> Path:
    """The bundled checkpoint if there is one, else the cached one, which is trained on first use."""
    unused = {"LM": ("arith_steps", "arith_limit"), "Arith": ("lm_steps",)}.get(setting, ())
    key = json.dumps({name: value for name, value in asdict(recipe).items() if name not in unused}, sort_keys=True)
    name = f"{setting.lower().replace('+', '-')}-{hashlib.sha256(key.encode()).hexdigest()[:8]}.safetensors"
    if (bundled := DATA / "models" / name).exists():
        return bundled
    path = cache_folder() / "models" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):  # cells of a sweep wait for the one that trains it
        if not path.exists():
            model, earlier = starting_point("LM" if setting == "LM+Arith" else "Scratch", recipe, device=device)
            stage: Callable[..., Report] = _lm_stage if setting == "LM" else _arith_stage
            report = earlier | stage(model, recipe, device, path.with_suffix(".work"))
            path.with_suffix(".json").write_text(json.dumps(report, indent=1) + "\n", encoding="utf-8")
            model.save(path)
            shutil.rmtree(path.with_suffix(".work"))
    return path


def _schedule(recipe: Pretraining, steps: int, device: str) -> Schedule:
    return Schedule(steps=steps, batch_size=recipe.batch_size, learning_rate=recipe.learning_rate, device=device)


def _lm_stage(model: Reasoner, recipe: Pretraining, device: str, folder: Path) -> Report:
    schedule, text = _schedule(recipe, recipe.lm_steps, device), english()
    passages = infilling(text[_HELD_OUT:], schedule.steps * schedule.batch_size, seed=0)
    validation = infilling(text[:_HELD_OUT], 256, seed=1)
    history = train(
        model,
        passages,
        schedule,
        loss=Reasoner.text_loss,
        validate=lambda model: -model.text_loss(validation).item(),
        size=lambda pair: len(pair[1]),
        folder=folder,
        label="LM stage",
    )
    seconds = round(history.seconds.iloc[-1])
    return {"lm_examples": len(passages), "lm_loss": round(-history.score.max(), 2), "lm_seconds": seconds}


def _arith_stage(model: Reasoner, recipe: Pretraining, device: str, folder: Path) -> Report:
    schedule, limit = _schedule(recipe, recipe.arith_steps, device), recipe.arith_limit
    seen = schedule.steps * schedule.batch_size
    counts = {"train": min(seen, _MAX_ARITH), "validation": min(seen, 500), "test": min(seen, 2000)}
    problems = {s: generate_arith(s, min(n, arith_size(s, limit)), limit=limit) for s, n in counts.items()}
    history = train(
        model,
        problems["train"],
        schedule,
        loss=Reasoner.loss,
        validate=lambda model: model.accuracy(problems["validation"]),
        size=lambda problem: len(str(problem)),
        folder=folder,
        label="Arith stage",
    )
    accuracy, seconds = model.accuracy(problems["test"]), round(history.seconds.iloc[-1])
    return {
        "arith_examples": seen,
        "arith_accuracy": accuracy,
        "arith_seconds": seconds,
        "under_trained": accuracy < TRAINED,
    }

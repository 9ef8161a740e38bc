"""The thesis's four starting points: Scratch, Arith, LM and LM+Arith. A stage is trained once, then reused."""

import hashlib
import json
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from filelock import FileLock

from nrlib.arithmetic.generators import arith_size, generate_arith
from nrlib.arithmetic.seq2seq.denoising import english, infilling
from nrlib.arithmetic.seq2seq.reasoner import Reasoner
from nrlib.arithmetic.seq2seq.small import SIZES
from nrlib.arithmetic.seq2seq.tokens import tokenize
from nrlib.errors import unknown
from nrlib.storage.files import DATA, cache_folder
from nrlib.training import Schedule, train

SETTINGS = ("Scratch", "Arith", "LM", "LM+Arith")
TRAINED = 99.0  # Arith accuracy below this marks a checkpoint as under-trained
_MAX_ARITH = 4_000_000  # problems held in memory; a longer training goes over them again
_HELD_OUT = 1000  # words of English, for validation
_REHEARSAL = 6  # Arith problems to one English passage; without any, a small model forgets its LM stage

_USUAL: dict[str, dict[str, Any]] = {
    "tiny": {"lm_steps": 2, "arith_steps": 2},
    "small": {"lm_steps": 1500, "arith_steps": 6000, "arith_limit": 100, "batch_size": 64, "learning_rate": 2e-3},
}

Report = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Pretraining:
    """How the stages are trained. Equal values name the same checkpoints, whatever a run's own seed."""

    model: str
    shift: int = 100
    lm_steps: int = 0  # only for `small` and `tiny`; a published BART has had its LM stage
    arith_steps: int = 100  # a token amount: bart-base needs far more, and a GPU
    arith_limit: int = 1000
    batch_size: int = 32
    learning_rate: float = 1e-4

    @classmethod
    def of(cls, model: str, **changes: Any) -> Self:
        """The usual recipe for `model`, with those `changes` that are not None. `small`'s checkpoints are bundled."""
        return cls(model=model, **_USUAL.get(model, {}) | {k: v for k, v in changes.items() if v is not None})


def starting_point(
    setting: str,
    recipe: Pretraining,
    *,
    shift: int | None = None,
    dropout: float = 0.0,
    seed: int = 0,
    device: str = "auto",
) -> tuple[Reasoner, Report]:
    """The model that `setting` starts from, and what its stages reached.

    `shift` is for the training to come, and is the stages' own unless given. `seed` matters only to Scratch.
    """
    shift = recipe.shift if shift is None else shift
    if setting not in SETTINGS:
        raise unknown("setting", setting, SETTINGS)
    if setting == "Scratch" or (setting == "LM" and recipe.model not in SIZES):
        return Reasoner.build(recipe.model, pretrained=setting == "LM", shift=shift, dropout=dropout, seed=seed), {}
    path = _checkpoint(setting, recipe, device)
    report = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
    return Reasoner.load(path, shift=shift, dropout=dropout), report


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
            model, report = starting_point("LM" if setting == "LM+Arith" else "Scratch", recipe, device=device)
            work = path.with_suffix(".work")
            if setting == "LM":
                report = _lm_stage(model, recipe, device, work)
            else:
                report |= _arith_stage(model, recipe, device, work, rehearse="lm_examples" in report)
            path.with_suffix(".json").write_text(json.dumps(report, indent=1) + "\n", encoding="utf-8")
            model.save(path)
            shutil.rmtree(work)
    return path


def _schedule(recipe: Pretraining, steps: int, device: str) -> Schedule:
    return Schedule(steps=steps, batch_size=recipe.batch_size, learning_rate=recipe.learning_rate, device=device)


def _lm_stage(model: Reasoner, recipe: Pretraining, device: str, folder: Path) -> Report:
    schedule, words = _schedule(recipe, recipe.lm_steps, device), english()
    passages = infilling(words[_HELD_OUT:], schedule.steps * schedule.batch_size, seed=0)
    validation = infilling(words[:_HELD_OUT], 256, seed=1)
    history = train(
        model,
        passages,
        schedule,
        loss=Reasoner.text_loss,
        validate=lambda model: -model.text_loss(validation).item(),
        size=lambda pair: len(pair[0]),
        folder=folder,
        label="LM stage",
    )
    seconds = round(history.seconds.iloc[-1])
    return {"lm_examples": len(passages), "lm_loss": round(-history.score.max(), 2), "lm_seconds": seconds}


def _arith_stage(model: Reasoner, recipe: Pretraining, device: str, folder: Path, rehearse: bool) -> Report:
    schedule, limit = _schedule(recipe, recipe.arith_steps, device), recipe.arith_limit
    seen = schedule.steps * schedule.batch_size
    counts = {"train": min(seen, _MAX_ARITH), "validation": min(seen, 500), "test": min(seen, 2000)}
    problems = {s: generate_arith(s, min(n, arith_size(s, limit)), limit=limit) for s, n in counts.items()}
    pairs = [(str(problem), str(problem.answer)) for problem in problems["train"]]
    if rehearse:  # in place of some problems, so that both Arith stages take the same steps
        pairs[:: _REHEARSAL + 1] = infilling(english()[_HELD_OUT:], len(pairs[:: _REHEARSAL + 1]), seed=2)
    history = train(
        model,
        pairs,
        schedule,
        loss=Reasoner.text_loss,
        validate=lambda model: model.accuracy(problems["validation"]),
        size=lambda pair: len(tokenize(pair[0])),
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

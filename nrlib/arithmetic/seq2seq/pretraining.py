"""The thesis's four starting points: Scratch, Arith, LM and LM+Arith. A stage is trained once, then reused."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from nrlib.arithmetic.seq2seq.reasoner import Reasoner
from nrlib.arithmetic.seq2seq.recipes import Pretraining
from nrlib.arithmetic.seq2seq.small import SIZES
from nrlib.arithmetic.seq2seq.stages import Report, arith_stage, lm_stage
from nrlib.errors import unknown
from nrlib.storage.files import read_json, write_json
from nrlib.storage.stages import cached_stage, stage_name

SETTINGS = ("Scratch", "Arith", "LM", "LM+Arith")
_UNUSED_FIELDS = {"LM": ("arith_steps", "arith_limit", "arith_literals"), "Arith": ("lm_steps", "lm_objective")}
_NO_ARCHITECTURE = ("transformers_version", "_name_or_path")  # of a model's configuration


def starting_point(
    setting: str,
    recipe: Pretraining,
    *,
    shift: int | None = None,
    dropout: float = 0.0,
    seed: int = 0,
    device: str = "auto",
) -> tuple[Reasoner, Report]:
    """The model that a setting starts from. A stage that is neither bundled nor cached is trained first.

    Args:
        setting: `Scratch`, `Arith`, `LM` or `LM+Arith`.
        recipe: The model, and how its stages are trained.
        shift: K for the training to come; by default the stages' own.
        dropout: For the training to come.
        seed: For Scratch's random weights. The stages follow the recipe's own seed.
        device: Where a missing stage is trained.

    Returns:
        The model, and what its stages reached, such as `lm_loss` and `arith_accuracy`.
    """
    if setting not in SETTINGS:
        raise unknown("setting", setting, SETTINGS)
    shift = recipe.shift if shift is None else shift
    if _needs_no_stage(setting, recipe):
        size: dict[str, Any] = {"width": recipe.width, "depth": recipe.depth}
        pretrained = setting == "LM"
        return Reasoner.build(recipe.model, pretrained=pretrained, shift=shift, dropout=dropout, seed=seed, **size), {}

    def build(path: Path, checkpoints: Path) -> None:
        model, report = starting_point(_before(setting), recipe, seed=recipe.seed, device=device)
        if setting == "LM":
            report = lm_stage(model, recipe, device, checkpoints)
        else:
            report |= arith_stage(model, recipe, device, checkpoints, rehearse=bool(report))
        write_json(path.with_suffix(".json"), report)
        model.save(path, half=recipe.model in SIZES)  # the small model's stages are bundled

    path = cached_stage(name_of(setting, recipe), build)
    return Reasoner.load(path, shift=shift, dropout=dropout), read_json(path.with_suffix(".json"))


def name_of(setting: str, recipe: Pretraining) -> str:
    """A stage's name in the cache. It follows from the recipe, the weights before it, and the code that trains it."""
    if recipe.model in SIZES:
        size = SIZES[recipe.model]
        recipe = replace(recipe, width=recipe.width or size.width, depth=recipe.depth or size.depth)
    used = {name: value for name, value in asdict(recipe).items() if name not in _UNUSED_FIELDS.get(setting, ())}
    before = _before(setting)
    start: object
    if not _needs_no_stage(before, recipe):
        start = name_of(before, recipe)
    elif recipe.model in SIZES:
        start = None  # `Reasoner.build` makes it, and that is among the code
    else:
        model, _ = starting_point(before, recipe, seed=recipe.seed)
        config = {key: value for key, value in model.bart.config.to_dict().items() if key not in _NO_ARCHITECTURE}
        start = (config, model.state_dict())
    label = setting.lower().replace("+", "-")
    return stage_name(label, used, start, Reasoner, type(recipe).schedule, lm_stage if setting == "LM" else arith_stage)


def _needs_no_stage(setting: str, recipe: Pretraining) -> bool:
    """A published model has had its LM stage."""
    return setting == "Scratch" or (setting == "LM" and recipe.model not in SIZES)


def _before(setting: str) -> str:
    return "LM" if setting == "LM+Arith" else "Scratch"

"""A run as its notebook sees it: the settings, a place for checkpoints, and a way to report."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Self

from nrlib.claims import MARGIN, Claim, Expectation, verdict
from nrlib.errors import NrlibError, unknown
from nrlib.runs.folders import RECORD
from nrlib.runs.machine import hardware
from nrlib.runs.parameters import annotated
from nrlib.runs.profiles import PROFILES, ByProfile
from nrlib.stats import Estimate
from nrlib.storage import variables
from nrlib.storage.files import replacing, write_json

if TYPE_CHECKING:
    import pandas as pd


class Settings(SimpleNamespace):
    """A run's settings, as attributes."""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"there is no setting {name!r}: declare it with its type, as in `{name}: int = 1`")


class Run:
    """The settings of one run of a notebook, and what the run reports. Notebooks make it by `from_parameters`.

    Under `nrlib run` and `nrlib sweep`, what is recorded goes into the run's folder.
    In JupyterLab and under plain papermill, nothing is written.

    Args:
        profiles: Each profile's settings by name.
        parameters: The notebook's `globals()`. Its `profile` picks the settings, and a variable with a setting's name
            replaces that setting unless it is None. A value outside its `Literal` annotation is refused.

    Attributes:
        settings: The values, as in `settings.steps`.
        metrics: What `record` was given.
        claims: What `claim` made, for `claims_table`.
    """

    def __init__(self, profiles: Mapping[str, Mapping[str, Any]], parameters: Mapping[str, Any]) -> None:
        self.profile: str = parameters["profile"]
        if self.profile not in profiles:
            raise unknown("profile", self.profile, profiles)
        for name, parameter in annotated(parameters).items():
            if parameter.choices and parameters[name] is not None:
                parameter.convert(parameters[name])
        chosen = profiles[self.profile]
        overrides = {name: parameters[name] for name in chosen if parameters.get(name) is not None}
        self.settings = Settings(**{**chosen, **overrides})
        self.metrics: dict[str, Any] = {}
        self.claims: list[Claim] = []
        work = os.environ.get(variables.WORK_FOLDER)
        self._work = Path(work) if work else None
        self._write()

    @classmethod
    def from_parameters(cls, parameters: Mapping[str, Any]) -> Self:
        """The run of a notebook, from its `globals()` just after the parameters cell.

        Each variable with a type annotation becomes a setting, with its `by_profile` value picked and its type checked.
        """
        profile = parameters["profile"]
        if profile not in PROFILES:
            raise unknown("profile", profile, PROFILES)
        settings = {}
        for name, parameter in annotated(parameters).items():
            value = parameters[name]
            if isinstance(value, ByProfile):
                value = getattr(value, profile)
            settings[name] = None if value is None else parameter.convert(value)
        return cls({profile: settings}, {"profile": profile})

    def __repr__(self) -> str:
        note = " (a quick check that the code runs: its numbers mean nothing)" if self.profile == "smoke" else ""
        settings = (f"{name}={value!r}" for name, value in vars(self.settings).items() if name != "profile")
        return f"Profile {self.profile}{note}\n" + ", ".join(settings)

    def checkpoints(self, name: str) -> Path | None:
        """The `folder` for the notebook's training of that name, which lets it resume. None outside the runner."""
        return self._work / name if self._work else None

    def record(self, **metrics: Any) -> dict[str, Any]:
        """Add numbers or short texts to the run's `metrics`, and return them as they are stored."""
        if clash := set(metrics) & set(vars(self.settings)):
            raise NrlibError(f"the metric {clash.pop()!r} has the name of a setting: rename it")
        stored = _as_json(metrics)
        self.metrics |= stored
        self._write()
        return stored

    def claim(
        self,
        text: str,
        ours: Estimate,
        *,
        theirs: float | str | None,
        budget: str,
        conditions: str = "",
        unit: str = "points",
        expects: Expectation = "gain",
        over: float = 0,
        arms: Iterable[float] = (),
        chance: float = 0,
        margin: float = MARGIN,
    ) -> None:
        """Judge a claim by our measurement, and add it to the run's `claims`.

        Args:
            text: The claim. A later one with the same text replaces it.
            ours: Our figure, usually the gap between two arms.
            theirs: The paper's figure, or words in its place. None if the question is ours.
            budget: What the figure rests on, such as the examples and the seeds.
            conditions: How our experiment differs from the paper's.
            unit: Of `ours`.
            expects: `gain` if the claim is that `ours` lies above `over`; `no gain` if it is that it does not.
            over: The level that `ours` is compared with.
            arms, chance, margin: See `nrlib.verdict`.
        """
        gap = Estimate(*(bound - over for bound in ours))
        claim = Claim(
            text=text,
            theirs=theirs if theirs is None or isinstance(theirs, str) else f"{theirs:.2f}",
            ours=ours,
            unit=unit,
            budget=budget,
            verdict=verdict(expects, gap, arms, chance, margin=margin),
            conditions=conditions,
        )
        self.claims = [*(other for other in self.claims if other.text != text), claim]
        self._write()

    def save_table(self, name: str, table: "pd.DataFrame") -> None:
        """Keep a table, such as predictions, beside `result.json` as `name`.jsonl; `load_table` reads it."""
        if path := self._file(name, "jsonl"):
            with replacing(path) as partial:
                table.to_json(partial, orient="records", lines=True, force_ascii=False)

    def save_model(self, name: str, model: Any) -> None:
        """Keep a model beside `result.json` as `name`.safetensors, through the model's own `save`."""
        if path := self._file(name, "safetensors"):
            model.save(path)

    def _file(self, name: str, suffix: str) -> Path | None:
        if not name.isidentifier():
            raise NrlibError(f"a table's or model's name is letters, digits and underscores, not {name!r}")
        return self._work / f"{name}.{suffix}" if self._work else None

    def _write(self) -> None:
        if self._work:
            claims = _as_json([asdict(claim) for claim in self.claims])
            record = {"settings": vars(self.settings), "metrics": self.metrics, "claims": claims}
            write_json(self._work / RECORD, {**record, "hardware": hardware()})


def _as_json(content: Any) -> Any:
    """NumPy's and torch's numbers become Python's, and NaN becomes null: JSON has neither."""
    text = json.dumps(content, default=lambda number: number.tolist())
    return json.loads(text, parse_constant=lambda _: None)

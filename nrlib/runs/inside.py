"""A run as its notebook sees it: the settings, a place for checkpoints, and a way to report."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from nrlib.errors import NrlibError, unknown
from nrlib.runs.results import RECORD, hardware, write_json
from nrlib.storage.files import replacing

if TYPE_CHECKING:
    import pandas as pd

WORK_FOLDER = "NRLIB_WORK_FOLDER"  # the runner sets this variable for its kernel


class Run:
    """The chosen profile's settings, each replaced by the notebook's parameter of that name unless it is None.

    Under `nrlib run` and `nrlib sweep`, what is recorded goes into the run's folder.
    In JupyterLab and under plain papermill, nothing is written.
    """

    def __init__(self, profiles: Mapping[str, Mapping[str, Any]], parameters: Mapping[str, Any]) -> None:
        self.profile: str = parameters["profile"]
        if self.profile not in profiles:
            raise unknown("profile", self.profile, profiles)
        chosen = profiles[self.profile]
        overrides = {name: parameters[name] for name in chosen if parameters.get(name) is not None}
        self.settings = SimpleNamespace(**{**chosen, **overrides})
        self.metrics: dict[str, Any] = {}
        self._work = Path(os.environ[WORK_FOLDER]) if WORK_FOLDER in os.environ else None
        self._write()

    def __repr__(self) -> str:
        note = " (a quick check that the code runs: its numbers mean nothing)" if self.profile == "smoke" else ""
        return f"Profile {self.profile}{note}\n" + ", ".join(f"{k}={v!r}" for k, v in vars(self.settings).items())

    def checkpoints(self, name: str) -> Path | None:
        """The `folder` for one of the notebook's trainings, which lets it resume."""
        return self._work / name if self._work else None

    def record(self, **metrics: Any) -> dict[str, Any]:
        """Add numbers or short texts to the run's `metrics`."""
        if clash := set(metrics) & set(vars(self.settings)):
            raise NrlibError(f"the metric {clash.pop()!r} has the name of a setting: rename it")
        # NumPy's and torch's numbers become Python's, and NaN becomes null: JSON has neither.
        plain = json.loads(json.dumps(metrics, default=lambda value: value.tolist()), parse_constant=lambda _: None)
        self.metrics |= plain
        self._write()
        return plain

    def save_table(self, name: str, table: "pd.DataFrame") -> None:
        """Keep a table, such as predictions, beside `result.json`; `load_table` reads it."""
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
            record = {"settings": vars(self.settings), "metrics": self.metrics, "hardware": hardware()}
            write_json(self._work / RECORD, record)

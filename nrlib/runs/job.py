"""One notebook, with one set of parameters, in one folder."""

import hashlib
import json
import re
import shutil
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from nrlib.errors import NrlibError
from nrlib.runs import results
from nrlib.runs.inside import WORK_FOLDER
from nrlib.runs.notebooks import Notebook

TIME_LIMIT = 7 * 24 * 3600.0  # seconds; ends a hang, yet leaves room for the paper profile


class Busy(NrlibError):
    """Another process is running the job."""


@dataclass(frozen=True)
class Job:
    notebook: Notebook
    given: Mapping[str, Any]  # already checked
    folder: Path
    time_limit: float = TIME_LIMIT

    @classmethod
    def alone(cls, notebook: Notebook, given: Mapping[str, Any], out: Path | None, time_limit: float) -> "Job":
        """Without `out`, the folder's name follows from the code and parameters, so the same call finds it again."""
        name = f"{notebook.name}-{digest([notebook.code_digest, {**notebook.defaults, **given}])}"
        return cls(notebook, given, out or Path("runs") / name, time_limit)

    @property
    def parameters(self) -> dict[str, Any]:
        return {**self.notebook.defaults, **self.given}

    def finished(self) -> bool:
        """Whether the folder holds this job's result. Another job's result there is an error."""
        if not (path := self.folder / results.RESULT).exists():
            return False
        result = results.read_result(path)
        # A parameter that the notebook gained since then counts as having had its default.
        stored = {"notebook": result["notebook"], **self.notebook.defaults, **result["parameters"]}
        wanted = {"notebook": self.notebook.name, **self.parameters}
        for name in {**stored, **wanted}:
            if stored.get(name) != wanted.get(name):
                raise NrlibError(
                    f"{self.folder} holds a finished run with {name}={stored.get(name)!r}, "
                    f"not {wanted.get(name)!r}: choose another --out"
                )
        return True

    def run(self, environment: Mapping[str, str], stop: threading.Event) -> None:
        """Run or resume the notebook, unless it has finished. `result.json` is written last."""
        if (self.folder / results.EXECUTED).resolve() == self.notebook.path:
            raise NrlibError(f"the run would overwrite its own source, {self.notebook.path}: choose another --out")
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.folder / "run.lock", timeout=0):
                if not self.finished():
                    self._execute(environment, stop)
        except Timeout:
            raise Busy(f"another process is running in {self.folder}") from None

    def _execute(self, environment: Mapping[str, str], stop: threading.Event) -> None:
        from nrlib.runs.kernels import execute  # papermill is slow to import, and a finished job needs none

        # Named by the parameters, so that a run never resumes from another's checkpoints.
        work = self.folder.resolve() / f"work-{digest([self.notebook.name, self.parameters])}"
        for stale in [work / results.RECORD, *_products(work)]:
            stale.unlink(missing_ok=True)
        environment = {**environment, WORK_FOLDER: str(work), "NRLIB_TEXT_PROGRESS": "1"}
        started, executed = time.monotonic(), self.folder.resolve() / results.EXECUTED
        with (self.folder / results.LOG).open("a", encoding="utf-8") as log:
            try:
                execute(self.notebook.path, executed, self.given, environment, log, self.time_limit, stop)
            except NrlibError as error:
                traceback = re.sub(r"\x1b\[[0-9;]*m", "", str(error.__cause__ or ""))  # without its colours
                log.write(f"{results.FAILED}{error}\n{traceback}\n")
                raise NrlibError(f"{self.notebook.name} failed: {error} (see {log.name})") from None
        self._publish(work, time.monotonic() - started)

    def _publish(self, work: Path, seconds: float) -> None:
        record = {"settings": {}, "metrics": {}, "hardware": results.hardware()}
        if (work / results.RECORD).exists():
            record = json.loads((work / results.RECORD).read_text(encoding="utf-8"))
        for product in _products(work):
            shutil.move(product, self.folder / product.name)
        head = {"format_version": results.FORMAT_VERSION, "notebook": self.notebook.name, "parameters": self.parameters}
        tail = {"versions": results.versions(), "seconds": round(seconds, 1)}
        results.write_json(self.folder / results.RESULT, {**head, **record, **tail})


def _products(work: Path) -> list[Path]:
    """The tables and models that the notebook saved."""
    return [*work.glob("*.jsonl"), *work.glob("*.safetensors")]


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]

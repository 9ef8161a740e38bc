"""One notebook, with one set of parameters, in one folder."""

import re
import shutil
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from filelock import FileLock, Timeout

from nrlib.errors import NrlibError
from nrlib.runs import folders, machine
from nrlib.runs.defaults import TIME_LIMIT
from nrlib.runs.notebooks import Notebook
from nrlib.runs.provenance import MadeBy, Survey, code_version
from nrlib.runs.results import FORMAT_VERSION, UNKNOWN, effective_settings, read_result
from nrlib.storage import variables
from nrlib.storage.files import read_json, user_path, write_json
from nrlib.storage.fingerprints import digest
from nrlib.storage.stages import StageBusy

IfStale = Literal["refuse", "rerun", "accept"]


class Busy(NrlibError):
    """Another process is running the job."""


class Status(NamedTuple):
    """What a job's folder holds. `changes` say why that is stale, if it is."""

    progress: Literal["to do", "started", "done"]
    changes: list[str]


@dataclass(frozen=True)
class Job:
    notebook: Notebook
    given: Mapping[str, Any]  # already checked
    folder: Path
    root: Path  # the sweep's folder, or the job's own
    time_limit: float = TIME_LIMIT
    if_stale: IfStale = "refuse"

    @classmethod
    def alone(
        cls, notebook: Notebook, given: Mapping[str, Any], out: Path | None, time_limit: float, if_stale: IfStale
    ) -> "Job":
        """Without `out`, the folder's name follows from the code and parameters, so the same call finds it again."""
        name = (
            f"{notebook.name}-{digest([notebook.code_digest, notebook.summary_digest, {**notebook.defaults, **given}])}"
        )
        folder = out or Path("runs") / name
        return cls(notebook, given, folder, folder, time_limit, if_stale)

    @property
    def parameters(self) -> dict[str, Any]:
        return {**self.notebook.defaults, **self.given}

    @property
    def work(self) -> Path:
        """Named by the parameters, so that a run never resumes from the checkpoints of others."""
        return self.folder / f"{folders.WORK}{digest([self.notebook.name, self.parameters])}"

    def survey(self) -> Survey:
        return Survey(self.notebook, self.root)

    def status(self, survey: Survey) -> Status:
        """How far the job has come, and whether that still counts. Another job's result in its folder is an error."""
        if (self.folder / folders.RESULT).exists():
            result = read_result(self.folder / folders.RESULT)
            if not (other := self.other_parameter(result)):
                if self.if_stale == "rerun" and "+" in result["code_version"]:
                    return Status("done", ["it resumed from a stale checkpoint"])
                return Status("done", survey.changes(result["made_by"], self.parameters))
            if self.if_stale != "rerun":
                raise NrlibError(f"{self.folder} holds a finished run with {other}: choose another --out")
            return Status("done", [f"it has {other}"])
        if folders.has_checkpoints(self.work) or self._work_of_format_1():
            return Status("started", survey.changes(self._started_by()["made_by"], self.parameters))
        return Status("started" if self.folder.exists() else "to do", [])

    def other_parameter(self, result: dict[str, Any]) -> str:
        """The first parameter in which a stored result differs from this job, in words; or nothing."""
        # A parameter that the notebook gained since then counts as having had its default.
        stored = {"notebook": result["notebook"], **self.notebook.defaults, **effective_settings(result)}
        wanted = {"notebook": self.notebook.name, **self.parameters}
        for name in {**result["parameters"], **wanted}:
            was_removed = name not in wanted and name not in self.notebook.parameters
            if not was_removed and stored.get(name) != wanted.get(name):
                return f"{name}={stored.get(name)!r}, not {wanted.get(name)!r}"
        return ""

    def run(self, environment: Mapping[str, str], stop: threading.Event) -> None:
        """Run or resume the notebook, unless it has finished. `result.json` is written last."""
        if (self.folder / folders.EXECUTED).resolve() == self.notebook.path:
            raise NrlibError(f"the run would overwrite its own source, {self.notebook.path}: choose another --out")
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.folder / folders.LOCK, timeout=0):
                survey = self.survey()  # a new one, since a sweep may have begun long ago
                if not unfinished([self], survey):
                    return
                if self.if_stale == "rerun" and self.status(survey).changes:
                    self._set_aside(survey)
                if earlier := self._work_of_format_1():
                    earlier.rename(self.work)
                self._execute(survey.made_by(self.parameters), environment, stop)
        except Timeout:
            raise Busy(f"another process is running in {self.folder}") from None

    def _work_of_format_1(self) -> Path | None:
        """The newest checkpoints that format 1 left here, whose name differs if the notebook has gained a setting."""
        if self.work.exists():
            return None
        works = [work for work in self.folder.glob(f"{folders.WORK}*") if not (work / folders.STARTED_BY).exists()]
        return max(filter(folders.has_checkpoints, works), key=lambda work: work.stat().st_mtime, default=None)

    def _started_by(self) -> dict[str, Any]:
        """What made the checkpoints last, and every code version that had a part in them."""
        if not (path := self.work / folders.STARTED_BY).exists():
            return {"made_by": None, "code_versions": [UNKNOWN]}
        return read_json(path)

    def _set_aside(self, survey: Survey) -> None:
        own = []
        if (self.folder / folders.RESULT).exists():
            result = read_result(self.folder / folders.RESULT)
            own = [self.folder / name for name in result["files"]] if result["made_by"] else []
        inputs = {user_path(text).resolve() for text in survey.inputs(self.parameters)}
        folders.set_aside(self.folder, [file for file in own if file.resolve() not in inputs])

    def _execute(self, made_by: MadeBy, environment: Mapping[str, str], stop: threading.Event) -> None:
        from nrlib.runs.kernels import execute  # papermill is slow to import, and a finished job needs none

        work = self.work.resolve()
        for leftover in [work / folders.RECORD, work / folders.WAITS_FOR, *folders.products(work)]:
            leftover.unlink(missing_ok=True)
        versions = [code_version(made_by)]
        if folders.has_checkpoints(work):
            before = self._started_by()
            if before["made_by"] and before["made_by"]["inputs"] != made_by["inputs"]:
                versions.append("other-inputs")
            versions = list(dict.fromkeys([*before["code_versions"], *versions]))
        write_json(work / folders.STARTED_BY, {"made_by": made_by, "code_versions": versions})

        environment = {**environment, variables.WORK_FOLDER: str(work), variables.TEXT_PROGRESS: "1"}
        if self.if_stale == "accept" or len(versions) > 1:
            environment[variables.ACCEPT_STALE] = "1"
        executed = self.folder.resolve() / folders.EXECUTED
        started = time.monotonic()
        with (self.folder / folders.LOG).open("a", encoding="utf-8") as log:
            try:
                execute(self.notebook.content, executed, self.given, environment, log, self.time_limit, stop)
            except StageBusy as busy:
                (work / folders.WAITS_FOR).write_text(str(busy), encoding="utf-8")
                raise
            except NrlibError as error:
                traceback = re.sub(r"\x1b\[[0-9;]*m", "", str(error.__cause__ or ""))  # without its colours
                log.write(f"{folders.FAILED}{error}\n{traceback}\n")
                raise NrlibError(f"{self.notebook.name} failed: {error} (see {log.name})") from None
        self._publish(made_by, "+".join(versions), time.monotonic() - started)

    def _publish(self, made_by: MadeBy, version: str, seconds: float) -> None:
        record: dict[str, Any] = {"settings": {}, "metrics": {}, "claims": [], "hardware": machine.hardware()}
        if (self.work / folders.RECORD).exists():
            record = read_json(self.work / folders.RECORD)
        products = folders.products(self.work)
        for product in products:
            shutil.move(product, self.folder / product.name)
        # Only now do we know the files that the profile named, and those that the run made.
        named_since = self.survey().inputs({**self.parameters, **record["settings"]})
        result = {
            "format_version": FORMAT_VERSION,
            "notebook": self.notebook.name,
            "parameters": self.parameters,
            **record,
            "files": [product.name for product in products],
            "code_version": version,
            "made_by": {**made_by, "inputs": {**named_since, **made_by["inputs"]}},
            "versions": machine.versions(),
            "seconds": round(seconds, 1),
        }
        write_json(self.folder / folders.RESULT, result)


def statuses(jobs: Sequence[Job], survey: Survey | None = None) -> list[Status]:
    """The status of each job of one notebook, from one look at the code and the files."""
    if not jobs:
        return []
    survey = survey or jobs[0].survey()
    return [job.status(survey) for job in jobs]


def unfinished(jobs: Sequence[Job], survey: Survey | None = None) -> list[Job]:
    """The jobs of one notebook that still have to run. A stale one is an error, unless it says what to do then."""
    found = list(zip(jobs, statuses(jobs, survey), strict=True))
    if refused := [status for job, status in found if status.changes and job.if_stale == "refuse"]:
        changes = dict.fromkeys(change for status in refused for change in status.changes)
        what = f"the {'result' if refused[0].progress == 'done' else 'checkpoint'} in {jobs[0].folder} is"
        if len(jobs) > 1:
            what = f"{len(refused)} of {len(jobs)} cells in {jobs[0].root} are"
        raise NrlibError(
            f"{what} stale: {'; '.join(list(changes)[:5])}. "
            "Pass --rerun-stale to set the old aside and run again, or --accept-stale to keep it"
        )
    return [job for job, (progress, changes) in found if progress != "done" or (changes and job.if_stale == "rerun")]

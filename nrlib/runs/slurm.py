"""Running a sweep's cells on Slurm, as a job array."""

import io
import math
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import redirect_stderr, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import submitit
from submitit.core.utils import FailedJobError, FailedSubmissionError
from submitit.helpers import Checkpointable

from nrlib.errors import NrlibError, first_line, unknown
from nrlib.runs.folders import RESULT, SLURM, WAITS_FOR
from nrlib.runs.job import Busy, Job, unfinished
from nrlib.runs.local import cell_environment, progress_bar, released, run_one
from nrlib.storage.stages import StageBusy

_REQUEUES = 100  # after running out of time; pre-emptions are not counted
_NFS_DELAY = 90  # seconds for which a result may stay unseen; NFS caches a folder's listing for up to 60


class _Cell(Checkpointable):
    """submitit calls it again after a pre-emption or a timeout, and the notebook resumes from its checkpoints."""

    def __call__(self, job: Job) -> None:
        while True:
            try:
                return run_one(job, cell_environment(1))
            except StageBusy:
                return None  # frees its GPU; `run_on_slurm` submits it again
            except Busy:
                time.sleep(5)
            except (NrlibError, OSError) as error:
                print(f"nrlib: {error}", file=sys.stderr)
                sys.exit(1)


def run_on_slurm(jobs: Sequence[Job], resources: Mapping[str, Any]) -> int:
    """Submit the unfinished jobs and wait for them. Returns how many failed. Leaving early cancels them.

    A cell that needs a stage which another is training ends at once, and is submitted again when the stage is done.
    """
    waiting = [replace(job, folder=job.folder.resolve()) for job in unfinished(jobs)]
    if not waiting:
        return 0
    tasks = _submit(waiting, resources)
    parked: dict[Path, list[Job]] = {}  # by the lock of the stage that they need
    left_queue: dict[Any, float] = {}
    failures = 0
    started = time.monotonic()
    try:
        with progress_bar(len(jobs), len(waiting)) as bar:
            while tasks or parked:
                time.sleep(min(30, 1 + (time.monotonic() - started) / 20))  # ever gentler on the controller
                for task in _ended(tasks):
                    job = tasks[task]
                    seconds_gone = time.monotonic() - left_queue.setdefault(task, time.monotonic())
                    if _has_result(job):
                        bar.update()
                    elif (job.work / WAITS_FOR).exists():
                        parked.setdefault(Path((job.work / WAITS_FOR).read_text(encoding="utf-8")), []).append(job)
                    elif cause := _cause(task, job, seconds_gone):
                        failures += 1
                        bar.write(cause, file=sys.stderr)
                        bar.update()
                    else:
                        continue
                    del tasks[task]
                if ready := released(parked):
                    tasks |= _submit(ready, resources)
    finally:
        if tasks:
            subprocess.run(["scancel", *_arrays(tasks)], check=False)
    return failures


def minutes(limit: object) -> int:
    """A time limit in any of sbatch's forms, rounded up. submitit passes text on, but fails on it at a requeue."""
    found = re.fullmatch(r"(?:(\d+)-)?(\d+)(?::(\d+))?(?::(\d+))?", str(limit).strip())
    if not found:
        raise NrlibError(f'time in [slurm] is whole minutes, or text such as "04:00:00" or "2-12", not {limit!r}')
    days, *clock = found.groups()
    numbers = [int(part) for part in clock if part is not None]
    starts_with_hours = days is not None or len(numbers) == 3
    seconds_in = (3600, 60, 1) if starts_with_hours else (60, 1)
    seconds = sum(number * unit for number, unit in zip(numbers, seconds_in, strict=False))
    return int(days or 0) * 24 * 60 + math.ceil(seconds / 60)


def _has_result(job: Job) -> bool:
    with suppress(OSError):
        list(job.folder.iterdir())  # listing a folder makes NFS look at it again
    if not (job.folder / RESULT).exists():
        return False
    return job.if_stale != "rerun" or not unfinished([job])  # else it may still be the old one


def _cause(task: Any, job: Job, seconds_gone: float) -> str | None:
    """Why a task left no result, or None while its result may still be on its way."""
    if causes := re.findall(r"nrlib: .*", task.stderr() or ""):
        return causes[-1]
    if seconds_gone < _NFS_DELAY:
        return None
    return f"nrlib: Slurm ended {job.folder.name} (see {task.paths.stderr})"


def _arrays(tasks: Mapping[Any, Job]) -> set[str]:
    return {task.job_id.partition("_")[0] for task in tasks}


def _ended(tasks: Mapping[Any, Job]) -> list[Any]:
    """The tasks that neither wait nor run; none if Slurm does not answer. submitit asks sacct, which some lack."""
    queued = set()
    for array in _arrays(tasks):
        command = ["squeue", "--noheader", "--array", "--format=%i", f"--jobs={array}"]
        asked = subprocess.run(command, capture_output=True, text=True, check=False)
        if asked.returncode and "Invalid job id" not in asked.stderr:
            return []
        queued |= set(asked.stdout.split())
    return [task for task in tasks if task.job_id not in queued]


def _submit(jobs: Sequence[Job], resources: Mapping[str, Any]) -> dict[Any, Job]:
    for name in resources:
        if name not in (known := submitit.SlurmExecutor._valid_parameters()):
            raise unknown("key of [slurm]", name, sorted(known))
    resources = {"job_name": jobs[0].root.name, **resources, "time": minutes(resources.get("time", 60))}
    if not shutil.which("sbatch"):
        raise NrlibError("--slurm needs Slurm's sbatch, which is not on the PATH: run it on a login node")
    for job in jobs:
        (job.work / WAITS_FOR).unlink(missing_ok=True)
    executor = submitit.SlurmExecutor(jobs[0].root / SLURM, max_num_timeout=_REQUEUES)
    try:
        executor.update_parameters(**resources)
        with redirect_stderr(io.StringIO()):  # submitit would print what our error says
            tasks = dict(zip(executor.map_array(_Cell(), jobs), jobs, strict=True))
    except (FailedJobError, FailedSubmissionError, ValueError, TypeError) as error:
        raise NrlibError(f"Slurm refused the sweep: {first_line(error)}") from None
    print(f"Slurm job {_arrays(tasks).pop()}", file=sys.stderr)
    return tasks

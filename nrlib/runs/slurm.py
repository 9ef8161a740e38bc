"""Running a sweep's cells on Slurm, as one job array."""

import io
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import redirect_stderr
from dataclasses import replace
from typing import Any

import submitit
from submitit.core.utils import FailedJobError, FailedSubmissionError
from submitit.helpers import Checkpointable

from nrlib.errors import NrlibError, first_line, unknown
from nrlib.runs.job import Job
from nrlib.runs.local import progress_bar, run_many

FOLDER = "slurm"  # in the sweep's folder: submitit's scripts and logs
_REQUEUES = 100  # after running out of time; pre-emptions are not counted


class _Cell(Checkpointable):
    """submitit calls it again after a pre-emption or a timeout, and the notebook resumes from its checkpoints."""

    def __call__(self, job: Job) -> None:
        if run_many([job], 1):
            sys.exit(1)


def run_on_slurm(jobs: Sequence[Job], resources: Mapping[str, Any]) -> int:
    """Submit the unfinished jobs and wait for them. Returns how many failed. Leaving early cancels the array."""
    waiting = [replace(job, folder=job.folder.resolve()) for job in jobs if not job.finished()]
    if not waiting:
        return 0
    tasks = dict(zip(_submit(waiting, resources), waiting, strict=True))
    array, failures, started = next(iter(tasks)).job_id.partition("_")[0], 0, time.monotonic()
    try:
        with progress_bar(len(jobs), len(waiting)) as bar:
            bar.write(f"Slurm job {array}", file=sys.stderr)
            while tasks:
                time.sleep(min(30, 1 + (time.monotonic() - started) / 20))  # ever gentler on the controller
                queued = _queued(array)
                for task in [task for task in tasks if queued is not None and task.job_id not in queued]:
                    if not (job := tasks.pop(task)).finished():
                        failures += 1
                        causes = re.findall(r"nrlib: .*", task.stderr() or "")
                        ended = f"nrlib: Slurm ended {job.folder.name} (see {task.paths.stderr})"
                        bar.write(causes[-1] if causes else ended, file=sys.stderr)
                    bar.update()
    finally:
        if tasks:
            subprocess.run(["scancel", array], check=False)
    return failures


def _queued(array: str) -> set[str] | None:
    """The tasks that wait or run, or None if Slurm does not answer. submitit asks sacct, which some sites lack."""
    asked = subprocess.run(["squeue", "-h", "-r", "-o", "%i", "-j", array], capture_output=True, text=True, check=False)
    return None if asked.returncode and "Invalid job id" not in asked.stderr else set(asked.stdout.split())


def _submit(jobs: Sequence[Job], resources: Mapping[str, Any]) -> list[Any]:
    if not shutil.which("sbatch"):
        raise NrlibError("--slurm needs Slurm's sbatch, which is not on the PATH: run it on a login node")
    for name in resources:
        if name not in (known := submitit.SlurmExecutor._valid_parameters()):
            raise unknown("key of [slurm]", name, sorted(known))
    executor = submitit.SlurmExecutor(jobs[0].folder.parent / FOLDER, max_num_timeout=_REQUEUES)
    try:
        executor.update_parameters(**{"job_name": jobs[0].folder.parent.name, "time": 60, **resources})
        with redirect_stderr(io.StringIO()):  # submitit would print what our error says
            return executor.map_array(_Cell(), jobs)
    except (FailedJobError, FailedSubmissionError, ValueError, TypeError) as error:
        raise NrlibError(f"Slurm refused the sweep: {first_line(error)}") from None

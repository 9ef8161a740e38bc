"""What lies in a run's folder."""

import shutil
from collections.abc import Iterable
from itertools import count
from pathlib import Path

RESULT = "result.json"
EXECUTED = "executed.ipynb"
LOG = "run.log"
LOCK = "run.lock"
SUPERSEDED = "superseded"  # holds the runs that were set aside, in numbered folders
SLURM = "slurm"  # in a sweep's folder: submitit's scripts and logs
WORK = "work-"  # and a digest of the parameters: checkpoints, and the three files below
RECORD = "record.json"  # what the notebook has reported so far
STARTED_BY = "started-by.json"  # what made the checkpoints
WAITS_FOR = "waits-for.txt"  # the lock of a stage that another process is training

FAILED = "\nThe run failed: "  # in the log, before the traceback


def products(folder: Path) -> list[Path]:
    """The tables and models in a folder."""
    return sorted([*folder.glob("*.jsonl"), *folder.glob("*.safetensors")])


def has_checkpoints(work: Path) -> bool:
    return any(path.is_file() for path in work.glob("*/**/*"))


def is_scaffolding(path: Path) -> bool:
    """Whether a path is something that a run leaves beside its result, and that no notebook reads."""
    if not (path.name in (EXECUTED, LOG, LOCK, SUPERSEDED) or path.name.startswith(WORK)):
        return False
    return path.name == LOCK or (path.parent / LOG).exists()


def set_aside(folder: Path, own: Iterable[Path]) -> Path:
    """Move a run into a new folder under `superseded/`, and return that.

    `own` are its tables and models. Other such files may be the user's, so they stay, and are copied too.
    """
    aside = next(path for number in count(1) if not (path := folder / SUPERSEDED / str(number)).exists())
    aside.mkdir(parents=True)
    # The result goes first, so that a kill halfway never leaves one without its files.
    for path in [folder / RESULT, *own, *folder.glob(f"{WORK}*"), folder / EXECUTED]:
        if path.exists():
            shutil.move(path, aside / path.name)
    for path in [*products(folder), *folder.glob(LOG)]:  # the log is open, and goes on
        shutil.copyfile(path, aside / path.name)
    return aside

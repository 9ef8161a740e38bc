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
    return (path.parent / LOG).exists()


def set_aside(folder: Path, files: Iterable[Path]) -> Path:
    """Move a run into a new folder under `superseded/`, and return that. `files` are its tables and models."""
    aside = next(path for number in count(1) if not (path := folder / SUPERSEDED / str(number)).exists())
    aside.mkdir(parents=True)
    # The result goes first, so that a kill halfway never leaves one without its files.
    for path in [folder / RESULT, *files, *folder.glob(f"{WORK}*"), folder / EXECUTED]:
        if path.exists():
            shutil.move(path, aside / path.name)
    if (folder / LOG).exists():
        shutil.copyfile(folder / LOG, aside / LOG)  # it is open, and goes on
    return aside

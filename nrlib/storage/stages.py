"""The cache of trained stages, such as pretraining and MLM: each is trained once, by whoever needs it first."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout

from nrlib.storage import variables
from nrlib.storage.files import DATA, cache_folder
from nrlib.storage.live_code import fingerprint

BUNDLED = DATA / "models" / "stages"


class StageBusy(Exception):
    """Another process is training the stage. The message is the path of its lock."""


def stage_name(label: str, *made_by: object) -> str:
    """A name that changes with anything in `made_by`: settings, data, weights, and the code that they can reach."""
    return f"{label}-{fingerprint(*made_by)[:12]}"


def cached_stage(name: str, build: Callable[[Path, Path], None]) -> Path:
    """The file of a stage: a bundled one, a cached one, or else a new one.

    Args:
        name: From `stage_name`.
        build: (file, folder for checkpoints) → None. It trains the stage, and writes the file atomically.
    """
    path = cache_folder() / "stages" / f"{name}.safetensors"
    for found in (BUNDLED / path.name, path):
        if found.exists():
            return found
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path.with_suffix(".lock"))
    try:
        # A sweep's cell gives up its core or GPU instead of waiting, and the sweep starts it again later.
        lock.acquire(timeout=0 if os.environ.get(variables.STEP_ASIDE) else -1)
    except Timeout:
        raise StageBusy(Path(lock.lock_file).resolve()) from None
    try:
        if not path.exists():
            build(path, path.with_suffix(".work"))
            shutil.rmtree(path.with_suffix(".work"), ignore_errors=True)
    finally:
        lock.release()
    return path


def is_being_trained(lock: Path) -> bool:
    """Whether a process still holds the lock that a `StageBusy` named."""
    try:
        with FileLock(lock, timeout=0):
            return False
    except Timeout:
        return True

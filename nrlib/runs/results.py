"""The files of a run's folder, and the format of `result.json`."""

import json
import os
import platform
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

from nrlib.errors import NrlibError
from nrlib.storage.files import read_text, replacing

FORMAT_VERSION = 1
RESULT, EXECUTED, LOG = "result.json", "executed.ipynb", "run.log"
RECORD = "record.json"  # what the notebook reports, kept in its working folder until the run succeeds
FAILED = "\nThe run failed: "  # in the log, before the traceback
MAX_RESULT_MB = 100


def write_json(path: Path, content: dict[str, Any]) -> None:
    with replacing(path) as partial:
        partial.write_text(json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False) + "\n", encoding="utf-8")


def read_result(path: Path) -> dict[str, Any]:
    try:
        result = json.loads(read_text(path, MAX_RESULT_MB))
    except json.JSONDecodeError as error:
        raise NrlibError(f"{path} is damaged ({error}): delete it to run again") from None
    match result:
        case {"format_version": int(stored)} if stored > FORMAT_VERSION:
            raise NrlibError(f"{path} has format version {stored}, which needs a newer nrlib")
        case {"format_version": int(), "notebook": str(), "parameters": dict(), "metrics": dict()}:
            return result
    raise NrlibError(f"{path} is not a result of nrlib")


def versions() -> dict[str, str]:
    packages = ("nrlib", "torch", "transformers", "papermill")
    return {"python": platform.python_version(), **{name: version(name) for name in packages}}


def cores() -> int:
    """The cores that this process may use, which on a cluster are fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def hardware() -> dict[str, Any]:
    found: dict[str, Any] = {"system": platform.system(), "machine": platform.machine(), "cores": cores()}
    if torch := sys.modules.get("torch"):  # only in a notebook that uses it
        found |= {"cpu": torch.cpu.get_capabilities().get("cpu_name"), "threads": torch.get_num_threads()}
        found["gpu"] = torch.cuda.get_device_name() if torch.cuda.is_initialized() else None
    return found

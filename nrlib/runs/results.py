"""The format of `result.json`."""

import json
from pathlib import Path
from typing import Any

from nrlib.errors import NrlibError
from nrlib.runs.folders import products
from nrlib.storage.files import read_text

FORMAT_VERSION = 2
UNKNOWN = "unknown"  # the code version of whatever format 1 stored
MAX_RESULT_MB = 100


def read_result(path: Path) -> dict[str, Any]:
    """A result in today's format, whichever version stored it."""
    try:
        result = json.loads(read_text(path, MAX_RESULT_MB))
    except json.JSONDecodeError as error:
        raise NrlibError(f"{path} is damaged ({error}): delete it to run again") from None
    match result:
        case {"format_version": int(stored)} if stored > FORMAT_VERSION:
            raise NrlibError(f"{path} has format version {stored}, which needs a newer nrlib")
        case {"format_version": 1, "notebook": str(), "parameters": dict(), "metrics": dict()}:
            files = [product.name for product in products(path.parent)]
            return {"settings": {}, "claims": [], "files": files, "code_version": UNKNOWN, "made_by": None, **result}
        case {"format_version": 2, "notebook": str(), "parameters": dict(), "metrics": dict(), "made_by": dict()}:
            return result
    raise NrlibError(f"{path} is not a result of nrlib")


def effective_settings(result: dict[str, Any]) -> dict[str, Any]:
    """Every setting's value in a run, whether it was given or came from the profile."""
    return {**result["parameters"], **result["settings"]}

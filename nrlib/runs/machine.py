"""What a run is run on: the cores, the GPUs and the versions of the main libraries."""

import os
import platform
import re
import shutil
import subprocess
import sys
from importlib.metadata import version
from typing import Any


def cores() -> int:
    """The cores that this process may use, which on a cluster are fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def visible_gpus() -> list[str]:
    """The NVIDIA GPUs that this process may use, found without importing torch."""
    if "CUDA_VISIBLE_DEVICES" in os.environ:
        return [gpu for gpu in os.environ["CUDA_VISIBLE_DEVICES"].split(",") if gpu.strip() not in ("", "-1")]
    if not shutil.which("nvidia-smi"):
        return []
    found = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, check=False)
    return re.findall(r"^GPU (\d+):", found.stdout, re.MULTILINE)


def hardware() -> dict[str, Any]:
    found: dict[str, Any] = {"system": platform.system(), "machine": platform.machine(), "cores": cores()}
    if torch := sys.modules.get("torch"):  # only in a notebook that uses it
        found["cpu"] = torch.cpu.get_capabilities().get("cpu_name")
        found["threads"] = torch.get_num_threads()
        found["gpu"] = torch.cuda.get_device_name() if torch.cuda.is_initialized() else None
    return found


def versions() -> dict[str, str]:
    packages = ("nrlib", "torch", "transformers", "papermill")
    return {"python": platform.python_version(), **{name: version(name) for name in packages}}

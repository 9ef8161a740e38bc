"""Set nrlib up in .venv/ and use it. Needs only Python 3.11 or newer.

python3 run.py demo        run notebook 00 and say where the result is
python3 run.py lab         open the notebooks in JupyterLab
python3 run.py test        lint, type-check and test
python3 run.py setup       only set up
python3 run.py refresh 02  run a notebook, keep its outputs in notebooks/, and rewrite the scorecard

Further arguments go to `nrlib run`, JupyterLab or pytest.
"""

from __future__ import annotations  # so that an older Python gets as far as the message about its version

import hashlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)
TORCH = "torch==2.13.0"  # the version behind the committed results
TORCH_CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def call(*command: str | Path, cwd: Path | None = None) -> None:
    """Run a command, and exit with its status if it fails."""
    child = subprocess.Popen([str(part) for part in command], cwd=cwd)
    # Ctrl-C reaches the child too: wait while it tidies up. `kill` does not, so pass that on.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    if status := child.wait():
        sys.exit(status)


def setup() -> None:
    """Install everything, unless this checkout and this pyproject.toml already have been."""
    stamp = VENV / "nrlib-installed"
    wanted = hashlib.sha256(f"{ROOT} {TORCH}".encode() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"nrlib needs Python 3.11 or newer, and this is {sys.version.split()[0]}")
    print("Setting up .venv/ (a few minutes, once)", file=sys.stderr)
    call(sys.executable, "-m", "venv", VENV)
    install = [str(PYTHON), "-m", "pip", "install", "--quiet"]
    if sys.platform == "linux" and not shutil.which("nvidia-smi"):
        # PyPI's build would bring gigabytes of CUDA. A site's own index may have the CPU build; PyTorch's has.
        cpu_build = [*install, "--no-deps", f"{TORCH}+cpu"]
        if subprocess.run(cpu_build, capture_output=True, check=False).returncode:
            call(*cpu_build, "--index-url", TORCH_CPU_INDEX)
    call(*install, TORCH, "--editable", ".[dev,site]", cwd=ROOT)
    stamp.write_text(wanted)


def demo(*extra: str) -> None:
    call(PYTHON, "-m", "nrlib", "run", "00_start_here", *extra)
    print("To read it: python3 run.py lab")


def lab(*extra: str) -> None:
    for name in ("NRLIB_MIRROR", "NRLIB_CACHE"):  # a kernel starts in its notebook's folder, not here
        if (value := os.environ.get(name)) and "://" not in value:
            os.environ[name] = str(Path(value).expanduser().resolve())
    os.environ["PATH"] = f"{PYTHON.parent}{os.pathsep}{os.environ.get('PATH', '')}"
    start = "--LabApp.default_url=/lab/tree/notebooks/00_start_here.ipynb"
    call(PYTHON, "-m", "jupyterlab", start, *extra, cwd=ROOT)


def test(*extra: str) -> None:
    for tool in (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["pytest", "-n", "2", *extra]):
        call(PYTHON, "-m", *tool, cwd=ROOT)


def refresh(*notebooks: str) -> None:
    call(PYTHON, ROOT / "scripts" / "refresh.py", *notebooks)


def main() -> None:
    commands = {"demo": demo, "lab": lab, "test": test, "refresh": refresh, "setup": lambda *_: None}
    name, *extra = sys.argv[1:] or ["--help"]
    if name in ("-h", "--help"):
        print(__doc__)
    elif name in commands:
        setup()
        commands[name](*extra)
    else:
        sys.exit(f"run.py: unknown command {name!r}: choose from {', '.join(commands)}")


if __name__ == "__main__":
    main()

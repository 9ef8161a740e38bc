"""Reading a sweep file into jobs, one for each cell of its grid."""

import math
import re
import tomllib
from collections import Counter
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from nrlib.errors import NrlibError, unknown
from nrlib.runs.folders import RESULT
from nrlib.runs.job import TIME_LIMIT, IfStale, Job
from nrlib.runs.notebooks import Notebook
from nrlib.runs.results import effective_settings, read_result
from nrlib.storage.files import read_text
from nrlib.storage.fingerprints import digest

MAX_CELLS = 100_000
MAX_SWEEP_MB = 10
_KEYS = {"notebook": (str, "text in quotes"), **dict.fromkeys(["parameters", "grid", "slurm"], (dict, "a table"))}


class Sweep(NamedTuple):
    jobs: list[Job]
    slurm: dict[str, Any]  # resources for each cell, in submitit's names


def read_sweep(
    path: Path, out: Path | None = None, time_limit: float = TIME_LIMIT, if_stale: IfStale = "refuse"
) -> Sweep:
    """Every cell, with every value checked, so that a mistake is found before anything runs."""
    text = read_text(path, MAX_SWEEP_MB)
    try:
        sweep = tomllib.loads(text)
        _check_keys(sweep)
        notebook = Notebook.find(sweep["notebook"], beside=path.parent, summary=False)
        fixed = notebook.check(sweep.get("parameters", {}))
        cells = _cells(notebook, sweep.get("grid", {}), fixed)
    except (tomllib.TOMLDecodeError, NrlibError) as error:
        raise NrlibError(f"{path}: {error}") from None
    root = out or Path("runs") / path.stem
    jobs = [
        Job(notebook, fixed | cell, root / name, root, time_limit, if_stale)
        for name, cell in zip(_folder_names(cells), cells, strict=True)
    ]
    return Sweep(_in_earlier_folders(jobs, root), sweep.get("slurm", {}))


def _in_earlier_folders(jobs: list[Job], root: Path) -> list[Job]:
    """A folder's name lists the grid's axes. When those change, a cell that has already run keeps its folder."""
    others = sorted(set(root.glob("*/")) - {job.folder for job in jobs})
    if not others:
        return jobs
    names = sorted(jobs[0].parameters)
    finished: dict[str, list[Path]] = {}
    for folder in others:
        if (folder / RESULT).exists():
            settings = {**jobs[0].notebook.defaults, **effective_settings(read_result(folder / RESULT))}
            finished.setdefault(digest([settings.get(name) for name in names], 64), []).append(folder)
    started = {work.name: folder for folder in others for work in folder.glob("*/") if not (folder / RESULT).exists()}

    def placed(job: Job) -> Job:
        if job.folder.exists():
            return job
        for folder in finished.get(digest([job.parameters[name] for name in names], 64), []):
            if not job.other_parameter(read_result(folder / RESULT)):
                return replace(job, folder=folder)
        return replace(job, folder=started.get(job.work.name, job.folder))

    return list(map(placed, jobs))


def _check_keys(sweep: dict[str, Any]) -> None:
    for key, value in sweep.items():
        if key not in _KEYS:
            raise unknown("key", key, _KEYS)
        if not isinstance(value, _KEYS[key][0]):
            raise NrlibError(f"{key} must be {_KEYS[key][1]}")
    if "notebook" not in sweep:
        raise NrlibError('it names no notebook: add a first line such as notebook = "02"')


def _cells(notebook: Notebook, grid: dict[str, Any], fixed: dict[str, Any]) -> list[dict[str, Any]]:
    axes = {}
    for name, values in grid.items():
        if not isinstance(values, list) or not values:
            raise NrlibError(f"{name} in [grid] must be a list of values, such as {name} = [1, 2]")
        if name in fixed:
            raise NrlibError(f"{name} is in both [parameters] and [grid]")
        axes[name] = [notebook.check({name: value})[name] for value in values]
        if len(set(map(repr, axes[name]))) < len(values):
            raise NrlibError(f"{name} in [grid] lists a value twice")
    if (count := math.prod(map(len, axes.values()))) > MAX_CELLS:
        raise NrlibError(f"the grid has {count:,} cells, over the limit of {MAX_CELLS:,}")
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def _folder_names(cells: list[dict[str, Any]]) -> list[str]:
    """Some file systems ignore case, so names that differ only in that get a digest."""
    names = [_folder_name(cell) for cell in cells]
    alike = Counter(name.lower() for name in names)
    return [
        f"{name}~{digest(cell)}" if alike[name.lower()] > 1 else name for name, cell in zip(names, cells, strict=True)
    ]


def _folder_name(cell: dict[str, Any]) -> str:
    """Readable where it can be. A name that had to be changed gets a digest, to keep it apart from others."""
    name = ",".join(f"{key}={cell[key]}" for key in sorted(cell)) or "run"
    safe = re.sub(r"[^A-Za-z0-9_=,.+-]+", "_", name)[:120].rstrip(".")
    return name if safe == name else f"{safe}~{digest(cell)}"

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
from nrlib.runs.defaults import TIME_LIMIT
from nrlib.runs.folders import RESULT
from nrlib.runs.job import IfStale, Job
from nrlib.runs.notebooks import Notebook
from nrlib.runs.results import effective_settings, read_result
from nrlib.storage.files import read_text
from nrlib.storage.fingerprints import digest

MAX_CELLS = 100_000
MAX_SWEEP_MB = 10
_KEYS: dict[str, tuple[Any, str]] = {
    "notebook": (str, "text in quotes"),
    "parameters": (dict, "a table"),
    "grid": (dict | list, "a table"),
    "slurm": (dict, "a table"),
}


class Cell(NamedTuple):
    point: dict[str, Any]  # its value on each axis, which names its folder
    parameters: dict[str, Any]  # all that it is given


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
        grid = sweep.get("grid", {})
        cells = _cells(notebook, grid, fixed) if isinstance(grid, dict) else _joined(notebook, grid, fixed)
    except (tomllib.TOMLDecodeError, NrlibError) as error:
        raise NrlibError(f"{path}: {error}") from None
    root = out or Path("runs") / path.stem
    jobs = [
        Job(notebook, cell.parameters, root / name, root, time_limit, if_stale)
        for name, cell in zip(_folder_names(cells), cells, strict=True)
    ]
    return Sweep(_in_earlier_folders(jobs, root), sweep.get("slurm", {}))


def _in_earlier_folders(jobs: list[Job], root: Path) -> list[Job]:
    """A folder's name lists the grid's axes. When those change, a cell that has already run keeps its folder."""
    others = sorted(set(root.glob("*/")) - {job.folder for job in jobs})
    if not others:
        return jobs
    stored = {folder: read_result(folder / RESULT) for folder in others if (folder / RESULT).exists()}
    finished: dict[str, list[Path]] = {}
    for names in {frozenset(job.parameters) for job in jobs}:
        for folder, result in stored.items():
            settings = {**jobs[0].notebook.defaults, **effective_settings(result)}
            finished.setdefault(digest({name: settings.get(name) for name in names}, 64), []).append(folder)
    started = {work.name: folder for folder in others for work in folder.glob("*/") if folder not in stored}

    def placed(job: Job) -> Job:
        if job.folder.exists():
            return job
        for folder in finished.get(digest(job.parameters, 64), []):
            if not job.other_parameter(stored[folder]):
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


def _joined(notebook: Notebook, grids: list[Any], fixed: dict[str, Any]) -> list[Cell]:
    """The cells of several [[grid]] tables. In these, a single value is a parameter of that grid alone."""
    if not grids or not all(isinstance(grid, dict) for grid in grids):
        raise NrlibError("grid must be a table, [grid], or several, each headed [[grid]]")
    cells: dict[str, Cell] = {}
    for number, grid in enumerate(grids, 1):
        axes = {name: values for name, values in grid.items() if isinstance(values, list)}
        own = notebook.check({name: value for name, value in grid.items() if name not in axes})
        shared = {name: value for name, value in fixed.items() if name not in grid}
        for cell in _cells(notebook, axes, shared | own):
            key = digest(notebook.defaults | cell.parameters, 64)
            if key in cells:
                raise NrlibError(f"[[grid]] number {number} repeats the cell {_folder_name(cell.point)}")
            cells[key] = cell
        _check_size(len(cells))
    return list(cells.values())


def _cells(notebook: Notebook, grid: dict[str, Any], fixed: dict[str, Any]) -> list[Cell]:
    axes = {}
    for name, values in grid.items():
        if not isinstance(values, list) or not values:
            raise NrlibError(f"{name} in [grid] must be a list of values, such as {name} = [1, 2]")
        if name in fixed:
            raise NrlibError(f"{name} is in both [parameters] and [grid]")
        axes[name] = [notebook.check({name: value})[name] for value in values]
        if len(set(map(repr, axes[name]))) < len(values):
            raise NrlibError(f"{name} in [grid] lists a value twice")
    _check_size(math.prod(map(len, axes.values())))
    points = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    return [Cell(point, fixed | point) for point in points]


def _check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise NrlibError(f"the grid has {cells:,} cells, over the limit of {MAX_CELLS:,}")


def _folder_names(cells: list[Cell]) -> list[str]:
    """Names that two grids share get a digest. So do those that differ only in case, which some file systems ignore."""
    names = [_folder_name(cell.point) for cell in cells]
    alike = Counter(name.lower() for name in names)
    equal = Counter(names)
    return [
        f"{name}~{digest(cell.parameters if equal[name] > 1 else cell.point)}" if alike[name.lower()] > 1 else name
        for name, cell in zip(names, cells, strict=True)
    ]


def _folder_name(point: dict[str, Any]) -> str:
    """Readable where it can be. A name that had to be changed gets a digest, to keep it apart from others."""
    name = ",".join(f"{key}={point[key]}" for key in sorted(point)) or "run"
    safe = re.sub(r"[^A-Za-z0-9_=,.+-]+", "_", name)[:120].rstrip(".")
    return name if safe == name else f"{safe}~{digest(point)}"

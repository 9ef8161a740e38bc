"""Finished runs as pandas tables."""

import json
import warnings
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from nrlib.errors import NrlibError, unknown
from nrlib.runs.folders import RESULT, SUPERSEDED
from nrlib.runs.results import effective_settings, read_result
from nrlib.storage.files import DATA, user_path
from nrlib.storage.fingerprints import digest


class _Stored(NamedTuple):
    folder: Path
    result: dict[str, Any]

    def row(self) -> dict[str, Any]:
        result = self.result
        about = {"seconds": result.get("seconds"), "code_version": result["code_version"], "folder": str(self.folder)}
        return {"notebook": result["notebook"], **effective_settings(result), **result["metrics"], **about}


def load_results(folder: Path | str, *, version: str | None = None, repeats: bool = False) -> pd.DataFrame:
    """The finished runs under a folder.

    Args:
        folder: A path, or the name of a committed sweep in `data/results/`.
        version: A code version to keep, or `all`. Without it, runs of one notebook that differ in their code,
            or in the content of a file that they name, are an error.
        repeats: Keep every run of a cell that was run more than once with the same code. Otherwise the first counts.

    Returns:
        One row a run: `notebook`, its settings, its metrics, `seconds`, `code_version` and `folder`.
    """
    return pd.DataFrame(run.row() for run in _runs(folder, version, repeats))


def load_table(folder: Path | str, name: str, *, version: str | None = None, repeats: bool = False) -> pd.DataFrame:
    """The tables that the runs under `folder` saved as `name`, one after another.

    Each row also has its run's columns from `load_results`, which explains the other arguments.
    """
    tables = []
    for run in _runs(folder, version, repeats):
        path = run.folder / f"{name}.jsonl"
        if path.name in run.result["files"] and path.exists():
            with path.open(encoding="utf-8") as lines:  # pandas' own reader would take the answer "007" for 7
                table = pd.DataFrame(map(json.loads, lines))
            columns = {column: [value] * len(table) for column, value in run.row().items() if column not in table}
            tables.append(table.assign(**columns))
    if not tables:
        raise NrlibError(f"no run under {folder} has a table {name!r}")
    return pd.concat(tables, ignore_index=True)


def _runs(folder: Path | str, version: str | None, repeats: bool) -> list[_Stored]:
    root = user_path(folder)
    if not root.is_dir():
        root = DATA / "results" / Path(folder)
    paths = [path for path in sorted(root.rglob(RESULT)) if SUPERSEDED not in path.relative_to(root).parts]
    if not paths:
        raise NrlibError(f"there is no finished run under {folder}")
    runs = [_Stored(path.parent, read_result(path)) for path in paths]
    if version not in (None, "all"):
        versions = {run.result["code_version"] for run in runs}
        if version not in versions:
            raise unknown("code version", version, sorted(versions))
        runs = [run for run in runs if run.result["code_version"] == version]
    if version != "all":
        _refuse_a_mix(runs, folder)
    return runs if repeats else _each_cell_once(runs)


def _refuse_a_mix(runs: list[_Stored], folder: Path | str) -> None:
    versions: dict[str, Counter[str]] = defaultdict(Counter)
    contents: dict[tuple[str, str], str] = {}
    for _, result in runs:
        versions[result["notebook"]][result["code_version"]] += 1
    for notebook, counts in versions.items():
        if len(counts) > 1:
            listed = ", ".join(f"{count} of {version!r}" for version, count in counts.items())
            raise NrlibError(
                f"the runs of {notebook} under {folder} have different code versions ({listed}): "
                "sweep again with --rerun-stale, or give load_results one as version=, or version='all'"
            )
    for _, result in runs:
        for text, content in (result["made_by"] or {"inputs": {}})["inputs"].items():
            if contents.setdefault((result["notebook"], text), content) != content:
                raise NrlibError(f"{text} changed between the runs under {folder}: pass version='all' to mix them")


def _each_cell_once(runs: list[_Stored]) -> list[_Stored]:
    first: dict[str, _Stored] = {}
    for run in runs:
        result = run.result
        cell = digest([result["notebook"], effective_settings(result), result["code_version"], result["made_by"]], 64)
        if first.setdefault(cell, run) is not run:
            message = f"{run.folder} repeats {first[cell].folder}, and is left out: pass repeats=True to keep it"
            warnings.warn(message, stacklevel=4)
    return list(first.values())

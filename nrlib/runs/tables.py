"""Finished runs as pandas tables."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from nrlib.errors import NrlibError
from nrlib.runs.results import RESULT, read_result
from nrlib.storage.files import DATA


def load_results(folder: Path | str) -> pd.DataFrame:
    """One row for each finished run under `folder`: its parameters, settings, metrics, seconds and folder.

    `folder` is a path, or the name of a bundled sweep in `data/results/`.
    """
    return pd.DataFrame(row for _, row in _runs(folder))


def load_table(folder: Path | str, name: str) -> pd.DataFrame:
    """The tables that the runs under `folder` saved as `name`, one after another, with each run's columns."""
    tables = []
    for run, row in _runs(folder):
        if (path := run / f"{name}.jsonl").exists():
            with path.open(encoding="utf-8") as lines:  # pandas' own reader would take the answer "007" for 7
                table = pd.DataFrame(map(json.loads, lines))
            tables.append(table.assign(**{k: [v] * len(table) for k, v in row.items() if k not in table}))
    if not tables:
        raise NrlibError(f"no run under {folder} has a table {name!r}")
    return pd.concat(tables, ignore_index=True)


def _runs(folder: Path | str) -> list[tuple[Path, dict[str, Any]]]:
    root = Path(folder).expanduser()
    paths = sorted((root if root.is_dir() else DATA / "results" / root).rglob(RESULT))
    if not paths:
        raise NrlibError(f"there is no finished run under {folder}")
    return [(path.parent, _row(path)) for path in paths]


def _row(path: Path) -> dict[str, Any]:
    result = read_result(path)
    values = {"notebook": result["notebook"], **result["parameters"], **result.get("settings", {}), **result["metrics"]}
    return {**values, "seconds": result.get("seconds"), "folder": str(path.parent)}

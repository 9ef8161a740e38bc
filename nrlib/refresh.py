"""For `run.py refresh`: run notebooks at their defaults, keep the outputs in their sources, and score them."""

import sys
import tempfile
from pathlib import Path

import nbformat

from nrlib.cli import main
from nrlib.runs.notebooks import Notebook
from nrlib.runs.results import EXECUTED
from nrlib.scorecard import FIGURE, PAGE, headline_figure, scorecard
from nrlib.storage.files import replacing

_WIDGET = "application/vnd.jupyter.widget-view+json"


def keep_outputs(executed: Path, source: Path) -> None:
    """Copy only the outputs: papermill's timings and paths stay behind, and so do widgets, which need a kernel."""
    notebook, ran = nbformat.read(source, 4), nbformat.read(executed, 4)
    by_id = {cell.id: cell for cell in ran.cells}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.execution_count = by_id[cell.id].execution_count
            cell.outputs = [output for output in by_id[cell.id].outputs if _WIDGET not in output.get("data", {})]
    with replacing(source) as partial:
        nbformat.write(notebook, partial)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            if status := main(["run", name, "--out", folder]):
                sys.exit(status)
            keep_outputs(Path(folder) / EXECUTED, Notebook.find(name).path)
    PAGE.write_text(scorecard(), encoding="utf-8")
    FIGURE.write_bytes(headline_figure())

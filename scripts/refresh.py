"""Run notebooks at their defaults, keep their outputs and their claims, and rewrite the scorecard.

python scripts/refresh.py 02 12
"""

import base64
import io
import sys
import tempfile
from pathlib import Path

import nbformat
from PIL import Image
from scorecard import CLAIMS, write_docs

from nrlib.cli import main
from nrlib.runs.folders import EXECUTED, RESULT
from nrlib.runs.notebooks import Notebook
from nrlib.runs.results import read_result
from nrlib.storage.files import replacing, write_json

_WIDGET = "application/vnd.jupyter.widget-view+json"


def keep_outputs(executed: Path, source: Path) -> None:
    """Copy only the outputs: papermill's timings and paths stay behind, and so do widgets, which need a kernel."""
    notebook = nbformat.read(source, 4)
    ran = {cell.id: cell for cell in nbformat.read(executed, 4).cells}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.execution_count = ran[cell.id].execution_count
            cell.outputs = [output for output in ran[cell.id].outputs if _WIDGET not in output.get("data", {})]
            for output in cell.outputs:
                if "image/png" in output.get("data", {}):
                    output.data["image/png"] = with_palette(output.data["image/png"])
    with replacing(source) as partial:
        nbformat.write(notebook, partial)


def with_palette(png: str) -> str:
    """A PNG in base64, with 256 colours. A figure looks the same, and takes less than half the bytes."""
    image = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB")
    file = io.BytesIO()
    image.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(file, "png", optimize=True)
    return base64.b64encode(file.getvalue()).decode()


def refresh(name: str) -> None:
    notebook = Notebook.find(name)
    with tempfile.TemporaryDirectory() as folder:
        if status := main(["run", name, "--out", folder]):
            sys.exit(status)
        keep_outputs(Path(folder) / EXECUTED, notebook.path)
        result = read_result(Path(folder) / RESULT)
    if result["claims"]:
        write_json(CLAIMS / notebook.name / RESULT, result)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        refresh(argument)
    write_docs()

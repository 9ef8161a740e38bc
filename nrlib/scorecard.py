"""What the docs take from the notebooks' outputs: the scorecard of claims, and the README's figure."""

import base64
import csv
import io

import nbformat

from nrlib.storage.files import NOTEBOOKS

PAGE = NOTEBOOKS.parent / "docs" / "scorecard.md"
FIGURE = PAGE.with_name("hops.png")
_STUDIES = {"0": "Kudo: numerical reasoning", "1": "Yoshida and Matsuzaki: parsing math text"}
_OPENING = """\
# Scorecard

Each row is a claim, the paper's own figure, and ours with its 95% interval. A bare figure is a gap in points.
The notebook has the budget and the method, and [this rule](arithmetic.md#intervals-and-verdicts) gives the verdict.
A claim that fails at our budget is not thereby refuted.

This page is generated. `python3 run.py refresh 02 12` runs those notebooks on `data/results/`, and rewrites it.
"""


def scorecard() -> str:
    parts = [_OPENING]
    for digit, study in _STUDIES.items():
        parts += [f"## {study}\n", "| Notebook | Claim | The paper's | Ours | Verdict |\n|---|---|---|---|---|"]
        for path in sorted(NOTEBOOKS.glob(f"{digit}*.ipynb")):
            outputs = (output for cell in nbformat.read(path, 4).cells for output in cell.get("outputs", []))
            texts = [output.get("data", {}).get("text/plain", "") for output in outputs]
            for table in (text for text in texts if text.startswith("claim|")):
                for claim, theirs, ours, _, verdict in list(csv.reader(io.StringIO(table), delimiter="|"))[1:]:
                    parts.append(
                        f"| [{path.stem[:2]}](../notebooks/{path.name}) | {claim} | {theirs} | {ours} | {verdict} |"
                    )
        parts.append("")
    return "\n".join(parts)


def headline_figure() -> bytes:
    cells = nbformat.read(NOTEBOOKS / "06_step_by_step.ipynb", 4).cells
    (cell,) = (cell for cell in cells if "headline" in cell.metadata.get("tags", []))
    return base64.b64decode(cell.outputs[0].data["image/png"])

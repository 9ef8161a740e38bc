"""What the docs take from the notebooks: the scorecard of their claims, and the README's figure."""

import base64

import nbformat

from nrlib import Estimate
from nrlib.claims import Claim
from nrlib.runs.folders import RESULT
from nrlib.runs.results import read_result
from nrlib.storage.files import DATA, NOTEBOOKS

CLAIMS = DATA / "results" / "notebooks"  # the runs whose outputs the notebooks show
PAGE = NOTEBOOKS.parent / "docs" / "scorecard.md"
FIGURE = PAGE.with_name("hops.png")
_STUDIES = {"0": "Kudo: numerical reasoning", "1": "Yoshida and Matsuzaki: parsing math text"}
_OPENING = """\
# Scorecard

Each row is a claim, the paper's own figure, and ours with its 95% interval.
The notebook has the budget and the method, and [this rule](arithmetic.md#intervals-and-verdicts) gives the verdict.
A claim that fails at our budget is not thereby refuted.

This page is generated from the claims in `data/results/notebooks/`. `python3 run.py refresh 02 12` runs those
notebooks, and rewrites it.
"""


def scorecard() -> str:
    lines = [_OPENING]
    for digit, study in _STUDIES.items():
        lines += [f"## {study}\n", "| Notebook | Claim | The paper's | Ours | Verdict |", "|---|---|---|---|---|"]
        for path in sorted(CLAIMS.glob(f"{digit}*/{RESULT}")):
            result = read_result(path)
            link = f"[{result['notebook'][:2]}](../notebooks/{result['notebook']}.ipynb)"
            for stored in result["claims"]:
                text, theirs, ours, _, verdict = Claim(**stored | {"ours": Estimate(*stored["ours"])}).row()
                lines.append(f"| {link} | {text} | {theirs} | {ours} | {verdict} |")
        lines.append("")
    return "\n".join(lines)


def headline_figure() -> bytes:
    cells = nbformat.read(NOTEBOOKS / "06_step_by_step.ipynb", 4).cells
    (cell,) = (cell for cell in cells if "headline" in cell.metadata.get("tags", []))
    return base64.b64decode(cell.outputs[0].data["image/png"])


def write_docs() -> None:
    PAGE.write_text(scorecard(), encoding="utf-8")
    FIGURE.write_bytes(headline_figure())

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
_COLUMNS = ("Ours", "Verdict", "Model and data", "Notebook")
_OPENING = """\
# Scorecard

Each row is a claim that a paper makes, with its figure and ours. In brackets is our 95% interval, and
[one rule](arithmetic.md#intervals-and-verdicts) gives the verdict. A claim that fails at our budget is not thereby
refuted. [The questions that we added](#our-own-questions) come last, and the
[glossary](glossary.md) explains the terms.

This page is generated from the claims in `data/results/notebooks/`. `python3 run.py refresh 02 12` runs those
notebooks, and rewrites it.
"""


def scorecard() -> str:
    papers, ours = [], []
    for digit, study in _STUDIES.items():
        rows = _claims(digit)
        papers += [f"## {study}\n", _row("Claim", "The paper's", *_COLUMNS), _row(*["---"] * 6)]
        papers += [_row(claim.text, claim.theirs, *_result(claim, link)) for link, claim in rows if claim.theirs]
        papers.append("")
        ours += [_row(claim.text, *_result(claim, link)) for link, claim in rows if not claim.theirs]
    heading = ["## Our own questions\n", _row("Claim", *_COLUMNS), _row(*["---"] * 5)]
    return "\n".join([_OPENING, *papers, *heading, *ours, ""])


def _claims(digit: str) -> list[tuple[str, Claim]]:
    """The claims of the notebooks whose number starts with `digit`, each with a link to its notebook."""
    claims = []
    for path in sorted(CLAIMS.glob(f"{digit}*/{RESULT}")):
        result = read_result(path)
        link = f"[{result['notebook'][:2]}](../notebooks/{result['notebook']}.ipynb)"
        claims += [(link, Claim(**stored | {"ours": Estimate(*stored["ours"])})) for stored in result["claims"]]
    return claims


def _result(claim: Claim, link: str) -> list[str]:
    """A claim's texts for `_COLUMNS`."""
    basis = "; ".join(filter(None, [claim.conditions, claim.budget]))
    return [f"{claim.ours} {claim.unit}", f"**{claim.verdict}**", basis, link]


def _row(*texts: str) -> str:
    return f"| {' | '.join(texts)} |"


def headline_figure() -> bytes:
    cells = nbformat.read(NOTEBOOKS / "06_step_by_step.ipynb", 4).cells
    (cell,) = (cell for cell in cells if "headline" in cell.metadata.get("tags", []))
    return base64.b64decode(cell.outputs[0].data["image/png"])


def write_docs() -> None:
    PAGE.write_text(scorecard(), encoding="utf-8")
    FIGURE.write_bytes(headline_figure())

"""What the docs take from the notebooks: the scorecard of their claims, and two figures."""

import base64
from string import ascii_uppercase

import nbformat

from nrlib import Estimate
from nrlib.claims import Claim
from nrlib.runs.folders import RESULT
from nrlib.runs.results import read_result
from nrlib.storage.files import DATA, NOTEBOOKS

CLAIMS = DATA / "results" / "notebooks"  # the runs whose outputs the notebooks show
PAGE = NOTEBOOKS.parent / "docs" / "scorecard.md"
FIGURES = {"02_pretraining": PAGE.with_name("table3.png"), "06_step_by_step": PAGE.with_name("hops.png")}
_STUDIES = {"0": "Kudo: numerical reasoning", "1": "Yoshida and Matsuzaki: parsing math text"}
_OPENING = """\
# Scorecard

Each row is a claim that a paper makes, with its figure and ours. In brackets is our 95% interval. The
[glossary](glossary.md) explains the terms, and [the questions that we added](#our-own-questions) come last.

The [verdict](arithmetic.md#intervals-and-verdicts) compares the interval with a margin: 3 points, or in notebook 12
[half the paper's gain](parsing.md#verdicts). It is undecided whatever the interval if neither arm learned the task, or
if both are near 100%. A claim that fails at our budget is not thereby refuted.

The letters stand for the models and data listed under each table, where `small` is
[our small BART](arithmetic.md#the-small-model). This page is generated from `data/results/notebooks/`. To update it,
name the notebooks to run again, as in `python3 run.py refresh 02 12`.
"""

Claims = list[tuple[str, Claim]]  # each with the name of its notebook


def scorecard() -> str:
    claims = _claims()
    sections = [_OPENING]
    for digit, study in _STUDIES.items():
        sections.append(_section(study, [(name, claim) for name, claim in claims if claim.theirs and name[0] == digit]))
    sections.append(_section("Our own questions", [(name, claim) for name, claim in claims if not claim.theirs]))
    return "\n".join(sections)


def _claims() -> Claims:
    results = [read_result(path) for path in sorted(CLAIMS.glob(f"*/{RESULT}"))]
    return [
        (result["notebook"], Claim(**stored | {"ours": Estimate(*stored["ours"])}))
        for result in results
        for stored in result["claims"]
    ]


def _section(title: str, claims: Claims) -> str:
    """A table of claims, and under it the list of what they rest on."""
    bases = dict.fromkeys(_basis(claim) for _, claim in claims)
    letters = dict(zip(bases, ascii_uppercase, strict=False))
    rows = []
    for notebook, claim in claims:
        row = {"Claim": claim.text, "The paper's": claim.theirs} if claim.theirs else {"Claim": claim.text}
        row["Ours"] = f"{claim.ours} {claim.unit}"
        row["Verdict"] = f"**{claim.verdict}**"
        row["Model and data"] = letters[_basis(claim)]
        row["Notebook"] = f"[{notebook[:2]}](../notebooks/{notebook}.ipynb)"
        rows.append(row)
    table = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    lines = [f"| {' | '.join(texts)} |" for texts in table]
    key = [f"- **{letter}**: {basis}" for basis, letter in letters.items()]
    return "\n".join([f"## {title}", "", *lines, "", *key, ""])


def _basis(claim: Claim) -> str:
    return "; ".join(filter(None, [claim.conditions, claim.budget]))


def headline_figure(notebook: str) -> bytes:
    """The PNG that a notebook shows under its cell with the tag `headline`."""
    cells = nbformat.read(NOTEBOOKS / f"{notebook}.ipynb", 4).cells
    (cell,) = (cell for cell in cells if "headline" in cell.metadata.get("tags", []))
    return base64.b64decode(cell.outputs[0].data["image/png"])


def write_docs() -> None:
    PAGE.write_text(scorecard(), encoding="utf-8")
    for notebook, path in FIGURES.items():
        path.write_bytes(headline_figure(notebook))

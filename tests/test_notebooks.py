"""The numbered notebooks: that they run, with their exercises, and what they show to a reader."""

import json
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import nbformat
import pytest

from nrlib import Estimate
from nrlib.runs import load_results, load_table
from nrlib.runs.notebooks import Notebook
from nrlib.runs.results import read_result

ROOT = Path(__file__).parent.parent
NOTEBOOKS = sorted(path.stem for path in (ROOT / "notebooks").glob("*.ipynb"))
CLAIMS_FROM_SWEEPS = ["02", "03", "04", "05", "07", "14"]  # their claims are the same in every profile


def outputs(path):
    return [output for cell in nbformat.read(path, 4).cells for output in cell.get("outputs", [])]


def has_figure(path):
    return any("image/png" in output.get("data", {}) for output in outputs(path))


def claims_of(folder):
    claims = read_result(Path(folder) / "result.json")["claims"]
    return [(claim["text"], str(Estimate(*claim["ours"])), claim["verdict"], claim["budget"]) for claim in claims]


def solutions(notebook):
    """The code in the solutions of a notebook's exercises."""
    blocks = re.findall(r"```python\n(.*?)```", notebook.cells[-1].source, re.DOTALL)
    return [textwrap.dedent(block) for block in blocks]


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_every_notebook_runs_at_smoke_and_so_do_its_solutions(nrlib, name):
    notebook = nbformat.read(Notebook.find(name).path, 4)
    notebook.cells += map(nbformat.v4.new_code_cell, solutions(notebook))
    nbformat.write(notebook, "solved.ipynb")
    status, _, error = nrlib("run", "solved.ipynb", "-p", "profile", "smoke", "-p", "seed", 1, "--out", "out")
    assert status == 0, error
    assert has_figure("out/executed.ipynb") and load_results("out").seed.item() == 1
    assert "mean nothing" in str(outputs("out/executed.ipynb"))
    if name[:2] in CLAIMS_FROM_SWEEPS:  # so the scorecard cannot fall behind the committed runs
        assert claims_of("out") == claims_of(ROOT / "data/results/notebooks" / name)


def test_the_parsing_claims_are_of_the_committed_runs():
    """At smoke, notebooks 12 and 13 score other sentences, since the exams are a download."""
    runs = load_results("parsing/adapted"), load_results("parsing/baseline")
    adapted, baseline = (table.set_index("seed").math_unforced_accuracy for table in runs)
    table_3, errors = (
        read_result(next(ROOT.glob(f"data/results/notebooks/{number}_*/result.json")))["claims"] for number in (12, 13)
    )
    assert table_3[0]["ours"][0] == pytest.approx((adapted - baseline).mean())
    assert table_3[0]["budget"] == errors[0]["budget"] == f"{len(baseline)} seeds, 3,710 test sentences"


def test_table_3_has_all_its_entries_and_its_claims_three_seeds():
    assert load_results("small_table3").groupby(["setting", "format", "length"]).ngroups == 48
    budgets = [budget for *_, budget in claims_of(ROOT / "data/results/notebooks/02_pretraining")]
    assert budgets and all(budget.endswith("3 seeds") for budget in budgets)


def test_notebook_02_takes_your_own_problems_and_tabulates_your_own_sweep(nrlib):
    Path("own").mkdir()
    for split in ("train", "validation", "test"):
        Path(f"own/{split}.jsonl").write_text('{"input": "2 × 3", "answer": 6}', encoding="utf-8")
    Path("mine.toml").write_text(
        'notebook = "02"\nparameters = {profile = "smoke", format = 2}\ngrid.setting = ["LM", "Scratch"]'
    )
    assert nrlib("sweep", "mine.toml")[0] == 0
    own = ("-p", "problems", "own", "-p", "results", "runs/mine")
    status, _, error = nrlib("run", "02", "-p", "profile", "smoke", *own, "--out", "out")
    assert status == 0, error
    claims = read_result(Path("out/result.json"))["claims"]
    assert [claim["verdict"] for claim in claims] == ["fails", "undecided"]  # LM solves nothing, and beats nothing
    assert {claim["conditions"] for claim in claims} == {"tiny, operators +-, LM = lookup"}
    assert load_table("out", "predictions").input.tolist() == ["2 × 3"]


@pytest.mark.parametrize("name", ["04", "05"])
def test_chains_start_only_from_a_run_of_the_same_model_and_setting(nrlib, name):
    start = ("-p", "start", "small_table3/format=3,length=2,setting=LM+Arith")
    status, _, error = nrlib("run", name, "-p", "profile", "smoke", *start)
    assert status == 1 and "start must be empty, or name one run of tiny from LM+Arith" in error


def test_notebook_05_trains_on_from_its_start(nrlib):
    start = ("-p", "start", "small_table3/format=3,length=2,setting=LM+Arith", "-p", "model", "small")
    gently = ("-p", "learning_rate", 1e-7, "-p", "test_count", 50)
    status, _, error = nrlib("run", "05", "-p", "profile", "smoke", *start, *gently, "--out", "out")
    assert status == 0, error
    assert load_results("out").seen_accuracy.item() > 80  # two hops, after three steps of its own


def test_notebook_03_reads_another_systems_answers(nrlib):
    replies = [1, "The answer is 2", r"\boxed{1}", " 1 "]
    Path("a.jsonl").write_text("\n".join(json.dumps({"input": "a=1, b=2, a=?", "output": reply}) for reply in replies))
    status, _, error = nrlib("run", "03", "-p", "profile", "smoke", "-p", "answers", "a.jsonl", "--out", "out")
    assert status == 0, error
    assert load_results("out")[["accuracy", "wrong_variable"]].to_numpy().tolist() == [[75, 100]]


def test_the_recipe_of_the_shipped_parser_gives_a_model_that_the_command_takes(nrlib):
    assert nrlib("run", ROOT / "notebooks/build/shipped_parser.ipynb", "-p", "profile", "smoke", "--out", "out")[0] == 0
    Path("a.txt").write_text("解を求めよ。", encoding="utf-8")
    assert "解を求めよ。" in nrlib("parse", "a.txt", "--model", "out")[1]


def test_plain_papermill_runs_a_notebook():
    command = [sys.executable, "-m", "papermill", ROOT / "notebooks/02_pretraining.ipynb", "out.ipynb"]
    environment = {k: v for k, v in os.environ.items() if k != "MPLBACKEND"}
    subprocess.run([*command, "-p", "seed", "1", "-p", "profile", "smoke"], env=environment, check=True)
    assert has_figure("out.ipynb")


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_opens_with_its_question_and_time_and_ends_with_findings_and_exercises(name):
    notebook = nbformat.read(Notebook.find(name).path, 4)
    cells = notebook.cells
    assert re.search(r"\*\*.+\?\*\*", cells[0].source) and re.search("minute|second", cells[0].source)
    assert "## Findings" in cells[-1].source and 2 <= cells[-1].source.count("<summary>Solution") <= 3
    assert len(solutions(notebook)) == cells[-1].source.count("<summary>Solution")


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_committed_notebooks_show_a_clean_laptop_run(name):
    path = Notebook.find(name).path
    notebook = nbformat.read(path, 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert has_figure(path) and "Profile laptop" in str(outputs(path)) and "widgets" not in notebook.metadata
    assert not [output for output in outputs(path) if output.output_type == "error" or output.get("name") == "stderr"]
    tables = "".join(output.get("data", {}).get("text/html", "") for output in outputs(path))
    assert not re.search(r"<td>(NaN|&lt;NA&gt;|None|\d{4,}\.0|[^<]*\.\.\.)</td>", tables)  # a gap, a count or a cut


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_links_the_terms_that_it_uses_to_the_glossary(name):
    cells = nbformat.read(Notebook.find(name).path, 4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    for term in ("hop", "arm", "bunsetsu", "unforced"):
        assert not re.search(rf" {term}s?[ .,]", prose) or f"glossary.md#{term})" in prose

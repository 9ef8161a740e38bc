"""The repository as a whole: its layers, its package, its notebooks and its manual."""

import importlib
import inspect
import json
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import nbformat
import pytest
import yaml
from scorecard import FIGURE, PAGE, headline_figure, scorecard

from nrlib.runs import load_results, load_table
from nrlib.runs.job import statuses
from nrlib.runs.notebooks import Notebook
from nrlib.runs.sweeps import read_sweep

ROOT = Path(__file__).parent.parent
NOTEBOOKS = sorted(path.stem for path in (ROOT / "notebooks").glob("*.ipynb"))
MAY_IMPORT = {
    "storage": set(),
    "training": {"storage"},
    "runs": {"storage"},
    "arithmetic": {"training", "storage"},
    "parsing": {"training", "storage"},
    "viz": {"arithmetic", "parsing", "storage"},
}
PUBLIC = ["nrlib", *(f"nrlib.{name}" for name in MAY_IMPORT if name != "storage")]
MAX_TREE_MB = 55
EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/extending.md").read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_point_one_way(package):
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "nrlib" / package).rglob("*.py"))
    imported = set(re.findall(r"(?:from|import) nrlib\.(\w+)", source))
    assert imported & {*MAY_IMPORT, "cli"} <= {package, *MAY_IMPORT[package]}


@pytest.mark.parametrize("package", PUBLIC)
def test_the_manual_lists_every_public_name(package):
    module, manual = importlib.import_module(package), (ROOT / "docs/python.md").read_text(encoding="utf-8")
    for name in module.__all__:
        assert getattr(module, name) and f"`{name}" in manual


@pytest.mark.parametrize("package", PUBLIC)
def test_every_public_function_and_class_has_help(package):
    module = importlib.import_module(package)
    for name in module.__all__:
        value = getattr(module, name)
        assert not callable(value) or not inspect.getdoc(value).startswith(f"{name}("), name


@pytest.mark.parametrize("code", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_manuals_examples_of_your_own_parts_run(code):
    assert "assert " in code
    exec(code, {})


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a checkout")
def test_the_tracked_tree_stays_small():
    names = subprocess.run(["git", "ls-files", "-z"], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    files = [ROOT / name for name in names.split("\0")]
    assert sum(file.stat().st_size for file in files if file.is_file()) <= MAX_TREE_MB * 1_000_000


def test_environment_yml_has_the_ranges_of_pyproject():
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    listed = {line.replace("pytorch", "torch").replace("-base", "") for line in [*conda, *pip["pip"]]}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert listed == {*project["dependencies"], f"python{project['requires-python']}", "pip", "-e ."}


def test_a_wheel_carries_the_notebooks_and_data(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert not [name for name in wheel.namelist() if "/work-" in name or name.endswith("executed.ipynb")]
        wheel.extractall("site")
    code = "import nrlib.parsing as p, nrlib.runs.notebooks as n\n"
    code += "print(n.Notebook.find('00').path, len(p.load_treebank()))"
    environment = os.environ | {"PYTHONPATH": "site"}
    found = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True, check=True)
    path, sentences = found.stdout.rsplit(maxsplit=1)
    assert Path(path).is_relative_to(tmp_path.resolve()) and int(sentences) > 3000


def outputs(path):
    return [output for cell in nbformat.read(path, 4).cells for output in cell.get("outputs", [])]


def has_figure(path):
    return any("image/png" in output.get("data", {}) for output in outputs(path))


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_every_notebook_runs_at_smoke(nrlib, name):
    status, _, error = nrlib("run", name, "-p", "profile", "smoke", "-p", "seed", 1, "--out", "out")
    assert status == 0, error
    assert has_figure("out/executed.ipynb") and load_results("out").seed.item() == 1
    assert "mean nothing" in str(outputs("out/executed.ipynb"))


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
    claims = json.loads(Path("out/result.json").read_text(encoding="utf-8"))["claims"]
    assert [claim["verdict"] for claim in claims] == ["fails", "undecided"]  # LM solves nothing, and beats nothing
    assert {claim["conditions"] for claim in claims} == {"tiny, operators +-"}
    assert load_table("out", "predictions").input.tolist() == ["2 × 3"]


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


def test_the_scorecard_and_the_readmes_figure_are_up_to_date():
    assert FIGURE.read_bytes() == headline_figure()
    assert PAGE.read_text(encoding="utf-8") == scorecard() and scorecard().count("](../notebooks/12") == 10


def test_export_names_the_extra_that_it_needs(nrlib, monkeypatch):
    monkeypatch.setitem(sys.modules, "myst_nb", None)
    status, _, error = nrlib("export")
    assert status == 1 and "[site]" in error and not Path("site").exists()


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_opens_with_its_question_and_time_and_ends_with_findings_and_exercises(name):
    cells = nbformat.read(Notebook.find(name).path, 4).cells
    assert re.search(r"\*\*.+\?\*\*", cells[0].source) and re.search("minute|second", cells[0].source)
    assert "## Findings" in cells[-1].source and 2 <= cells[-1].source.count("<summary>Solution") <= 3


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_committed_notebooks_show_a_clean_laptop_run(name):
    path = Notebook.find(name).path
    notebook = nbformat.read(path, 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert has_figure(path) and "Profile laptop" in str(outputs(path)) and "widgets" not in notebook.metadata
    assert not [output for output in outputs(path) if output.output_type == "error" or output.get("name") == "stderr"]


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks/sweeps").rglob("*.toml")), ids=lambda path: path.stem)
def test_committed_results_are_cells_of_their_sweep(path):
    results = ROOT / "data/results" / path.relative_to(ROOT / "notebooks/sweeps").with_suffix("")
    jobs = read_sweep(path, results).jobs
    finished = {job.folder for job, status in zip(jobs, statuses(jobs), strict=True) if status.progress == "done"}
    assert finished == {result.parent for result in results.rglob("result.json")}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_links_the_terms_that_it_uses_to_the_glossary(name):
    cells = nbformat.read(Notebook.find(name).path, 4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    for term in ("hop", "arm", "bunsetsu", "unforced"):
        assert not re.search(rf" {term}s?[ .,]", prose) or f"glossary.md#{term})" in prose


def test_the_speed_benchmark_runs():
    command = [sys.executable, ROOT / "tests/benchmarks/speed.py", "throughput", "tiny"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "| float32 | transformers |" in printed and "| float32 | nrlib |" in printed

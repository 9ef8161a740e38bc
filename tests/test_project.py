"""The repository as a whole: its layers, its package, its results and its manual."""

import importlib
import inspect
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
import yaml
from scorecard import FIGURES, PAGE, headline_figure, scorecard

from nrlib.runs.job import statuses
from nrlib.runs.sweeps import read_sweep

ROOT = Path(__file__).parent.parent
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


def test_the_scorecard_and_the_manuals_figures_are_up_to_date():
    assert all(path.read_bytes() == headline_figure(notebook) for notebook, path in FIGURES.items())
    assert PAGE.read_text(encoding="utf-8") == scorecard() and scorecard().count("](../notebooks/12") == 12


def test_export_names_the_extra_that_it_needs(nrlib, monkeypatch):
    monkeypatch.setitem(sys.modules, "myst_nb", None)
    status, _, error = nrlib("export")
    assert status == 1 and "[site]" in error and not Path("site").exists()


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks/sweeps").rglob("*.toml")), ids=lambda path: path.stem)
def test_committed_results_are_cells_of_their_sweep(path):
    results = ROOT / "data/results" / path.relative_to(ROOT / "notebooks/sweeps").with_suffix("")
    jobs = read_sweep(path, results).jobs
    finished = {job.folder for job, status in zip(jobs, statuses(jobs), strict=True) if status.progress == "done"}
    assert finished == {result.parent for result in results.rglob("result.json")}


def test_the_speed_benchmark_runs():
    command = [sys.executable, ROOT / "tests/benchmarks/speed.py", "throughput", "tiny"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "| float32 | transformers |" in printed and "| float32 | nrlib |" in printed

"""A result belongs to the code and the files that made it."""

import json
import shutil
from pathlib import Path

import nbformat
import pytest

from nrlib import DATA, NrlibError
from nrlib.runs import load_results, load_table, provenance

FORMAT_1 = Path(__file__).parent.parent / "format_1"


def edit(old, new):
    notebook = nbformat.read("toy.ipynb", 4)
    assert any(old in cell.source for cell in notebook.cells)
    for cell in notebook.cells:
        cell.source = cell.source.replace(old, new)
    nbformat.write(notebook, "toy.ipynb")


def test_an_edited_notebook_is_named_and_then_rerun_or_accepted(nrlib, sweep):
    sweep()
    command = ("run", "toy.ipynb", "-p", "a", 2, "-p", "b", 5, "--out", "out")
    assert nrlib(*command)[0] == 0
    old = Path("out/result.json").read_bytes()
    edit("a + b", "a * b")
    status, _, error = nrlib(*command)
    assert status == 1 and "the notebook's code has changed" in error and error.count("\n") == 1
    status, _, error = nrlib(*command, "--accept-stale")
    assert status == 0 and "Accepting" in error and Path("out/result.json").read_bytes() == old
    assert nrlib(*command, "--rerun-stale")[0] == nrlib(*command, "--rerun-stale")[0] == nrlib(*command)[0] == 0
    assert load_results("out").total.item() == 10 and sweep.started() == [2, 2]
    assert Path("out/superseded/1/result.json").read_bytes() == old
    assert load_results("out/superseded/1").total.item() == 7


def test_prose_comments_and_layout_change_nothing(nrlib, sweep):
    sweep()
    assert nrlib("run", "toy.ipynb", "--out", "out")[0] == 0
    edit("a + b)", "a+b\n)  # the sum")
    notebook = nbformat.read("toy.ipynb", 4)
    notebook.cells.insert(0, nbformat.v4.new_markdown_cell("# A title"))
    nbformat.write(notebook, "toy.ipynb")
    status, _, error = nrlib("run", "toy.ipynb", "--out", "out")
    assert status == 0 and "already finished" in error


def test_a_table_never_mixes_versions_unasked(nrlib, sweep):
    assert nrlib("sweep", sweep(sweep.head + "grid.a = [1]"))[0] == 0
    old = load_results("runs/grid").code_version.item()
    sweep(sweep.head + "grid.a = [1, 2]", sweep.cell.replace("a + b", "10 * a"))
    status, _, error = nrlib("sweep", "grid.toml")
    assert status == 1 and "1 of 2 cells" in error and sweep.started() == [1]
    assert nrlib("sweep", "grid.toml", "--dry-run")[1].startswith("stale")
    assert nrlib("sweep", "grid.toml", "--accept-stale")[0] == 0
    with pytest.raises(NrlibError, match=f"different code versions .*1 of '{old}'"):
        load_results("runs/grid")
    assert load_results("runs/grid", version="all").total.tolist() == [1, 20]
    assert load_results("runs/grid", version=old).total.tolist() == [1]
    assert nrlib("sweep", "grid.toml", "--rerun-stale")[0] == 0
    assert load_results("runs/grid").total.tolist() == [10, 20] and sweep.started() == [1, 1, 2]


def test_an_old_checkpoint_does_not_stand_beside_new_code(nrlib, sweep):
    sweep(cell=sweep.training)
    assert nrlib("run", "toy.ipynb", "--out", "out")[0] == 0
    old = load_results("out").iloc[0]
    Path("out/result.json").unlink()
    edit(" - 1).square()", " + 1).square()")
    status, _, error = nrlib("run", "toy.ipynb", "--out", "out")
    assert status == 1 and "the checkpoint in out is stale: the notebook's code" in error
    shutil.copytree("out", "accepted")
    assert nrlib("run", "toy.ipynb", "--out", "out", "--rerun-stale")[0] == 0
    new = load_results("out").iloc[0]
    assert new.steps_run == 8 and new.weight != old.weight and list(Path("out/superseded").rglob("checkpoint.*"))
    assert nrlib("run", "toy.ipynb", "--out", "accepted", "--accept-stale")[0] == 0
    accepted = load_results("accepted").iloc[0]
    assert accepted.steps_run == 0 and accepted.code_version == f"{old.code_version}+{new.code_version}"


def test_a_failed_run_with_no_checkpoint_is_simply_run_again(nrlib, sweep):
    sweep(cell=sweep.cell.replace("a + b", "a / b"))
    assert nrlib("run", "toy.ipynb", "--out", "out")[0] == 1
    edit("a / b", "a + b")
    assert nrlib("run", "toy.ipynb", "--out", "out")[0] == 0


@pytest.mark.parametrize("named", ["corpus", "corpus/part/trees.jsonl", "."])
def test_a_corrected_corpus_is_named(nrlib, notebook, named):
    trees = Path("corpus/part/trees.jsonl")
    trees.parent.mkdir(parents=True)
    trees.write_text("tree\n" * 600)
    command = ("run", notebook('corpus = ""'), "-p", "corpus", named, "--out", "corpus/out")
    assert nrlib(*command)[0] == nrlib(*command)[0] == 0
    trees.write_text("tree\n" * 301 + "TREE\n" * 3 + "tree\n" * 296)
    status, _, error = nrlib(*command)
    assert status == 1 and f"the content of {named} has changed" in error


def test_a_file_that_the_profile_names_counts_too(nrlib, notebook):
    Path("a.txt").write_text("one")
    cell = 'from nrlib.runs import Run\nRun({"p": {"corpus": "a.txt"}}, globals())'
    command = ("run", notebook('profile = "p"', cell), "--out", "out")
    assert nrlib(*command)[0] == 0
    Path("a.txt").write_text("two")
    assert "the content of a.txt" in nrlib(*command)[2]


def test_nrlibs_code_and_the_users_own_modules_count(nrlib, notebook, monkeypatch):
    Path("library").mkdir()
    monkeypatch.setattr(provenance, "PACKAGE", Path("library"))
    files = {"library/loop.py": "nrlib's code", "my_rates.py": "the module my_rates"}
    for name in files:
        Path(name).write_text("RATE = 1")
    Path("my_loss.py").write_text("from my_rates import RATE")
    command = ("run", notebook("a = 1", "import my_loss"), "--out", "out")
    assert nrlib(*command)[0] == 0
    for name, words in files.items():
        Path(name).write_text("RATE = 2")
        assert f"stale: {words} has changed." in nrlib(*command)[2]
        Path(name).write_text('"""Prose."""\nRATE = 1  # and more')
        assert nrlib(*command)[0] == 0


@pytest.mark.parametrize("path", sorted(DATA.glob("[!.]*")), ids=lambda path: path.name)
def test_all_bundled_data_counts_except_results(path):
    assert provenance._is_not_bundled(path) == (path.name in ("README.md", "results"))


def test_a_new_axis_finds_the_old_cell(nrlib, sweep):
    assert nrlib("sweep", sweep(sweep.head + "grid.a = [1]"))[0] == 0
    assert nrlib("sweep", sweep(sweep.head + "grid.a = [1]\ngrid.b = [0, 5]"))[0] == 0
    assert load_results("runs/grid").total.tolist() == [1, 6] and sweep.started() == [1, 1]
    assert nrlib("sweep", sweep(sweep.head + "parameters.b = 5\ngrid.a = [1]"))[0] == 1  # a=1 holds b=0


def test_a_cell_counts_once(nrlib, sweep):
    sweep()
    assert nrlib("run", "toy.ipynb", "--out", "runs/one")[0] == 0
    shutil.copytree("runs/one", "runs/two")
    with pytest.warns(UserWarning, match="repeats"):
        assert len(load_results("runs")) == 1
    assert len(load_results("runs", repeats=True)) == 2


def test_a_run_of_format_1_opens_whole_with_its_code_version_unknown(nrlib, notebook):
    shutil.copytree(FORMAT_1 / "run", "out")
    stored, run = json.loads(Path("out/result.json").read_text()), load_results("out").iloc[0]
    assert run.code_version == "unknown" and run.seconds == stored["seconds"]
    assert all(run[name] == value for part in ("parameters", "metrics") for name, value in stored[part].items())
    assert load_table("out", "answers").written.tolist() == ["007"]
    command = ("run", notebook('profile = "p"\na = 3'), "--out", "out")
    status, _, error = nrlib(*command)
    assert status == 1 and "code version is unknown" in error
    assert nrlib(*command, "--accept-stale")[0] == nrlib(*command, "--rerun-stale")[0] == 0
    assert load_table("out/superseded/1", "answers").written.tolist() == ["007"]


def test_a_choice_and_an_output_name_no_input(nrlib, notebook):
    Path("paper").mkdir()
    parameters = 'from typing import Literal\nkind: Literal["paper"] = "paper"\nsave_to = "paper"'
    command = ("run", notebook(parameters), "--out", "out")
    assert nrlib(*command)[0] == 0
    Path("paper/main.tex").touch()
    assert nrlib(*command)[0] == 0


def test_an_input_inside_the_runs_own_folder_is_tracked_and_kept(nrlib, notebook):
    Path("task").mkdir()
    Path("task/train.jsonl").write_text("one")
    save = 'import pandas\nfrom nrlib.runs import Run\nRun({"p": {}}, globals()).save_table("t", pandas.DataFrame([1]))'
    command = ("run", notebook('profile = "p"\nproblems = "task"', save), "--out", "task")
    assert nrlib(*command)[0] == nrlib(*command)[0] == 0
    Path("task/train.jsonl").write_text("two")
    assert "the content of task has changed" in nrlib(*command)[2]
    assert nrlib(*command, "--rerun-stale")[0] == nrlib(*command)[0] == 0
    assert Path("task/train.jsonl").read_text() == "two" and Path("task/superseded/1/t.jsonl").exists()


def test_a_profiles_file_guards_the_checkpoint_and_accepting_it_leaves_a_mark(nrlib, notebook):
    Path("a.txt").write_text("one")
    parameters = (
        'from nrlib.runs import Run, by_profile\nprofile: str = "laptop"\ncorpus: str = by_profile(laptop="a.txt")'
    )
    cell = (
        'folder = Run.from_parameters(globals()).checkpoints("m")\nfolder.mkdir(exist_ok=True)\n(folder / "c").touch()'
    )
    command = ("run", notebook(parameters, cell), "--out", "out")
    assert nrlib(*command)[0] == 0
    Path("out/result.json").unlink()
    Path("a.txt").write_text("two")
    assert "the checkpoint in out is stale: the content of a.txt" in nrlib(*command)[2]
    assert nrlib(*command, "--accept-stale")[0] == 0 and "+other-inputs" in load_results("out").code_version.item()
    assert nrlib(*command, "--rerun-stale")[0] == 0 and "+" not in load_results("out").code_version.item()


def test_checkpoints_of_format_1_are_found_under_another_name(nrlib, notebook):
    shutil.copytree(FORMAT_1 / "training", "out/work-00000000/m")
    cell = 'from nrlib.runs import Run\nassert list(Run({"p": {}}, globals()).checkpoints("m").glob("*.safetensors"))'
    command = ("run", notebook('profile = "p"', cell), "--out", "out")
    assert "code version is unknown" in nrlib(*command)[2]
    assert nrlib(*command, "--accept-stale")[0] == 0 and load_results("out").code_version.item().startswith("unknown+")

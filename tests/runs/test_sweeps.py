import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from nrlib import NrlibError
from nrlib.runs import load_results
from nrlib.runs.sweeps import read_sweep

HEAD = 'notebook = "toy.ipynb"\n'


def test_a_failed_cell_stops_no_other_and_is_all_that_runs_again(nrlib, sweep):
    Path("fail-1").touch()
    status, _, error = nrlib("sweep", sweep(), "--jobs", 2)
    assert status == 1 and "told to fail" in error and "1 of 3 cells failed" in error
    assert load_results("runs/grid").total.tolist() == [12, 13]
    Path("fail-1").unlink()
    assert nrlib("sweep", sweep())[0] == 0
    assert sweep.started() == [1, 1, 2, 3]
    assert load_results("runs/grid")[["a", "b", "total"]].to_numpy().tolist() == [[1, 10, 11], [2, 10, 12], [3, 10, 13]]

    status, _, error = nrlib("sweep", sweep(sweep.text.replace("10", "20")))
    assert status == 1 and "b=10, not 20" in error and sweep.started() == [1, 1, 2, 3]


def test_a_dry_run_lists_what_shards_have_done(nrlib, sweep):
    assert nrlib("sweep", sweep(), "--dry-run")[1].endswith("0 of 3 cells are done\n") and not Path("runs").exists()
    assert nrlib("sweep", sweep(), "--shard", "1/2")[0] == 0
    *cells, total = nrlib("sweep", sweep(), "--dry-run")[1].splitlines()
    assert [cell[:8].strip() for cell in cells] == ["done", "to do", "done"] and total == "2 of 3 cells are done"
    for share in ("0/2", "2/2"):
        assert nrlib("sweep", sweep(), "--shard", share, "--dry-run")[1].splitlines()[:-1] == cells[1:2]
    assert nrlib("sweep", sweep(), "--shard", "5/5")[0] == 0 and sweep.started() == [1, 3]
    assert [nrlib("sweep", sweep(), "--shard", share)[0] for share in ("3/2", "0/0", "1", "a/b")] == [2] * 4


def test_each_gpu_gets_one_job_at_a_time(sweep, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,7")
    Path("hang-1").touch()
    process = subprocess.Popen([sys.executable, "-m", "nrlib", "sweep", sweep()], stderr=subprocess.PIPE, text=True)
    sweep.until(lambda: Path("runs/grid/a=3/result.json").exists() and 1 in sweep.started())
    Path("hang-1").unlink()
    assert re.search(r"[12]/3 \[\d\d:\d\d<\d\d:\d\d", process.communicate()[1])  # progress, and the time left
    first, second, third = (path.read_text() for path in sorted(Path().glob("started-*")))
    assert {first, second} == {"4", "7"} and third == second


def test_without_slurm_the_error_says_so(nrlib, sweep, monkeypatch):
    monkeypatch.setenv("PATH", "")
    status, _, error = nrlib("sweep", sweep(sweep.text + "[slurm]\ntime = 5"), "--slurm")
    assert status == 1 and "sbatch" in error


def test_every_cell_has_a_folder_of_its_own_inside_the_sweeps(sweep):
    jobs = read_sweep(sweep("\ufeff" + HEAD + '[grid]\nname = ["../x", ".._x", "A", "a", "+-", "^*", "*^"]')).jobs
    assert len({job.folder.name.lower() for job in jobs}) == 7
    assert {job.folder.parent for job in jobs} == {Path("runs/grid")}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEAD + "[grid\n", "line 2"),
        ("[grid]\na = [1]", "names no notebook"),
        ("notebook = 2", "must be text in quotes"),
        (HEAD + "[gird]", "did you mean 'grid'"),
        (HEAD + "[grid]\nnam = ['x']", "did you mean 'name'"),
        (HEAD + "[grid]\na = 1", "must be a list"),
        (HEAD + "[grid]\na = []", "must be a list"),
        (HEAD + "[grid]\na = [1, 'x']", "whole number"),
        (HEAD + "[grid]\na = [1, 1]", "lists a value twice"),
        (HEAD + "[parameters]\na = 1\n[grid]\na = [1]", "in both"),
        pytest.param(HEAD + f"[grid]\na = {list(range(400))}\nb = {list(range(400))}", "160,000 cells", id="huge"),
    ],
)
def test_a_broken_sweep_file_is_named(sweep, text, cause):
    with pytest.raises(NrlibError, match=rf"^grid\.toml: .*{cause}"):
        read_sweep(sweep(text))


def test_a_cell_holds_no_place_while_another_trains_its_stage(sweep):
    Path("hang").touch()
    process = subprocess.Popen([sys.executable, "-m", "nrlib", "sweep", sweep(cell=sweep.staged), "--jobs", "2"])
    sweep.until(Path("runs/grid/a=3/result.json").exists)  # it took the place of a cell that stepped aside
    Path("hang").unlink()
    assert process.wait() == 0
    assert load_results("runs/grid").total.tolist() == [7, 7, 0] and len(list(Path().glob("building-*"))) == 1


def test_a_sweep_leaves_out_the_cells_that_tabulate_it(nrlib, sweep):
    assert nrlib("sweep", sweep(sweep.head))[0] == 0
    notebook = nbformat.read("toy.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_code_cell("1 / 0", metadata={"tags": ["summary"]}))
    nbformat.write(notebook, "toy.ipynb")
    assert nrlib("sweep", "grid.toml")[0] == nrlib("sweep", "grid.toml", "--out", "again")[0] == 0
    assert "ZeroDivisionError" in nrlib("run", "toy.ipynb")[2]


def test_several_grids_are_joined_and_each_may_have_values_of_its_own(nrlib, sweep):
    first = HEAD + "[parameters]\nb = 10\n[[grid]]\na = [1, 2]\n"
    assert nrlib("sweep", sweep(first))[0] == 0
    assert nrlib("sweep", sweep(first + "[[grid]]\na = [1, 3]\nb = 20\n[[grid]]\na = 4\nb = [30]"))[0] == 0
    assert sorted(load_results("runs/grid").total) == [11, 12, 21, 23, 34]
    assert sweep.started() == [1, 1, 2, 3, 4]  # the first grid's a=1 kept its folder, though its name is now shared
    assert Path("runs/grid/a=3").is_dir() and Path("runs/grid/b=30").is_dir()


@pytest.mark.parametrize(
    ("grids", "cause"),
    [
        ("[[grid]]\na = [1, 2]\n[[grid]]\na = [2]\nb = 0", "number 2 repeats the cell a=2"),
        ("[[grid]]\nc = 1", "unknown parameter 'c'"),
        ("grid = [1, 2]", "grid must be a table"),
    ],
)
def test_a_mistake_in_several_grids_is_named(sweep, grids, cause):
    with pytest.raises(NrlibError, match=cause):
        read_sweep(sweep(HEAD + grids))

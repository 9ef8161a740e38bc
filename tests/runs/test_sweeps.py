import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from nrlib import NrlibError
from nrlib.runs import load_results
from nrlib.runs.sweeps import read_sweep

HEAD = 'notebook = "toy.ipynb"\n'
SWEEP = HEAD + "[parameters]\nb = 10\n[grid]\na = [1, 2, 3]\n"
# Each execution leaves its process number. Files in the working folder make a cell fail or hang.
CELL = """\
import os, pathlib, time
from nrlib.runs import Run
pathlib.Path(f"started-{a}-{os.getpid()}").touch()
assert not pathlib.Path(f"fail-{a}").exists(), "told to fail"
while pathlib.Path(f"hang-{a}").exists():
    time.sleep(0.1)
Run({"p": {}}, globals()).record(total=a + b)
"""


@pytest.fixture
def sweep(notebook):
    notebook('profile = "p"\na = 0\nb = 0\nname = ""', CELL)

    def write(text=SWEEP):
        Path("grid.toml").write_text(text, encoding="utf-8")
        return Path("grid.toml")

    return write


def started():
    return sorted(int(path.name.split("-")[1]) for path in Path().glob("started-*"))


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_failed_cell_stops_no_other_and_is_all_that_runs_again(nrlib, sweep):
    Path("fail-1").touch()
    status, _, error = nrlib("sweep", sweep(), "--jobs", 2)
    assert status == 1 and "told to fail" in error and "1 of 3 cells failed" in error
    assert load_results("runs/grid").total.tolist() == [12, 13]
    Path("fail-1").unlink()
    assert nrlib("sweep", sweep())[0] == 0
    assert started() == [1, 1, 2, 3]
    assert load_results("runs/grid")[["a", "b", "total"]].to_numpy().tolist() == [[1, 10, 11], [2, 10, 12], [3, 10, 13]]

    status, _, error = nrlib("sweep", sweep(SWEEP.replace("10", "20")))
    assert status == 1 and "b=10, not 20" in error and started() == [1, 1, 2, 3]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("ending", ["SIGTERM", "SIGKILL"])
def test_an_interrupted_sweep_leaves_no_kernel_and_the_next_call_finishes_it(nrlib, sweep, ending):
    Path("hang-2").touch()
    process = subprocess.Popen([sys.executable, "-m", "nrlib", "sweep", sweep()])
    eventually(lambda: 2 in started())
    process.send_signal(getattr(signal, ending))
    assert process.wait() != 0
    eventually(lambda: all(is_gone(int(path.name.split("-")[2])) for path in Path().glob("started-*")))
    assert load_results("runs/grid").a.tolist() == [1]
    Path("hang-2").unlink()
    assert nrlib("sweep", sweep())[0] == 0
    assert started() == [1, 2, 2, 3]


def test_two_sweeps_share_one_folder(nrlib, sweep):
    other = subprocess.Popen([sys.executable, "-m", "nrlib", "sweep", sweep()])
    assert nrlib("sweep", "grid.toml")[0] == other.wait() == 0
    assert started() == [1, 2, 3]


def test_every_cell_has_a_folder_of_its_own_inside_the_sweeps(sweep):
    jobs = read_sweep(sweep("\ufeff" + HEAD + '[grid]\nname = ["../x", ".._x", "A", "a", "+-", "^*", "*^"]'))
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

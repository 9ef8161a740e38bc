"""After a fault, no result is lost or half-written, no kernel runs, and a second call completes the sweep."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from nrlib.runs import load_results

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

# The sweep, with a fault halfway through writing the second cell's file of the given name.
FAULTY = """\
import errno, os, pathlib, signal, sys
from nrlib.cli import main
write = pathlib.Path.write_text

def faulty(path, text, *arguments, **options):
    if path.parent.name != "a=2" or not path.name.startswith(sys.argv[2]):
        return write(path, text, *arguments, **options)
    write(path, text[: len(text) // 2], *arguments, **options)
    if sys.argv[1] == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

pathlib.Path.write_text = faulty
sys.exit(main(["sweep", "grid.toml"]))
"""


def start(path, *options):
    return subprocess.Popen([sys.executable, "-m", "nrlib", "sweep", path, *options], start_new_session=True)


def recovers(nrlib, sweep, finished):
    sweep.until(lambda: not sweep.kernels())
    assert load_results("runs/grid").a.tolist() == finished
    kept = {path: path.read_bytes() for path in Path("runs").rglob("result.json")}
    Path("hang-2").unlink(missing_ok=True)
    assert nrlib("sweep", "grid.toml")[0] == 0
    assert load_results("runs/grid").total.tolist() == [11, 12, 13] and sweep.started() == [1, 2, 2, 3]
    assert all(path.read_bytes() == content for path, content in kept.items())


@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_an_interrupted_sweep(nrlib, sweep, ending):
    Path("hang-2").touch()
    process = start(sweep())
    sweep.until(lambda: 2 in sweep.started())
    os.killpg(process.pid, getattr(signal, ending))  # as a terminal sends Ctrl-C
    assert process.wait() == (-9 if ending == "SIGKILL" else 130)
    assert ending == "SIGKILL" or "was interrupted" in Path("runs/grid/a=2/run.log").read_text()
    recovers(nrlib, sweep, [1])


def test_a_dead_kernel(nrlib, sweep):
    Path("hang-2").touch()
    process = start(sweep())
    sweep.until(lambda: 2 in sweep.started())
    sweep.kernels()[0].kill()
    assert process.wait() == 1
    recovers(nrlib, sweep, [1, 3])


def test_a_hang(nrlib, sweep):
    assert nrlib("sweep", sweep(), "--shard", "1/2")[0] == 0
    Path("hang-2").touch()
    status, _, error = nrlib("sweep", sweep(), "--time-limit", 10)
    assert status == 1 and "time limit" in error
    recovers(nrlib, sweep, [1, 3])


@pytest.mark.parametrize(("fault", "finished"), [("kill", [1]), ("full disk", [1, 3])])
def test_a_fault_while_the_result_is_written(nrlib, sweep, fault, finished):
    sweep()
    ended = subprocess.run([sys.executable, "-c", FAULTY, fault, "result.json"], capture_output=True, text=True)
    assert ended.returncode and "Traceback" not in ended.stderr
    assert fault == "kill" or "No space left" in ended.stderr
    recovers(nrlib, sweep, finished)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("name", ["executed.ipynb", "run.log"])
def test_a_disk_that_is_full_from_the_start(nrlib, sweep, name):
    full = Path("runs/grid/a=2") / name
    full.parent.mkdir(parents=True)
    full.symlink_to("/dev/full")
    cell = f"print('working')\n{sweep.cell}"
    status, _, error = nrlib("sweep", sweep(cell=cell))
    assert status == 1 and "No space left" in error and "Traceback" not in error
    sweep.until(lambda: not sweep.kernels())
    assert load_results("runs/grid").a.tolist() == [1, 3]
    full.unlink()
    assert nrlib("sweep", "grid.toml")[0] == 0 and len(load_results("runs/grid")) == 3


def test_a_kill_during_training_loses_only_the_steps_since_its_checkpoint(nrlib, sweep):
    Path("hang").touch()
    process = start(sweep(sweep.head + "[grid]\na = [1, 2]", sweep.training))
    sweep.until(Path("hanging").exists)
    process.kill()
    process.wait()
    sweep.until(lambda: not sweep.kernels())
    Path("hang").unlink()
    assert nrlib("sweep", "grid.toml")[0] == 0
    resumed, unbroken = load_results("runs/grid").itertuples()
    assert (resumed.steps_run, unbroken.steps_run) == (4, 8) and resumed.weight == unbroken.weight


def test_two_sweeps_share_one_folder(nrlib, sweep):
    other = start(sweep())
    assert nrlib("sweep", "grid.toml")[0] == other.wait() == 0
    assert sweep.started() == [1, 2, 3] and not sweep.kernels()

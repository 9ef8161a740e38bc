"""Sweeps on a real one-node Slurm, which these tests start on loopback. docs/sweeps.md says how to run them."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from nrlib.runs import load_results

pytestmark = pytest.mark.slurm

CONFIGURATION = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={home}/munge.socket,cred_expire=5
SlurmUser=root
StateSaveLocation={home}
SlurmdSpoolDir={home}
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
KillWait=3
ReturnToService=2
SchedulerParameters=sched_interval=1,batch_sched_delay=0
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=low Nodes=ALL Default=YES PriorityTier=1
PartitionName=high Nodes=ALL PriorityTier=2
"""
RESOURCES = '\n[slurm]\npartition = "low"\ntime = "00:30:00"\ncpus_per_task = 1\n'


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


@pytest.fixture(autouse=True)
def cluster(sweep, monkeypatch):
    if not shutil.which("slurmd") or os.geteuid():
        pytest.skip("needs root, and the packages slurmctld, slurmd, slurm-client and munge")
    with tempfile.TemporaryDirectory() as home:
        host, key = socket.gethostname().partition(".")[0], Path(home, "munge.key")
        Path(home, "slurm.conf").write_text(
            CONFIGURATION.format(host=host, home=home, ports=[free_port(), free_port()])
        )
        monkeypatch.setenv("SLURM_CONF", f"{home}/slurm.conf")
        key.write_bytes(os.urandom(64))
        files = [f"--{name}-file={home}/munge.{name}" for name in ("key", "pid", "seed")]
        daemons = [subprocess.Popen(["munged", "-F", "-f", f"--socket={home}/munge.socket", *files])]
        try:
            sweep.until(Path(home, "munge.socket").exists)
            daemons += [subprocess.Popen([name, "-D"]) for name in ("slurmctld", "slurmd")]
            sweep.until(lambda: "idle" in slurm("sinfo", "-h", "-o", "%T"))
            yield
        finally:
            slurm("scancel", "-u", "root")
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait()


def start(path):
    return subprocess.Popen([sys.executable, "-m", "nrlib", "sweep", path, "--slurm"])


def test_an_array_runs_the_cells_and_a_second_one_only_those_that_failed(nrlib, sweep):
    Path("fail-2").touch()
    status, _, error = nrlib("sweep", sweep(sweep.text + RESOURCES), "--slurm")
    assert status == 1 and "told to fail" in error and "1 of 3 cells failed" in error
    assert "--array=0-2" in next(Path("runs/grid/slurm").glob("*.sh")).read_text()
    Path("fail-2").unlink()
    assert nrlib("sweep", "grid.toml", "--slurm")[0] == 0
    assert load_results("runs/grid").total.tolist() == [11, 12, 13] and sweep.started() == [1, 2, 2, 3]


@pytest.mark.parametrize("cause", ["pre-emption", "the warning before a timeout"])
def test_a_cell_is_requeued_and_resumes_from_its_checkpoint(sweep, cause):
    Path("hang").touch()
    process = start(sweep(sweep.head + RESOURCES, sweep.training))
    sweep.until(Path("hanging").exists)
    if cause == "pre-emption":
        slurm("sbatch", "-p", "high", "-c", "2", "--wrap", "true")
    else:
        slurm("scancel", "--signal=USR2", slurm("squeue", "-h", "-o", "%i"))
    sweep.until(lambda: not sweep.kernels())
    Path("hang").unlink()
    assert process.wait() == 0
    assert load_results("runs/grid").steps_run.item() == 4 and sweep.started() == [0, 0]


def test_ctrl_c_cancels_the_array(sweep):
    for a in (1, 2, 3):
        Path(f"hang-{a}").touch()
    process = start(sweep(sweep.text + RESOURCES))
    sweep.until(lambda: len(sweep.started()) == 2)
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    sweep.until(lambda: not sweep.kernels() and not slurm("squeue", "-h"))


@pytest.mark.parametrize(("line", "cause"), [('partition = "none"', "partition"), ("tiem = 5", "did you mean 'time'")])
def test_wrong_resources_are_named(nrlib, sweep, line, cause):
    status, _, error = nrlib("sweep", sweep(f"{sweep.text}[slurm]\n{line}"), "--slurm")
    assert status == 1 and cause in error and error.count("\n") == 1


def test_a_cell_holds_no_node_while_another_trains_its_stage(sweep):
    Path("hang").touch()
    process = start(sweep(sweep.text + RESOURCES, sweep.staged))
    sweep.until(Path("runs/grid/a=3/result.json").exists)  # it took the place of a cell that stepped aside
    Path("hang").unlink()
    assert process.wait() == 0
    assert load_results("runs/grid").total.tolist() == [7, 7, 0] and len(list(Path().glob("building-*"))) == 1

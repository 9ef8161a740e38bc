"""What needs no real Slurm."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from nrlib import NrlibError
from nrlib.runs import slurm
from nrlib.runs.sweeps import read_sweep


@pytest.mark.parametrize(
    ("limit", "minutes"),
    [(90, 90), ("90", 90), ("90:01", 91), ("04:00:00", 240), ("2-12", 3600), ("1-0:30", 1470), ("1-00:00:01", 1441)],
)
def test_every_form_of_a_time_limit_becomes_minutes(limit, minutes):
    assert slurm.minutes(limit) == minutes


@pytest.mark.parametrize("limit", ["4h", 1.5, True, -1])
def test_another_time_limit_is_refused(limit):
    with pytest.raises(NrlibError, match="time in"):
        slurm.minutes(limit)


class Task:
    job_id, paths = "7_0", SimpleNamespace(stderr="7_0.err")

    def stderr(self):
        return ""


@pytest.mark.parametrize(("delay", "failures"), [(45, 0), (600, 1)])
def test_a_result_may_appear_late(sweep, monkeypatch, delay, failures):
    (job,) = read_sweep(sweep(sweep.head)).jobs
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)

    def sleep(seconds):
        clock.now += seconds
        if clock.now > delay:
            job.folder.mkdir(parents=True, exist_ok=True)
            Path(job.folder, "result.json").touch()

    clock.sleep = sleep
    monkeypatch.setattr(slurm, "time", clock)
    monkeypatch.setattr(slurm, "_submit", lambda jobs, _: {Task(): jobs[0]})
    monkeypatch.setattr(slurm, "_ended", list)
    assert slurm.run_on_slurm([job], {}) == failures

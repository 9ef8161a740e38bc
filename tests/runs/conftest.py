import time
from pathlib import Path

import psutil
import pytest

HEAD = 'notebook = "toy.ipynb"\n'
SWEEP = HEAD + "[parameters]\nb = 10\n[grid]\na = [1, 2, 3]\n"
# Each execution leaves its process number and its GPU. Files in the working folder make a cell fail or hang.
CELL = """\
import os, pathlib, time
from nrlib.runs import Run
pathlib.Path(f"started-{a}-{os.getpid()}").write_text(os.environ.get("CUDA_VISIBLE_DEVICES", ""))
assert not pathlib.Path(f"fail-{a}").exists(), "told to fail"
while pathlib.Path(f"hang-{a}").exists():
    time.sleep(0.1)
Run({"p": {}}, globals()).record(total=a + b)
"""
# Eight steps, each saved. While the file "hang" exists it stops in the fifth.
TRAINING = """\
import os, pathlib, time, torch
from nrlib.runs import Run
from nrlib.training import Schedule, train
run, steps = Run({"p": {}}, globals()), []
pathlib.Path(f"started-{a}-{os.getpid()}").touch()
torch.manual_seed(0)
model = torch.nn.Linear(1, 1)

def loss(model, batch):
    steps.append(batch)
    while len(steps) == 5 and pathlib.Path("hang").exists():
        pathlib.Path("hanging").touch()
        time.sleep(0.1)
    return (model(torch.tensor([batch]).T) - 1).square().mean()

schedule = Schedule(steps=8, batch_size=1, learning_rate=0.1, validations=1)
train(model, [1.0, 2.0, 3.0], schedule, loss=loss, validate=lambda _: 0, folder=run.checkpoints("m"), save_seconds=0)
run.record(weight=model.weight.item(), steps_run=len(steps))
"""
# Cells with a below 3 share a stage, which is trained until the file "hang" is gone.
STAGED = """\
import os, pathlib, time
from nrlib.runs import Run
from nrlib.storage.stages import cached_stage

def build(path, work):
    pathlib.Path(f"building-{a}").touch()
    while pathlib.Path("hang").exists():
        time.sleep(0.1)
    path.write_text("7")

Run({"p": {}}, globals()).record(total=int(cached_stage("shared", build).read_text()) if a < 3 else 0)
"""


class Toy:
    """A sweep of a small notebook, and what its kernels have left behind."""

    head, text, cell, training, staged = HEAD, SWEEP, CELL, TRAINING, STAGED

    def __init__(self, notebook):
        self.notebook = notebook

    def __call__(self, text=SWEEP, cell=CELL):
        self.notebook('profile = "p"\na = 0\nb = 0\nname = ""', cell)
        Path("grid.toml").write_text(text, encoding="utf-8")
        return Path("grid.toml")

    def started(self):
        return sorted(int(path.name.split("-")[1]) for path in Path().glob("started-*"))

    def kernels(self):
        """Those that still run."""
        pids = {int(path.name.split("-")[2]) for path in Path().glob("started-*")}
        alive = (p for p in psutil.process_iter(["status"]) if p.info["status"] != psutil.STATUS_ZOMBIE)
        return [process for process in alive if process.pid in pids]

    def until(self, condition):
        deadline = time.monotonic() + 180
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.1)


@pytest.fixture
def sweep(notebook):
    return Toy(notebook)

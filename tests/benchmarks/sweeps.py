"""What a sweep costs beside plain papermill: python tests/benchmarks/sweeps.py. Needs two idle cores."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import nbformat

from nrlib.runs.folders import RESULT
from nrlib.runs.results import read_result
from nrlib.runs.sweeps import read_sweep
from nrlib.storage.files import write_json

NRLIB, PAPERMILL = [sys.executable, "-m", "nrlib"], [sys.executable, "-m", "papermill"]
WORK = "import time\nend = time.process_time() + seconds\nwhile time.process_time() < end:\n    pass"


def timed(*command):
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


def sweep(cells, seconds, jobs=1, fresh=True):
    Path("grid.toml").write_text(f'notebook = "toy.ipynb"\nparameters.seconds = {seconds}\ngrid.n = {[*range(cells)]}')
    if fresh:
        shutil.rmtree("runs", ignore_errors=True)
    return timed(*NRLIB, "sweep", "grid.toml", "--jobs", str(jobs))


def main():
    first = nbformat.v4.new_code_cell("n = 0\nseconds = 0", metadata={"tags": ["parameters"]})
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    nbformat.write(
        nbformat.v4.new_notebook(cells=[first, nbformat.v4.new_code_cell(WORK)], metadata=metadata), "toy.ipynb"
    )
    plain = median(timed(*PAPERMILL, "toy.ipynb", "out.ipynb", "-p", "n", "1") for _ in range(5))
    alone = median(sweep(1, 0) for _ in range(5))
    print(
        f"An empty cell: papermill {plain:.2f} s, a sweep of one {alone:.2f} s, of ten {sweep(10, 0) / 10:.2f} s each"
    )

    result = read_result(Path("runs/grid/n=0") / RESULT)
    Path("grid.toml").write_text(f'notebook = "toy.ipynb"\ngrid.n = {[*range(1000)]}')
    for job in read_sweep(Path("grid.toml")).jobs:  # copies of a real result stand in for running them all
        write_json(job.folder / RESULT, result | {"parameters": job.parameters})
    print(f"A finished sweep of 1,000 cells: {sweep(1000, 0, fresh=False):.2f} s")

    one, two = (sweep(6, 5, jobs) for jobs in (1, 2))
    print(f"Six cells of 5 s of work: one job {one:.1f} s, two {two:.1f} s ({one / two:.2f} times as fast)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"  # for papermill's kernel
        main()

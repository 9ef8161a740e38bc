"""Running jobs on this machine. Each thread only drives a kernel; the work is in the kernel's process."""

import os
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import cycle, islice
from queue import SimpleQueue

from tqdm import tqdm

from nrlib.errors import NrlibError, first_line
from nrlib.runs.job import Busy, Job
from nrlib.runs.results import FAILED, LOG, cores


def run_one(job: Job) -> None:
    """Run a job, and copy its log to standard error as it grows."""
    job.folder.mkdir(parents=True, exist_ok=True)
    with (job.folder / LOG).open("a+", encoding="utf-8", errors="replace", newline="") as log, _pool(1) as (pool, stop):
        future = pool.submit(job.run, {}, stop)
        while wait([future], timeout=0.5).not_done:
            # The traceback of a failure stays in the log.
            print(log.read().partition(FAILED)[0], end="", file=sys.stderr, flush=True)
        future.result()


def run_many(jobs: Sequence[Job], parallel: int, gpus: Sequence[str] = ()) -> int:
    """Run the unfinished jobs, sharing out `gpus`, and name each failure on standard error. Returns how many failed."""
    waiting = [job for job in jobs if not job.finished()]
    parallel = max(1, min(parallel, len(waiting)))
    # Left alone, each torch would take every core, and all would crawl.
    threads = {"OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS") or str(max(1, cores() // parallel))}
    failures, seats = 0, SimpleQueue[dict[str, str]]()
    for gpu in islice(cycle(gpus or [""]), parallel):
        seats.put(threads | ({"CUDA_VISIBLE_DEVICES": gpu} if gpu else {}))
    with progress_bar(len(jobs), len(waiting)) as bar, _pool(parallel) as (pool, stop):

        def run(job: Job, delay: float = 0) -> None:
            if not stop.wait(delay):
                seat = seats.get()
                try:
                    job.run(seat, stop)
                finally:
                    seats.put(seat)

        running = {pool.submit(run, job): job for job in waiting}
        while running:
            for future in wait(running, timeout=10, return_when=FIRST_COMPLETED).done:
                job, error = running.pop(future), future.exception()
                if isinstance(error, Busy):  # another sweep has it: come back to it last
                    running[pool.submit(run, job, 1)] = job
                    continue
                if error:
                    failures += 1
                    cause = error if isinstance(error, NrlibError) else f"{job.folder}: {first_line(error)}"
                    bar.write(f"nrlib: {cause}", file=sys.stderr)
                bar.update()
            bar.refresh()  # its clock shows that the sweep is alive
    return failures


def progress_bar(cells: int, waiting: int) -> tqdm:
    """The time left is from the mean pace, since parallel cells finish in bursts."""
    return tqdm(total=cells, initial=cells - waiting, unit="cell", smoothing=0)


def visible_gpus() -> list[str]:
    """The NVIDIA GPUs that this process may use, found without importing torch."""
    if "CUDA_VISIBLE_DEVICES" in os.environ:
        return [gpu for gpu in os.environ["CUDA_VISIBLE_DEVICES"].split(",") if gpu.strip() not in ("", "-1")]
    if not shutil.which("nvidia-smi"):
        return []
    found = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, check=False)
    return re.findall(r"^GPU (\d+):", found.stdout, re.MULTILINE)


@contextmanager
def _pool(size: int) -> Iterator[tuple[ThreadPoolExecutor, threading.Event]]:
    """Leaving early, as on Ctrl-C, ends every kernel and starts no more."""
    pool, stop = ThreadPoolExecutor(size), threading.Event()
    try:
        yield pool, stop
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)

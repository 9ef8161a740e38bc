"""Running jobs on this machine. Each thread only drives a kernel; the work is in the kernel's process."""

import os
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from queue import SimpleQueue

from tqdm import tqdm

from nrlib.errors import NrlibError, first_line
from nrlib.runs.folders import FAILED, LOG
from nrlib.runs.job import Busy, Job, unfinished
from nrlib.runs.machine import cores
from nrlib.storage import variables
from nrlib.storage.stages import StageBusy, is_being_trained


def run_one(job: Job, environment: Mapping[str, str] | None = None) -> None:
    """Run a job, and copy its log to standard error as it grows."""
    job.folder.mkdir(parents=True, exist_ok=True)
    with (job.folder / LOG).open("a+", encoding="utf-8", errors="replace", newline="") as log, _pool(1) as (pool, stop):
        future = pool.submit(job.run, environment or {}, stop)
        while wait([future], timeout=0.5).not_done:
            # The traceback of a failure stays in the log.
            print(log.read().partition(FAILED)[0], end="", file=sys.stderr, flush=True)
        future.result()


def run_many(jobs: Sequence[Job], parallel: int, gpus: Sequence[str] = ()) -> int:
    """Run the unfinished jobs, sharing out `gpus`, and name each failure on standard error. Returns how many failed.

    A job that needs a stage which another is training leaves its place to the rest, and starts again when that is done.
    """
    waiting = unfinished(jobs)
    parallel = max(1, min(parallel, len(waiting)))
    seats = SimpleQueue[dict[str, str]]()
    for gpu in islice(cycle(gpus or [""]), parallel):
        seats.put(cell_environment(parallel) | ({"CUDA_VISIBLE_DEVICES": gpu} if gpu else {}))
    failures = 0
    with progress_bar(len(jobs), len(waiting)) as bar, _pool(parallel) as (pool, stop):

        def run(job: Job, delay: float = 0) -> None:
            if not stop.wait(delay):
                seat = seats.get()
                try:
                    job.run(seat, stop)
                finally:
                    seats.put(seat)

        running = {pool.submit(run, job): job for job in waiting}
        parked: dict[Path, list[Job]] = {}  # by the lock of the stage that they need
        while running or parked:
            if not running:
                time.sleep(1)
            for future in wait(running, timeout=1 if parked else 10, return_when=FIRST_COMPLETED).done:
                job, error = running.pop(future), future.exception()
                if isinstance(error, Busy):  # another sweep has it: come back to it last
                    running[pool.submit(run, job, 1)] = job
                elif isinstance(error, StageBusy):
                    parked.setdefault(Path(str(error)), []).append(job)
                else:
                    bar.update()
                    if error:
                        failures += 1
                        cause = error if isinstance(error, NrlibError) else f"{job.folder}: {first_line(error)}"
                        bar.write(f"nrlib: {cause}", file=sys.stderr)
            running |= {pool.submit(run, job): job for job in released(parked)}
            bar.refresh()  # its clock shows that the sweep is alive
    return failures


def cell_environment(parallel: int) -> dict[str, str]:
    """The variables for one of `parallel` cells on a machine. Left alone, each torch would take every core."""
    threads = os.environ.get("OMP_NUM_THREADS") or str(max(1, cores() // parallel))
    return {"OMP_NUM_THREADS": threads, variables.STEP_ASIDE: "1"}


def released(parked: dict[Path, list[Job]]) -> list[Job]:
    """Take out the jobs whose stage nobody is training any more."""
    free = [lock for lock in parked if not is_being_trained(lock)]
    return [job for lock in free for job in parked.pop(lock)]


def progress_bar(cells: int, waiting: int) -> tqdm:
    """The time left is from the mean pace, since parallel cells finish in bursts."""
    return tqdm(total=cells, initial=cells - waiting, unit="cell", smoothing=0)


@contextmanager
def _pool(size: int) -> Iterator[tuple[ThreadPoolExecutor, threading.Event]]:
    """Leaving early, as on Ctrl-C, ends every kernel and starts no more."""
    pool, stop = ThreadPoolExecutor(size), threading.Event()
    try:
        yield pool, stop
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)

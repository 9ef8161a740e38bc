"""Running jobs on this machine. Each thread only drives a kernel; the work is in the kernel's process."""

import os
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import contextmanager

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


def run_many(jobs: Sequence[Job], parallel: int) -> int:
    """Run the unfinished jobs, naming each failure on standard error. Returns how many failed."""
    waiting = [job for job in jobs if not job.finished()]
    parallel = max(1, min(parallel, len(waiting)))
    # Left alone, each torch would take every core, and all would crawl.
    threads = {"OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS") or str(max(1, cores() // parallel))}
    failures = 0
    with tqdm(total=len(jobs), initial=len(jobs) - len(waiting), unit="cell") as bar, _pool(parallel) as (pool, stop):

        def run(job: Job, delay: float = 0) -> None:
            if not stop.wait(delay):
                job.run(threads, stop)

        running = {pool.submit(run, job): job for job in waiting}
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job, error = running.pop(future), future.exception()
                if isinstance(error, Busy):  # another sweep has it: come back to it last
                    running[pool.submit(run, job, 1)] = job
                    continue
                if error:
                    failures += 1
                    cause = error if isinstance(error, NrlibError) else f"{job.folder}: {first_line(error)}"
                    bar.write(f"nrlib: {cause}", file=sys.stderr)
                bar.update()
    return failures


@contextmanager
def _pool(size: int) -> Iterator[tuple[ThreadPoolExecutor, threading.Event]]:
    """Leaving early, as on Ctrl-C, ends every kernel and starts no more."""
    pool, stop = ThreadPoolExecutor(size), threading.Event()
    try:
        yield pool, stop
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)

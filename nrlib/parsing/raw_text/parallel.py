"""Sharing a stream of sentences among processes, in order and in flat memory."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import Any, TypeVar

from nrlib.errors import NrlibError

Item = TypeVar("Item")
Result = TypeVar("Result")

_BATCH = 16  # about 70 ms of parsing, beside which sending it costs little
_BATCHES_AHEAD = 8  # for each worker, so that none waits while the next document is read

_function: Callable[[Any], Any]  # set in each worker


def map_in_order(function: Callable[[Item], Result], items: Iterable[Item], jobs: int) -> Iterator[Result]:
    """Like `map`, in several processes. Unlike a pool's own `map`, it reads `items` only a little ahead.

    Args:
        function: It is sent to each worker once, so it may carry a model.
        items: Any number.
        jobs: How many processes, up to one for each core. With 1 the work stays in this process.
    """
    if not isinstance(jobs, int) or jobs < 1:
        raise NrlibError(f"jobs must be a whole number above 0, not {jobs!r}")
    if jobs == 1:
        return map(function, items)
    return _map_in_pool(function, iter(items), min(jobs, os.cpu_count() or 1))


def _map_in_pool(function: Callable[[Item], Result], items: Iterator[Item], workers: int) -> Iterator[Result]:
    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(function,))
    pending: deque[Future[list[Result]]] = deque()
    try:
        while batch := list(islice(items, _BATCH)):
            pending.append(pool.submit(_map_batch, batch))
            while pending and (pending[0].done() or len(pending) > _BATCHES_AHEAD * workers):
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenProcessPool:
        raise NrlibError(
            "a worker process died: it was killed, or memory ran out, "
            "or the script that started it lacks `if __name__ == '__main__':`"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C, by ending the pool
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """Otherwise a worker whose parent was killed would wait for work for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _map_batch(batch: list[Any]) -> list[Any]:
    return list(map(_function, batch))

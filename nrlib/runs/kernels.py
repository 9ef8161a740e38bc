"""One papermill execution, in a kernel of its own that can be ended from another thread."""

import logging
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from nbclient.exceptions import DeadKernelError

from nrlib.errors import NrlibError, first_line
from nrlib.storage.stages import StageBusy

_LONGEST_FOLDER = 60  # bytes; a socket's whole path may have about 100

# papermill's advice about parameters and formatters would repeat for every run, and ours are already checked.
logging.getLogger("papermill").setLevel(logging.CRITICAL)


def execute(
    notebook: str,
    target: Path,
    parameters: Mapping[str, Any],
    environment: Mapping[str, str],
    log: TextIO,
    time_limit: float,
    stop: threading.Event,
) -> None:
    """Run every cell of a notebook's JSON, saving `target` as it goes, or raise an error that says what ended it."""
    deadline = time.monotonic() + time_limit
    with _kernel(environment, log, deadline, stop) as kernel:
        try:
            executed = papermill.execute_notebook(
                nbformat.reads(notebook, 4),
                str(target).replace("{", "{{").replace("}", "}}"),  # papermill puts parameters in a path's braces
                dict(parameters),
                kernel_name="python3",
                progress_bar=False,
                km=kernel,
                stdout_file=log,
                stderr_file=log,
                start_timeout=300,
            )
        except papermill.PapermillExecutionError as error:
            if error.ename == StageBusy.__name__:
                raise StageBusy(error.evalue) from None
            kind = "" if error.ename == NrlibError.__name__ else f"{error.ename}: "
            raise NrlibError(f"{kind}{first_line(error.evalue)}") from error
        except (DeadKernelError, RuntimeError) as error:
            if stop.is_set():
                raise NrlibError("it was interrupted; a second call resumes it") from None
            if time.monotonic() >= deadline:
                raise NrlibError(f"it passed its time limit of {time_limit:g} s; a second call resumes it") from None
            raise NrlibError(f"the kernel died, perhaps out of memory ({first_line(error)})") from None
    if any(output.output_type == "error" for cell in executed.cells for output in cell.get("outputs", [])):
        raise NrlibError("the notebook exited before its end")  # papermill takes sys.exit(0) for success


@contextmanager
def _kernel(environment: Mapping[str, str], log: TextIO, deadline: float, stop: threading.Event) -> Iterator[Any]:
    too_long = sys.platform != "win32" and len(os.fsencode(tempfile.gettempdir())) > _LONGEST_FOLDER
    with tempfile.TemporaryDirectory(prefix="nrlib", dir="/tmp" if too_long else None) as sockets:
        # Parallel kernels race for TCP ports; files in a private folder cannot clash.
        address = {} if sys.platform == "win32" else {"transport": "ipc", "ip": f"{sockets}/k"}
        kernel = KernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),  # this Python, whatever else is called python3
            client_class="jupyter_client.asynchronous.AsyncKernelClient",
            connection_file=f"{sockets}/connection.json",
            **address,
        )
        kernel.start_kernel(
            extra_arguments=["--IPKernelApp.capture_fd_output=False", "--HistoryManager.enabled=False"],
            env={**os.environ, **environment},
            stdout=log,
            stderr=subprocess.STDOUT,
        )
        over = threading.Event()
        watchdog = threading.Thread(target=_watch, args=(kernel, deadline, stop, over), daemon=True)
        watchdog.start()
        try:
            yield kernel
        finally:
            over.set()
            watchdog.join()
            kernel.shutdown_kernel(now=True)


def _watch(kernel: Any, deadline: float, stop: threading.Event, over: threading.Event) -> None:
    while not over.wait(0.2):
        if stop.is_set() or time.monotonic() >= deadline:
            kernel.provisioner.process.kill()
            return

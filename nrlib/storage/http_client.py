"""HTTP downloads that try again after a passing failure, and wait when the server asks them to."""

import threading
import time
from http import HTTPStatus
from pathlib import Path

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

ATTEMPTS = 5
# All in seconds.
FIRST_WAIT = 0.5  # after a failure; it doubles with each attempt
RATE_LIMIT_WAIT = 60  # after a 429 with no Retry-After
LONGEST_WAIT = 600  # a server that asks for more ends the download
TIMEOUT = 30  # of silence

_CHUNK_BYTES = 1 << 16
_GONE = (HTTPStatus.NOT_FOUND, HTTPStatus.GONE, HTTPStatus.UNAVAILABLE_FOR_LEGAL_REASONS)


class TransferError(Exception):
    """A download failed. The message is the HTTP status, or what happened to the connection."""


class NotFoundError(TransferError):
    """The file is not there."""


class _PassingError(TransferError):
    """Another attempt may succeed."""


class Client:
    """Downloads for several threads. A rate limit is on them all, so when the server tells one to wait, all do."""

    def __init__(self) -> None:
        self._session = requests.Session()
        self._cancelled = threading.Event()
        self._lock = threading.Lock()
        self._paused_until = 0.0  # on the monotonic clock

    def download(self, url: str, target: Path) -> None:
        """Write the body at `url` to the file `target`, or raise `TransferError`."""
        for attempt in range(1, ATTEMPTS + 1):
            self._wait_for_turn()
            try:
                return self._attempt(url, target)
            except _PassingError as error:
                if attempt == ATTEMPTS:
                    raise TransferError(f"{error}, in {ATTEMPTS} attempts") from error
            self._cancelled.wait(FIRST_WAIT * 2 ** (attempt - 1))

    def cancel(self) -> None:
        """Make every download give up at its next wait or chunk."""
        self._cancelled.set()

    def close(self) -> None:
        """Close the connections that were kept for reuse."""
        self._session.close()

    def _attempt(self, url: str, target: Path) -> None:
        try:
            with self._session.get(url, stream=True, timeout=TIMEOUT) as response, target.open("wb") as file:
                self._check_status(response)
                for chunk in response.iter_content(_CHUNK_BYTES):
                    self._stop_if_cancelled()
                    file.write(chunk)
        except requests.Timeout as error:
            raise _PassingError(f"no answer within {TIMEOUT} s") from error
        except requests.exceptions.SSLError as error:
            raise _PassingError("no secure connection: check the proxy and its certificate") from error
        except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError) as error:
            raise _PassingError("the connection failed or broke: check the network") from error
        except requests.RequestException as error:
            raise TransferError(type(error).__name__) from error

    def _check_status(self, response: requests.Response) -> None:
        if response.ok:
            return
        status = f"HTTP {response.status_code} {response.reason}".strip()
        if response.status_code in _GONE:
            raise NotFoundError(status)
        wait = _requested_wait(response)
        if wait is not None:
            if wait > LONGEST_WAIT:
                raise TransferError(f"{status}, and the server asks for a wait of {wait / 60:.0f} minutes")
            with self._lock:
                self._paused_until = max(self._paused_until, time.monotonic() + wait)
            raise _PassingError(status)
        if response.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise _PassingError(status)
        raise TransferError(status)

    def _wait_for_turn(self) -> None:
        self._stop_if_cancelled()
        while (seconds := self._paused_until - time.monotonic()) > 0:  # another thread may lengthen the pause
            self._cancelled.wait(seconds)
            self._stop_if_cancelled()

    def _stop_if_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise TransferError("cancelled")


def _requested_wait(response: requests.Response) -> float | None:
    """The seconds that the server asks for, if it does. Retry-After holds either a number or a date."""
    try:
        return Retry().parse_retry_after(response.headers["Retry-After"])
    except (KeyError, InvalidHeader):
        return RATE_LIMIT_WAIT if response.status_code == HTTPStatus.TOO_MANY_REQUESTS else None

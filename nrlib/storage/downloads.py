"""Pinned files from GitHub or its mirror, kept in the cache.

A file enters the cache only whole and verified. So a download that is interrupted resumes with the files that it lacks.
"""

import hashlib
import os
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from nrlib.errors import NrlibError
from nrlib.storage.files import cache_folder, replacing, user_path
from nrlib.storage.http_client import Client, NotFoundError, TransferError
from nrlib.storage.progress import progress_bar

ARCHIVE_HOST = "https://github.com"
FILE_HOST = "https://raw.githubusercontent.com"
AT_ONCE = 8  # files in flight
_NAMED = 5  # failed files that an error names
_USE_A_MIRROR = "set NRLIB_MIRROR to a folder or URL that holds a copy"


class PinnedFile(NamedTuple):
    """One file of one commit on GitHub."""

    repository: str  # OWNER/REPO
    commit: str
    path: str  # within the repository, not percent-encoded
    sha256: str  # of its contents


class _Download(NamedTuple):
    host: str
    name: str  # its path under the host, the mirror and the cache alike
    verify: Callable[[Path], bool]


class _BadFileError(NrlibError):
    """One file is missing or changed, which says nothing about the others."""


def github_files(rows: Sequence[PinnedFile]) -> list[Path]:
    """Download the files that the cache lacks, several at once and with a progress bar.

    Args:
        rows: The files. Any tuples of repository, commit, path and SHA-256 will do.

    Returns:
        Each file's path in the cache, in the order of `rows`.

    Raises:
        NrlibError: If the server is out of reach, or a file has vanished or changed. What did arrive is kept.
    """
    downloads = [
        _Download(FILE_HOST, f"{repository}/{commit}/{path}", partial(_has_sha256, sha256))
        for repository, commit, path, sha256 in rows
    ]
    return _cached(downloads)


def github_archive(repository: str, commit: str, verify: Callable[[Path], bool]) -> Path:
    """Download the archive of a commit, unless the cache has it.

    Args:
        repository: OWNER/REPO on GitHub.
        commit: The commit's hash.
        verify: Whether an archive has the right contents. GitHub's archives are not byte-stable, so no hash can tell.

    Returns:
        The path of the `.tar.gz` file in the cache.
    """
    download = _Download(ARCHIVE_HOST, f"{repository}/archive/{commit}.tar.gz", verify)
    return _cached([download])[0]


def _has_sha256(expected: str, path: Path) -> bool:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == expected


def _cached(downloads: list[_Download]) -> list[Path]:
    cache = cache_folder()
    paths = [cache / download.name for download in downloads]
    missing = {
        path: download
        for path, download in zip(paths, downloads, strict=True)
        if not (path.is_file() and download.verify(path))
    }
    if missing:
        _fetch_all(missing)
    return paths


def _fetch_all(downloads: dict[Path, _Download]) -> None:
    """A bad file is reported after the others have arrived. Any other failure stops them all."""
    client = Client()
    pool = ThreadPoolExecutor(AT_ONCE)
    try:
        futures = [pool.submit(_fetch, client, download, path) for path, download in downloads.items()]
        with progress_bar("downloading", total=len(futures), unit="file") as bar:
            for future in as_completed(futures):
                if not isinstance(future.exception(), _BadFileError):
                    future.result()
                bar.update()
    finally:
        client.cancel()  # or Ctrl-C would have to sit out every wait
        pool.shutdown(cancel_futures=True)
        client.close()

    failures = [str(future.exception()) for future in futures if future.exception()]
    if failures:
        unnamed = f"; and {len(failures) - _NAMED:,} more files" if len(failures) > _NAMED else ""
        raise NrlibError(f"{'; '.join(failures[:_NAMED])}{unnamed}: {_USE_A_MIRROR} of what GitHub had at that commit")


def _fetch(client: Client, download: _Download, path: Path) -> None:
    origin = os.environ.get("NRLIB_MIRROR") or download.host
    source = f"{origin.rstrip('/')}/{download.name}"
    try:
        with replacing(path) as arriving:
            if origin.startswith(("http://", "https://")):
                client.download(f"{origin.rstrip('/')}/{quote(download.name)}", arriving)
            else:
                _copy(user_path(origin) / download.name, arriving)
            if not download.verify(arriving):
                raise _BadFileError(f"{source} does not hold the pinned contents")
    except NotFoundError as error:
        raise _BadFileError(f"cannot get {source}, which is not there ({error})") from error
    except TransferError as error:
        raise NrlibError(f"cannot get {source} ({error}): run this again to resume, or {_USE_A_MIRROR}") from error
    except OSError as error:
        raise NrlibError(f"cannot write {path} ({error.strerror}): set NRLIB_CACHE to another folder") from error


def _copy(source: Path, target: Path) -> None:
    try:
        file = source.open("rb")
    except OSError as error:
        raise NotFoundError(error.strerror) from error
    with file, target.open("wb") as copy:
        shutil.copyfileobj(file, copy)

"""Pinned files from GitHub or its mirror, models from Hugging Face, and the cache that keeps them."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

import pooch

from nrlib.errors import NrlibError
from nrlib.storage.files import cache_folder, replacing


def github_archive(repository: str, commit: str, verify: Callable[[Path], bool]) -> Path:
    """The cached archive of a commit. GitHub's archives are not byte-stable, so `verify` judges the contents."""
    return _pinned("https://github.com", f"{repository}/archive/{commit}.tar.gz", verify)


def github_file(repository: str, commit: str, path: str, sha256: str) -> Path:
    """The cached copy of one file of a commit."""
    name = f"{repository}/{commit}/{path}"
    return _pinned("https://raw.githubusercontent.com", name, lambda file: pooch.file_hash(file) == sha256)


def _pinned(host: str, name: str, verify: Callable[[Path], bool]) -> Path:
    path = cache_folder() / name
    if path.exists() and verify(path):
        return path
    source = f"{(os.environ.get('NRLIB_MIRROR') or host).rstrip('/')}/{name}"
    with replacing(path) as partial:
        _fetch(source, partial)
        if not verify(partial):
            raise NrlibError(f"{source} does not hold the pinned contents: replace it with GitHub's {name}")
    return path


def _fetch(source: str, target: Path) -> None:
    try:
        if source.startswith(("http://", "https://")):
            pooch.HTTPDownloader(timeout=30)(source, str(target), None)
        else:
            shutil.copyfile(Path(source).expanduser(), target)
    except OSError as error:
        raise NrlibError(
            f"cannot get {source} ({error.strerror or type(error).__name__}): "
            "check the network, or set NRLIB_MIRROR to a folder or URL that holds a copy"
        ) from error

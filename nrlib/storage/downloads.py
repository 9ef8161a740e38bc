"""Pinned files from GitHub or its mirror, models from Hugging Face, and the cache that keeps them."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import pooch

from nrlib.errors import NrlibError, first_line
from nrlib.storage.files import replacing

T = TypeVar("T")


def cache_folder() -> Path:
    return Path(os.environ.get("NRLIB_CACHE") or pooch.os_cache("nrlib")).expanduser()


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


def from_hub(load: Callable[..., T], name: str, **options: object) -> T:
    """Call a `from_pretrained` on a Hugging Face name or a folder; a failure becomes one line of advice."""
    try:
        with quiet_transformers():
            return load(name, **options)
    except (OSError, ValueError, ImportError) as error:
        raise NrlibError(
            f"cannot load the model {name!r}: check the name and the network, "
            f"or give a folder that holds it ({first_line(error)})"
        ) from error


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hide the bar and the report of unused heads that transformers prints for every model it loads."""
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()

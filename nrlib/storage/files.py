"""Where the bundled notebooks and data are, and how files are read and replaced."""

import codecs
import io
import json
import os
import sys
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import platformdirs

from nrlib.errors import NrlibError

PACKAGE = Path(__file__).parent.parent
# A wheel carries both folders inside the package; a checkout has them beside it.
_ROOT = PACKAGE / "_bundled" if (PACKAGE / "_bundled").is_dir() else PACKAGE.parent
NOTEBOOKS = _ROOT / "notebooks"
DATA = _ROOT / "data"
# Files saved as "Shift_JIS" use Windows' superset of it, and those saved as "UTF-8" may start with a byte order mark.
_AS_SAVED = {"shift_jis": "cp932", "utf-8": "utf-8-sig"}


def user_path(path: Path | str) -> Path:
    """The file or folder that a user means.

    Commands are typed in a project's top folder, while JupyterLab starts a kernel in `notebooks/` below it.
    So there, a relative path is taken from the top folder, unless it starts with `..` or names something nearer.
    """
    path, here = Path(path).expanduser(), Path.cwd()
    if path.is_absolute() or path.exists() or path.parts[0] == "..":
        return path
    for folder in (here, *here.parents):
        if folder.name == "notebooks" and any((folder.parent / mark).exists() for mark in (path.parts[0], "run.py")):
            return folder.parent / path
    return path


def cache_folder() -> Path:
    """Where downloads and trained stages are kept."""
    return user_path(os.environ.get("NRLIB_CACHE") or platformdirs.user_cache_dir("nrlib"))


def read_text(path: Path, limit_mb: int) -> str:
    """A UTF-8 file's text, with or without a byte order mark, whatever its line ends."""
    try:
        if path.stat().st_size > limit_mb * 1_000_000:
            raise NrlibError(f"{path} is over the limit of {limit_mb} MB for such a file")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise NrlibError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise NrlibError(f"{path} is not UTF-8 (byte {error.start}): save it as UTF-8") from error


def open_text(path: Path | str, encoding: str, errors: str = "strict") -> IO[str]:
    """`-` is standard input."""
    try:
        binary = sys.stdin.buffer if path == "-" else user_path(path).open("rb")
    except OSError as error:
        raise NrlibError(f"cannot read {path}: {error.strerror}") from None
    return io.TextIOWrapper(binary, codec(encoding), errors)


def codec(encoding: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError:
        raise NrlibError(f"unknown encoding {encoding!r}: try utf-8, shift_jis or euc_jp") from None
    return _AS_SAVED.get(name := codecs.lookup(encoding).name, name)


def files_under(path: Path | str, suffixes: Collection[str]) -> list[Path]:
    """The file itself, or the files under a folder in order of name, that have one of the suffixes."""
    path = user_path(path)
    if not path.exists():
        raise NrlibError(f"there is no file or folder {path}")
    found = sorted(path.rglob("*")) if path.is_dir() else [path]
    # Hidden files are editors' and Jupyter's copies, which would count sentences twice.
    shown = [file for file in found if not any(part.startswith(".") for part in file.relative_to(path).parts)]
    if not (files := [file for file in shown if file.suffix.lower() in suffixes and file.is_file()]):
        raise NrlibError(f"found no {' or '.join(suffixes)} file at {path}")
    return files


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a file to write, which then takes `path`'s place: a kill leaves the old file or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        partial.touch()
        usual = partial.stat().st_mode
        yield partial
        if partial.stat().st_mode != usual:  # safetensors writes files that only their owner may read
            partial.chmod(usual)
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read_json(path: Path) -> Any:
    """A file that `write_json` wrote."""
    return json.loads(path.read_text(encoding="utf-8"))


def write_json(path: Path, content: Any) -> None:
    """Replace a file with indented JSON."""
    text = json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False)
    with replacing(path) as partial:
        partial.write_text(text + "\n", encoding="utf-8")

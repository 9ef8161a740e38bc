"""Fingerprints of source code and of files: equal ones mean that nothing which could change a result has changed.

Comments, docstrings and layout are prose, so they leave a fingerprint as it is. So does the version of Python.
"""

import ast
import hashlib
import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from nrlib.errors import NrlibError

MAX_FILES = 500_000  # in one folder
_MAGIC = re.compile(r"^([ \t]*)([%!].*)$", re.MULTILINE)  # IPython's lines, such as %time and !ls


def digest(value: object, length: int = 8) -> str:
    """The first `length` hexadecimal digits of the SHA-256 of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:length]


def parse_cell(source: str) -> ast.Module:
    """The syntax tree of a module or a notebook's cell. What Python cannot read stands in it as text."""
    without_magics = _MAGIC.sub(lambda line: f"{line[1]}magic({line[2]!r})", source)
    for attempt in (source, without_magics):
        try:
            return ast.parse(attempt)
        except (SyntaxError, ValueError):
            continue
    return ast.parse(f"unreadable({source!r})")


def meaning(node: Any) -> Any:
    """A syntax tree as lists and text, without docstrings, and without the empty fields that Python's versions add."""
    if isinstance(node, list):
        return [meaning(item) for item in node if not _is_docstring(item)]
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if not isinstance(node, ast.AST):
        return node
    fields = {name: meaning(value) for name, value in ast.iter_fields(node)}
    return [type(node).__name__, {name: value for name, value in fields.items() if value not in (None, [])}]


def source_fingerprint(path: Path) -> str:
    """Of a Python file, or of all those under a folder."""
    files = sorted(path.rglob("*.py")) if path.is_dir() else [path]
    return digest({file.relative_to(path).as_posix(): _of_source(file.read_bytes()) for file in files})


def content_fingerprint(path: Path, ignored: Callable[[Path], bool] = lambda _: False) -> str:
    """Of a file's bytes, or of the names and bytes of the files under a folder, less hidden and `ignored` ones."""
    contents = {}
    for count, file in enumerate(_files(path, ignored) if path.is_dir() else [path], 1):
        if count > MAX_FILES:
            raise NrlibError(f"{path} holds over {MAX_FILES:,} files, the limit for a folder that a parameter names")
        with file.open("rb") as stream:
            contents[file.relative_to(path).as_posix()] = hashlib.file_digest(stream, "sha256").hexdigest()
    return digest(contents, 16)


@cache
def _of_source(source: bytes) -> str:
    return digest(meaning(parse_cell(source.decode("utf-8-sig", errors="replace"))), 64)


def _files(folder: Path, ignored: Callable[[Path], bool]) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.name.startswith(".") or path.name == "__pycache__" or ignored(path):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not folder.resolve().is_relative_to(path.resolve()):  # a link upwards would loop
            yield from _files(path, ignored)


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)

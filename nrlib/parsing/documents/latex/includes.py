"""The files that a LaTeX document includes."""

import os
from pathlib import Path

from nrlib.errors import NrlibError
from nrlib.parsing.documents.pieces import MAX_DEPTH, Source
from nrlib.storage.files import open_text

_LEAST_COST = 1_000  # characters that even an empty file counts as, which bounds the number of inclusions


class Includes:
    """Opens files within the folder of the document at `path`, up to `allowance` characters in all."""

    def __init__(self, path: Path | None, name: str, encoding: str, allowance: int) -> None:
        self._folder = path.parent if path else None
        self._shown_folder = Path(name).parent  # as the user wrote it
        self._encoding = encoding
        self._allowance = allowance
        self._open = [path] if path else []  # the files being read, outermost first
        self._sources: dict[Path, Source] = {}

    def open(self, name: str, suffix: str) -> Source | None:
        """The file that `\\input{name}` means, or None if it is being read already. `close` must follow a file.

        Raises:
            NrlibError: With the reason why it cannot be read.
        """
        path = self._find(name, suffix)
        if any(path.samefile(other) for other in self._open):
            return None
        if len(self._open) > MAX_DEPTH:
            raise NrlibError(f"cannot include {name}: files include each other over {MAX_DEPTH} levels deep")
        if path not in self._sources and self._allowance > 0:
            self._sources[path] = self._read(path)
        self._allowance -= max(_LEAST_COST, len(self._sources[path].text)) if path in self._sources else 1
        if self._allowance < 0:
            raise NrlibError(f"cannot include {name}: the document would be over the limit for one file")
        self._open.append(path)
        return self._sources[path]

    def close(self) -> None:
        self._open.pop()

    def _find(self, name: str, suffix: str) -> Path:
        """TeX looks beside the main file. The subfiles and import packages look beside the including one too."""
        if not self._folder:
            raise NrlibError(f"cannot include {name}: only a document that is read from a file has a folder")
        candidates = [
            Path(os.path.normpath(folder / file_name))
            for folder in (self._folder, self._open[-1].parent)
            for file_name in (name + suffix, name)
        ]
        try:
            inside = [path for path in candidates if path.resolve().is_relative_to(self._folder.resolve())]
            found = next((path for path in inside if path.is_file()), None)
        except (OSError, ValueError, RuntimeError):  # a name that no file can have, or a loop of links
            inside, found = candidates, None
        if not found:
            cause = "there is no such file" if inside else "it is outside the document's folder"
            raise NrlibError(f"cannot include {name}: {cause}")
        return found

    def _read(self, path: Path) -> Source:
        name = str(self._shown_folder / os.path.relpath(path, self._folder))
        try:
            with open_text(path, self._encoding) as file:
                return Source(name, file.read(self._allowance + 1))
        except UnicodeError:
            raise NrlibError(f"cannot include {name}: it is not {self._encoding} text, so check --encoding") from None

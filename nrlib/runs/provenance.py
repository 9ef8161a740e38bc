"""What made a run: its notebook's code, nrlib's code and data, and the files that its parameters name."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, TypedDict

from nrlib.runs.folders import LOCK, LOG, RESULT, SLURM, is_scaffolding
from nrlib.runs.notebooks import Notebook, imported_names
from nrlib.runs.results import read_result
from nrlib.storage.files import DATA, PACKAGE, user_path
from nrlib.storage.fingerprints import content_fingerprint, digest, parse_cell, source_fingerprint

_BUNDLED = ("models", "papers", "agreement", "unlabelled", "*treebank*", "*documents.tsv")  # in data/
_NO_FILES = ("profile", "device")
_OUTPUT = "save_"  # starts the name of a setting that says where to write


class MadeBy(TypedDict):
    """Fingerprints, as `result.json` holds them."""

    notebook: str
    summary: str | None  # the notebook's summary cells, if they ran
    nrlib: str
    data: str  # nrlib's bundled treebanks and models
    modules: dict[str, str]  # the user's own, which the notebook imports
    inputs: dict[str, str]  # by the text of the parameter that names each


def code_version(made_by: MadeBy) -> str:
    """One short name for all the code. Inputs are left out, since a sweep's cells may name different ones."""
    return digest([made_by["notebook"], made_by["nrlib"], made_by["data"], made_by["modules"]])


class Survey:
    """The present state of what a notebook's runs depend on. Each file is read once, so make a new one to look again.

    `output` is where the runs write. What they write is no part of any input.
    """

    def __init__(self, notebook: Notebook, output: Path) -> None:
        self._notebook = notebook
        self._output = output.resolve()
        self._inputs: dict[str, str | None] = {}

    def made_by(self, settings: Mapping[str, Any]) -> MadeBy:
        """What a run with these settings would be made by now."""
        return {**self._code, "inputs": self.inputs(settings)}

    def inputs(self, settings: Mapping[str, Any]) -> dict[str, str]:
        """The fingerprint of each file or folder that a setting names."""
        settings = {**self._notebook.profile_defaults(settings.get("profile", "")), **settings}
        choices = [name for name, parameter in self._notebook.parameters.items() if parameter.choices]
        others = (*choices, *_NO_FILES)
        values = [value for name, value in settings.items() if name not in others and not name.startswith(_OUTPUT)]
        return {text: found for text in _texts(values) if (found := self._input(text))}

    def changes(self, stored: MadeBy | None, settings: Mapping[str, Any]) -> list[str]:
        """How the present differs from what made a stored run, in words."""
        if stored is None:
            return ["an earlier nrlib stored it, so its code version is unknown"]
        now: Mapping[str, Any] = self._code
        then: Mapping[str, Any] = stored
        parts = {"notebook": "the notebook's code", "nrlib": "nrlib's code", "data": "nrlib's bundled data"}
        changed = [words for part, words in parts.items() if then[part] != now[part]]
        if then.get("summary") and now["summary"] and then["summary"] != now["summary"]:
            changed.append("the code of the notebook's summary")
        for name in {**then["modules"], **now["modules"]}:
            if then["modules"].get(name) != now["modules"].get(name):
                changed.append(f"the module {name}")
        for text in {**then["inputs"], **self.inputs(settings)}:
            if then["inputs"].get(text) != self._input(text):
                changed.append(f"the content of {text}")
        return [f"{words} has changed" for words in changed]

    @cached_property
    def _code(self) -> MadeBy:
        return {
            "notebook": self._notebook.code_digest,
            "summary": self._notebook.summary_digest,
            "nrlib": source_fingerprint(PACKAGE),
            "data": content_fingerprint(DATA, _is_not_bundled),
            "modules": _own_modules(self._notebook.imports),
            "inputs": {},
        }

    def _input(self, text: str) -> str | None:
        if text not in self._inputs:
            path = _named_path(text)
            self._inputs[text] = content_fingerprint(path, self._is_output) if path else None
        return self._inputs[text]

    def _is_output(self, path: Path) -> bool:
        if is_scaffolding(path) or (path.name == self._output.name and path.resolve() == self._output):
            return True
        if path.parent.resolve() != self._output:
            return False
        # The runs write into the very folder that a setting names.
        result = self._output / RESULT
        products = read_result(result)["files"] if result.exists() else []
        return path.name in (RESULT, SLURM, *products) or (path / LOCK).exists() or (path / LOG).exists()


def _is_not_bundled(path: Path) -> bool:
    return path.parent == DATA and not any(path.match(pattern) for pattern in _BUNDLED)


def _texts(values: Iterable[Any]) -> Iterator[str]:
    for value in values:
        if isinstance(value, str):
            yield value
        elif isinstance(value, list | tuple | dict):
            yield from _texts(value.values() if isinstance(value, dict) else value)


def _named_path(text: str) -> Path | None:
    if not text.startswith(".") and not any(character.isalnum() for character in text):
        return None  # an operator such as / or ~, or nothing at all
    try:
        path = user_path(text)
        return path if path.is_file() or path.is_dir() else None
    except (OSError, ValueError, RuntimeError):  # too long for a path, a NUL, or the home of no user
        return None


def _own_modules(imports: Iterable[str]) -> dict[str, str]:
    """The imported modules and packages that lie in the working folder, and those that they import in turn."""
    found: dict[str, str] = {}
    waiting = set(imports) - {"nrlib"}
    while waiting:
        name = waiting.pop()
        files = [Path(f"{name}.py")] if Path(f"{name}.py").is_file() else list(Path(name).rglob("*.py"))
        if files:
            found[name] = source_fingerprint(Path(name) if Path(name).is_dir() else files[0])
            trees: list[ast.Module] = [parse_cell(file.read_text("utf-8-sig", errors="replace")) for file in files]
            waiting |= imported_names(trees) - {"nrlib", *found}
    return found

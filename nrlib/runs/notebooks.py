"""Finding a notebook, and checking parameters against its `parameters` cell."""

import ast
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nrlib.errors import NrlibError, unknown
from nrlib.runs.parameters import Parameter, declared
from nrlib.storage.files import NOTEBOOKS, read_text

MAX_NOTEBOOK_MB = 200


@dataclass(frozen=True)
class Notebook:
    path: Path
    parameters: dict[str, Parameter]
    code_digest: str

    @classmethod
    def find(cls, name: str, beside: Path = Path()) -> "Notebook":
        """`name` is a path (from `beside`), or the name or number of a bundled notebook."""
        if (path := beside / Path(name).expanduser()).suffix == ".ipynb" and path.is_file():
            return cls._read(path)
        bundled = {path.stem: path for path in sorted(NOTEBOOKS.glob("*.ipynb"))}
        for stem, path in bundled.items():
            if name in (stem, path.name, f"notebooks/{path.name}") or (name and name.zfill(2) == stem[:2]):
                return cls._read(path)
        raise unknown("notebook", name, bundled)

    @classmethod
    def _read(cls, path: Path) -> "Notebook":
        try:
            cells = [c for c in json.loads(read_text(path, MAX_NOTEBOOK_MB))["cells"] if c["cell_type"] == "code"]
            tagged = [c for c in cells if "parameters" in c["metadata"].get("tags", [])]
            parameters = declared(ast.parse("".join(tagged[0]["source"]))) if tagged else {}
            code = "\n".join("".join(cell["source"]) for cell in cells)
        except (json.JSONDecodeError, KeyError, TypeError) as error:
            raise NrlibError(f"{path} is not a Jupyter notebook ({type(error).__name__}: {error})") from None
        except (SyntaxError, ValueError) as error:
            raise NrlibError(f"the parameters cell of {path} may only assign literals: {error}") from None
        return cls(path.resolve(), parameters, hashlib.sha256(code.encode()).hexdigest())

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def defaults(self) -> dict[str, Any]:
        """A default of None means that the profile decides, so it is left out."""
        return {name: p.default for name, p in self.parameters.items() if p.default is not None}

    def check(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The given values in their parameters' types. papermill itself would only warn, and run on defaults."""
        for name in given:
            if not self.parameters:
                raise NrlibError(f"unknown parameter {name!r}: {self.name} has no cell tagged 'parameters'")
            if name not in self.parameters:
                raise unknown("parameter", name, self.parameters)
        return {name: self.parameters[name].convert(value) for name, value in given.items()}

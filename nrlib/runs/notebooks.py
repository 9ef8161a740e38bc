"""Finding a notebook, and checking parameters against its `parameters` cell."""

import ast
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

from nrlib.errors import NrlibError, unknown
from nrlib.runs.parameters import Parameter, declared
from nrlib.storage.files import NOTEBOOKS, read_text
from nrlib.storage.fingerprints import digest, meaning, parse_cell

MAX_NOTEBOOK_MB = 200
SUMMARY = "summary"  # the tag of cells that tabulate a whole sweep


@dataclass(frozen=True)
class Notebook:
    """A notebook as it was when it was found. An edit during a sweep therefore reaches none of its cells."""

    path: Path
    content: str  # its JSON, without outputs
    parameters: dict[str, Parameter]
    code_digest: str  # without the summary cells
    summary_digest: str | None  # None if they are left out
    imports: frozenset[str]

    @classmethod
    def find(cls, name: str, beside: Path = Path(), *, summary: bool = True) -> "Notebook":
        """`name` is a path (from `beside`), or the name or number of a bundled notebook.

        Without `summary`, the cells with that tag are left out, as they are in each run of a sweep.
        """
        if (path := beside / Path(name).expanduser()).suffix == ".ipynb" and path.is_file():
            return cls._read(path, summary)
        bundled = {path.stem: path for path in sorted(NOTEBOOKS.glob("*.ipynb"))}
        for stem, path in bundled.items():
            number = stem[:2]
            if name in (stem, path.name, f"notebooks/{path.name}", number, number.removeprefix("0")):
                return cls._read(path, summary)
        raise unknown("notebook", name, bundled)

    @classmethod
    def _read(cls, path: Path, summary: bool) -> "Notebook":
        try:
            content = json.loads(read_text(path, MAX_NOTEBOOK_MB))
            content["cells"] = [cell for cell in content["cells"] if summary or SUMMARY not in _tags(cell)]
            cells = [cell for cell in content["cells"] if cell["cell_type"] == "code"]
            for cell in cells:
                cell["outputs"] = []
            tagged = [cell for cell in cells if "parameters" in _tags(cell)]
            parameters = declared(ast.parse("".join(tagged[0]["source"]))) if tagged else {}
            trees = [parse_cell("".join(cell["source"])) for cell in cells]
            in_summary = [SUMMARY in _tags(cell) for cell in cells]
        except (json.JSONDecodeError, KeyError, TypeError) as error:
            raise NrlibError(f"{path} is not a Jupyter notebook ({type(error).__name__}: {error})") from None
        except (SyntaxError, ValueError) as error:
            raise NrlibError(f"the parameters cell of {path} may only assign literals: {error}") from None
        return cls(
            path=path.resolve(),
            content=json.dumps(content),
            parameters=parameters,
            code_digest=_digest(tree for tree, tagged in zip(trees, in_summary, strict=True) if not tagged),
            summary_digest=_digest(compress(trees, in_summary)) if summary else None,
            imports=imported_names(trees),
        )

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def defaults(self) -> dict[str, Any]:
        """The defaults that no profile decides."""
        return {name: p.default for name, p in self.parameters.items() if p.default is not None}

    def profile_defaults(self, profile: str) -> dict[str, Any]:
        """What `by_profile` gives under a profile. A value that only the running notebook knows is None."""
        tables = {name: parameter.by_profile for name, parameter in self.parameters.items() if parameter.by_profile}
        return {name: table.get(profile, table.get("laptop")) for name, table in tables.items()}

    def check(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The given values in their parameters' types. papermill itself would only warn, and run on defaults."""
        for name in given:
            if not self.parameters:
                raise NrlibError(f"unknown parameter {name!r}: {self.name} has no cell tagged 'parameters'")
            if name not in self.parameters:
                raise unknown("parameter", name, self.parameters)
        return {name: self.parameters[name].convert(value) for name, value in given.items()}


def imported_names(trees: Iterable[ast.Module]) -> frozenset[str]:
    """The top-level packages and modules that some code imports."""
    names = set()
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.add(node.module)
    return frozenset(name.partition(".")[0] for name in names)


def _tags(cell: dict[str, Any]) -> list[str]:
    return cell["metadata"].get("tags", [])


def _digest(trees: Iterable[ast.Module]) -> str:
    return digest(meaning([statement for tree in trees for statement in tree.body]))

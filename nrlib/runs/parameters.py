"""The types of a notebook's parameters, read from their annotations or defaults."""

import ast
import inspect
import json
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from nrlib.errors import NrlibError, unknown
from nrlib.storage.fingerprints import parse_cell

_KINDS = {
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "str": "text",
    "list": "a list such as [1, 2]",
    "dict": 'a table such as {"a": 1}',
}


@dataclass(frozen=True)
class Parameter:
    name: str
    default: Any
    kind: str  # a key of _KINDS; any other accepts every value
    choices: tuple[Any, ...] = ()  # from Literal[...]
    item: "Parameter | None" = None  # from list[...]
    by_profile: Mapping[str, Any] = field(default_factory=dict)  # those of its profiles' defaults that are literals

    def convert(self, given: Any) -> Any:
        """`given` may be text from the command line, or a value from a sweep file."""
        value = _decoded(given) if isinstance(given, str) and self.kind != "str" else given
        if self.kind == "list" and type(value) is tuple:
            value = list(value)
        if self.kind == "float" and type(value) is int:
            value = float(value)
        if self.kind == "int" and type(value) is float and value.is_integer():
            value = int(value)
        wrong = self.kind in _KINDS and type(value).__name__ != self.kind
        if wrong or (isinstance(value, float) and not math.isfinite(value)):
            raise NrlibError(f"parameter {self.name!r} takes {_KINDS.get(self.kind, 'a number')}, not {given!r}")
        if self.choices and value not in self.choices:
            raise unknown(self.name, given, self.choices)
        return [self.item.convert(part) for part in value] if self.item else value


def declared(cell: ast.Module) -> dict[str, Parameter]:
    """papermill's own reader misses `x: int | None`, and any line with a second `=`."""
    parameters = {}
    for statement in cell.body:
        match statement:
            case ast.AnnAssign(target=ast.Name(name), annotation=annotation, value=ast.expr() as value):
                parameter = _annotated(name, _literal(name, value), annotation)
                parameters[name] = replace(parameter, by_profile=_by_profile(value))
            case ast.Assign(targets=[ast.Name(name)], value=value):
                default = _literal(name, value)
                parameters[name] = Parameter(name, default, type(default).__name__)
    return parameters


def annotated(namespace: Mapping[str, Any]) -> dict[str, Parameter]:
    """The variables of a running notebook that have a type annotation, from its `globals()`."""
    annotations = namespace.get("__annotations__")
    if annotations is None:  # from Python 3.14 a notebook keeps none, so they are read from the cells that have run
        statements = [statement for cell in namespace.get("In", []) for statement in parse_cell(cell).body]
        assignments = [statement for statement in statements if isinstance(statement, ast.AnnAssign)]
        annotations = {ast.unparse(line.target): ast.unparse(line.annotation) for line in assignments}
    parameters = {}
    for name, annotation in annotations.items():
        with suppress(SyntaxError):  # an annotation that is no type
            text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
            parameters[name] = _annotated(name, None, ast.parse(text, mode="eval").body)
    return {name: parameter for name, parameter in parameters.items() if name in namespace}


def _literal(name: str, value: ast.expr) -> Any:
    """A computed default would stay stale when papermill changes what it was computed from."""
    match value:
        case ast.Call(func=ast.Name("by_profile")):
            return None  # the notebook picks it once it knows the profile
    try:
        return json.loads(json.dumps(ast.literal_eval(value)))  # as result.json will hold it
    except (ValueError, TypeError):
        raise ValueError(f"{name} = {ast.unparse(value)}") from None


def _by_profile(value: ast.expr) -> dict[str, Any]:
    keywords = value.keywords if isinstance(value, ast.Call) else []
    return {str(word.arg): word.value.value if isinstance(word.value, ast.Constant) else None for word in keywords}


def _annotated(name: str, default: Any, annotation: ast.expr) -> Parameter:
    match annotation:
        case ast.BinOp(left=inner, right=ast.Constant(None)) | ast.Subscript(value=ast.Name("Optional"), slice=inner):
            return _annotated(name, default, inner)
        case ast.Subscript(value=ast.Name("Literal"), slice=options):
            choices = ast.literal_eval(options)
            choices = choices if isinstance(choices, tuple) else (choices,)
            return Parameter(name, default, type(choices[0]).__name__, choices)
        case ast.Subscript(value=ast.Name("list"), slice=inner):
            return Parameter(name, default, "list", item=_annotated(name, None, inner))
    return Parameter(name, default, ast.unparse(annotation).partition("[")[0])


def _decoded(text: str) -> Any:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    for reader in (int, float, json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError):
            return reader(text)
    return text

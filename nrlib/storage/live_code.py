"""Fingerprints of values in a running program, together with all the code that they can reach.

A function counts with the functions, classes and constants that it names, as they are now. So an edited file,
a constant changed from a notebook and an overridden method all show. Installed libraries count by name alone.
"""

import ast
import dataclasses
import hashlib
import inspect
import linecache
import re
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from nrlib.storage.fingerprints import digest, meaning

_PLAIN = (str, int, float, complex, bool, bytes, range, PurePath, type(None))
_LIBRARY_FOLDERS = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


def fingerprint(*values: object, variables: bool = True) -> str:
    """Of data of any kind, arrays included, and of code.

    Without `variables`, a function counts with the code and the single numbers and texts that it names, but not with
    lists and other objects, which it may itself be filling.
    """
    hasher = _Hasher(variables)
    for value in values:
        hasher.add(value)
    return hasher.sha256.hexdigest()


class _Hasher:
    def __init__(self, variables: bool) -> None:
        self.sha256 = hashlib.sha256()
        self.variables = variables
        self.seen: dict[int, object] = {}  # code and objects, which can refer to themselves

    def add(self, value: Any) -> None:
        if isinstance(value, _PLAIN):
            self._write(repr(value))
        elif isinstance(value, Mapping):
            self.add(list(value.items()))
        elif isinstance(value, Set):
            self.add(sorted(fingerprint(item) for item in value))
        elif isinstance(value, Sequence):
            self._write(f"{len(value)} items")
            for item in value:
                self.add(item)
        elif hasattr(value, "__array__") and not isinstance(value, type):
            self._add_array(value)
        elif dataclasses.is_dataclass(value) and not isinstance(value, type):
            self._add_once(type(value))
            for name in _field_names(type(value)):
                self.add(getattr(value, name))
        else:
            self._add_once(value)

    def _write(self, text: str) -> None:
        self.sha256.update(text.encode(errors="backslashreplace") + b"\0")

    def _add_array(self, value: Any) -> None:
        if hasattr(value, "detach"):  # a tensor; NumPy has no bfloat16
            value = value.detach().cpu()
            value = value.float() if value.is_floating_point() else value
        array = value.numpy() if hasattr(value, "numpy") else value.__array__()
        self._write(str(array.shape))
        if array.dtype.hasobject:
            self.add(array.tolist())
        else:
            self.sha256.update(array.tobytes())

    def _add_once(self, value: Any) -> None:
        if id(value) in self.seen:
            self._write(getattr(value, "__name__", "") if callable(value) else "")
            return
        self.seen[id(value)] = value
        if isinstance(value, MethodType):
            self.add([value.__func__, value.__self__ if self.variables else type(value.__self__)])
        elif isinstance(value, partial):
            self.add([value.func, value.args, value.keywords])
        elif isinstance(value, property | cached_property):
            self.add(value.fget if isinstance(value, property) else value.func)
        elif isinstance(value, re.Pattern):
            self.add([value.pattern, value.flags])
        elif isinstance(value, type | ModuleType) or inspect.isroutine(value):
            self._add_code(value)
        elif _is_library(type(value)):  # such as a ufunc, or a loss with its options
            options = {name: item for name, item in getattr(value, "__dict__", {}).items() if not name.startswith("_")}
            plain = {name: item for name, item in options.items() if isinstance(item, _PLAIN)}
            self.add([type(value).__name__, str(getattr(value, "__name__", "")), plain])
        else:
            self.add([type(value), getattr(value, "__dict__", {})])

    def _add_code(self, code: Any) -> None:
        if inspect.isroutine(code) and hasattr(code, "__wrapped__"):  # a decorator's work, and what it decorates
            self.add(code.__wrapped__)
            if _is_library(code):  # leaves no trace, since torch wraps an optimiser's step only once one is made
                return
        self._write(getattr(code, "__name__", ""))
        if _is_library(code):
            return
        if isinstance(code, FunctionType):
            self._add_function(code)
        elif isinstance(code, type):
            self.add(code.__bases__)
            self.add([member for member in sorted(vars(code).items()) if _is_written_out(*member)])

    def _add_function(self, function: FunctionType) -> None:
        body, names = _read(function.__code__)
        self.add([body, function.__defaults__, function.__kwdefaults__])
        named = {name: function.__globals__[name] for name in names if name in function.__globals__}
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # not assigned yet
                named[name] = cell.cell_contents
        for module in [value for value in named.values() if isinstance(value, ModuleType) and not _is_library(value)]:
            named |= {f"{module.__name__}.{name}": getattr(module, name) for name in names if hasattr(module, name)}
        in_nrlib = (
            function.__globals__.get("__name__", "").startswith("nrlib.") and not function.__closure__
        )  # its globals are constants
        for value in named.values():
            if self.variables or in_nrlib or isinstance(value, (*_PLAIN, type, partial)) or inspect.isroutine(value):
                self.add(value)


@cache
def _field_names(kind: type) -> list[str]:
    return [field.name for field in dataclasses.fields(kind)]


def _is_library(code: Any) -> bool:
    """Whether a module, class or function belongs to Python or to an installed package other than nrlib.

    nrlib's storage counts as a library too: it changes no training, and it holds paths that differ between machines.
    """
    if isinstance(code, FunctionType):
        name = code.__globals__.get("__name__", "__main__")  # a wrapper's `__module__` is that of what it wraps
    elif isinstance(code, type | ModuleType):
        name = code.__module__ if isinstance(code, type) else code.__name__
    else:
        return True  # compiled
    package = name.partition(".")[0]
    if package.startswith("namedtuple_"):  # where Python generates a named tuple's methods
        return True
    if package in ("nrlib", "__main__"):
        return name.startswith(("nrlib.storage", "nrlib.errors"))
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    return package in sys.stdlib_module_names or file.startswith(_LIBRARY_FOLDERS) or "site-packages" in file


def _is_written_out(name: str, member: Any) -> bool:
    """Whether a class's member is its author's, and not one of those that Python generates."""
    if isinstance(member, classmethod | staticmethod):
        member = member.__func__
    if isinstance(member, FunctionType):
        inner = inspect.unwrap(member)
        generated = inner.__code__.co_filename == "<string>" and name.startswith("__")
        borrowed = _is_library(member) and _is_library(inner)
        return not (generated or borrowed or name.startswith("__annotate"))
    return not name.startswith(("__", "_abc_", "_field"))


def _read(code: CodeType) -> tuple[str, list[str]]:
    """What a function does, and the names that it uses.

    Its source serves if that is what was compiled, since source is the same under every Python. Else its bytecode does.
    """
    compiled, definitions = _compiled("".join(linecache.getlines(code.co_filename)))
    if code in compiled and (found := definitions.get(code.co_firstlineno)):
        bodies = [ast.Module([node.args, node.body], []) for node in found]  # type: ignore[list-item]
        nodes = [node for definition in found for node in ast.walk(definition)]
        names = {node.id for node in nodes if isinstance(node, ast.Name)}
        names |= {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        return digest(meaning(bodies), 64), sorted(names)
    parts = list(_nested(code))
    constants = [[fingerprint(c) for c in part.co_consts if not isinstance(c, CodeType)] for part in parts]
    body = digest([[part.co_code.hex() for part in parts], [part.co_names for part in parts], constants], 64)
    return body, sorted({name for part in parts for name in part.co_names})


@cache
def _compiled(source: str) -> tuple[set[CodeType], dict[int, list[_Definition]]]:
    """A file's compiled functions, and their definitions, without type annotations, by their first line."""
    try:
        tree = ast.parse(source)
        compiled = set(_nested(compile(tree, "", "exec", dont_inherit=True)))
    except SyntaxError:
        return set(), {}
    definitions: dict[int, list[_Definition]] = {}
    for node in ast.walk(tree):
        for field in ("annotation", "returns"):
            if hasattr(node, field):
                setattr(node, field, None)
        if isinstance(node, _Definition):
            first_line = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            definitions.setdefault(first_line, []).append(node)
    return compiled, definitions


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)

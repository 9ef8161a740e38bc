"""Package exports that load on first use, so that work which needs no model never imports torch."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def lazy_exports(package: str, **exports: list[str]) -> Callable[[str], Any]:
    """A `__getattr__` for `package`, given the names that each submodule defines."""
    modules = {name: module for module, names in exports.items() for name in names}

    def export(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{modules[name]}"), name)

    return export

"""Running notebooks and sweeps through papermill, and reading their results."""

from typing import TYPE_CHECKING

from nrlib.lazy import lazy_exports
from nrlib.runs.inside import Run

if TYPE_CHECKING:
    from nrlib.runs.tables import load_results, load_table

__getattr__ = lazy_exports(__name__, tables=["load_results", "load_table"])
__all__ = ["Run", "load_results", "load_table"]

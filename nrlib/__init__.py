"""How neural models handle mathematics. docs/python.md lists the public names."""

from nrlib.errors import NrlibError
from nrlib.files import DATA
from nrlib.intervals import Estimate, verdict, wilson

__all__ = ["DATA", "Estimate", "NrlibError", "verdict", "wilson"]

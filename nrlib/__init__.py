"""How neural models handle mathematics. docs/python.md lists the public names."""

from nrlib.errors import NrlibError
from nrlib.stats import Estimate, verdict, wilson
from nrlib.storage.files import DATA

__all__ = ["DATA", "Estimate", "NrlibError", "verdict", "wilson"]

"""How neural models handle mathematics. docs/python.md lists the public names."""

import sys

from nrlib.claims import verdict
from nrlib.errors import NrlibError
from nrlib.stats import Estimate, wilson
from nrlib.storage.files import DATA

__all__ = ["DATA", "Estimate", "NrlibError", "verdict", "wilson"]

if "IPython" in sys.modules:  # importing it would slow every command
    from nrlib.viz import jupyter as _jupyter

    _jupyter.register_formatters()

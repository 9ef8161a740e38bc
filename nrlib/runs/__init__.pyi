from .inside import Run as Run
from .tables import load_results as load_results
from .tables import load_table as load_table

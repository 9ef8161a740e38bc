from .inside import Run as Run
from .profiles import by_profile as by_profile
from .tables import load_results as load_results
from .tables import load_table as load_table

import sys

from nrlib.cli import main

sys.exit(main())

"""What the subcommands share."""

import argparse
import sys
from typing import TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def complain(error: object) -> int:
    """Name a mistake on standard error. Returns the exit status that it calls for."""
    print(f"nrlib: {error}", file=sys.stderr)
    return 1


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)

"""The one exception for mistakes that a user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class NrlibError(Exception):
    """Its message is one line that names the cause; the command line prints it without a traceback."""


def unknown(kind: str, name: object, known: Iterable[object]) -> NrlibError:
    """The error for a name that is not among `known`, with the nearest one that is."""
    names = [str(option) for option in known]
    nearest = get_close_matches(str(name), names, n=1, cutoff=0.5)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names)}"
    return NrlibError(f"unknown {kind} {name!r}: {hint}")


def first_line(error: object) -> str:
    """The start of another library's message, to quote inside ours."""
    return str(error).strip().partition("\n")[0]

"""Finding the formulas in a sentence."""

import re

_FORMULA = re.compile(
    r"""
    \\[\\$]                                  # an escaped dollar or backslash opens nothing
    | (?P<formula>
        \$\$ (?:\\.|[^\\])+? \$\$
        | \$ (?:\\.|[^\\$])+ \$
        | \\\( .+? \\\)
        | \\\[ .+? \\\]
        | \\begin\{(?P<environment>[a-zA-Z]+\*?)\} .*? \\end\{(?P=environment)\}
    )
    """,
    re.VERBOSE | re.DOTALL,
)


def formula_spans(text: str) -> list[tuple[int, int]]:
    """Where each LaTeX formula starts and ends, delimiters included. An unclosed `$` is ordinary text."""
    return [match.span() for match in _FORMULA.finditer(text) if match["formula"]]

"""Formulas: where they are in a sentence, and what they are made of."""

import re
from html import unescape

_FORMULA = re.compile(
    r"""
    \\[\\$]                                  # an escaped dollar or backslash opens nothing
    | (?P<formula>
        \$\$ (?:\\.|[^\\])+? \$\$
        | \$ (?:\\.|[^\\$])+ \$
        | \\\( (?: \\[^()] | [^\\] | \\\( (?:\\[^()]|[^\\])*+ \\\) )++ \\\)    # \text may hold another
        | \\\[ (?: \\[^\[\]] | [^\\] )++ \\\]
        | \\begin\{(?P<environment>[a-zA-Z]+\*?)\} (?:(?!\\begin\{(?P=environment)\}).)*? \\end\{(?P=environment)\}
        | <math\b (?:(?!<math\b).)*? </math>
    )
    """,
    re.VERBOSE | re.DOTALL,
)
_LAYOUT = re.compile(r"[&~]|\\(?:[ ,;:!\\]|left|right|[bB]igg?[lr]?|q?quad|displaystyle|limits|nonumber|notag)")
_SAME = {
    f"\\{other}": f"\\{usual}"
    for usual, others in {
        "le": "leq leqq",
        "ge": "geq geqq",
        "ne": "neq",
        "frac": "dfrac tfrac",
        "dots": "ldots cdots",
        "to": "rightarrow",
        "mathbf": "bm boldsymbol",
        "epsilon": "varepsilon",
        "phi": "varphi",
    }.items()
    for other in others.split()
}


def formula_spans(text: str) -> list[tuple[int, int]]:
    """Where each LaTeX or MathML formula starts and ends, delimiters included. An unclosed `$` is ordinary text."""
    return [match.span() for match in _FORMULA.finditer(text) if match["formula"]]


def formula_at(text: str, start: int, end: int) -> str:
    """The formula, or escaped dollar, that opens at `start`; or nothing."""
    match = _FORMULA.match(text, start, end)
    return match[0] if match and match[0] != "\\\\" else ""


def formula_tokens(formula: str) -> list[str]:
    """A formula's commands and symbols, one digit at a time, without its delimiters, spacing and sizing."""
    formula = unescape(re.sub(r"<annotation.*</annotation>|<[^>]*>", "", formula)) if formula[:1] == "<" else formula
    body = re.sub(r"\\(?:begin|end|label|tag)\{[^}]*\}|(?<!\\)\\[()\[\]]|(?<!\\)\$", " ", formula)
    tokens = (_SAME.get(token, token) for token in re.findall(r"\\[a-zA-Z]+|\\.|\S", body))
    return [token for token in tokens if not _LAYOUT.fullmatch(token)]


def formula_kind(formula: str) -> str:
    """A rough class, from the formula's own symbols."""
    tokens = formula_tokens(formula)
    plain = "".join(token if len(token) == 1 else f"{token} " for token in tokens)
    kinds = {
        "inequality": {"<", ">", r"\le", r"\ge", r"\ne"} & set(tokens),
        "equation": "=" in tokens,
        "number": re.fullmatch(r"-?(?:[\d.{}]|\\frac |\\sqrt |\\pi )+", plain) and re.search(r"\d", plain),
        "variable": re.fullmatch(r"(?:[a-zA-Z]|\\[a-zA-Z]+ )(?:_(?:\w|\{[^{}]*\}))?'*", plain),
        "figure": re.fullmatch(r"(?:\\triangle |\\angle )?[A-Z]{2,}", plain),
        "coordinates": re.fullmatch(r"[A-Z]?\(.*,.*\)", plain),
        "function": re.fullmatch(r"[a-zA-Z](?:_\w)?'*\([^()]*\)", plain),
    }
    return next((kind for kind, fits in kinds.items() if fits), "expression")

"""Formulas typed without dollars, as in `2次関数 y = x^2 + 1 の最小値`."""

import re

from nrlib.parsing.formulas import formula_spans

_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {0x3000: 0x20}  # full-width to ASCII, one for one
_OPERATOR = r"=<>+\-−*/^_×÷±·≦≧≤≥≠≡≒≈∈∉⊂⊆∪∩⊥∽→"
_SYMBOL = rf"A-Za-z0-9α-ωΑ-Ω{_OPERATOR}\\|'′√∞∠△°∫∑∂²³⁰-₉"
_GROUP = rf"[(\[{{][{_SYMBOL},.;:! ]*+[)\]}}]"
for _ in range(3):  # brackets within brackets
    _GROUP = rf"[(\[{{](?:[{_SYMBOL},.;:! ]++|{_GROUP})*+[)\]}}]"
_ATOM = rf"(?:[{_SYMBOL}]++|{_GROUP}|(?<=\d)[.,](?=\d)|(?<=[\w)])!(?=.)|(?<=\w):(?=\w))"
# A space joins only beside an operator or after a function's name, so English words stay apart.
_SPACE = rf"(?:(?<=[{_OPERATOR}])|(?<=sin|cos|tan|log|lim|exp)|(?= ++[{_OPERATOR}])) ++"
_RUN = re.compile(rf"{_ATOM}(?:(?:{_SPACE})?{_ATOM})*+")
_OPERAND = r"[\w)\]}|'!°]"
_TELLS = re.compile(
    rf"{_OPERAND} *(?![-/_])[{_OPERATOR}] *[^{_OPERATOR} ]"  # x + 1, but not C++ or TCP/IP
    r"|(?<![A-Za-z])[A-Za-z](?:\(| *[-/_] *[A-Za-z\d(](?![A-Za-z]))"  # f(x), a - b, a_n
    r"|\(.+,.+\)|\\[A-Za-z]|[√∠△∫∑²³]|\b(?:sin|cos|tan|log)\b"
)


def all_formula_spans(text: str) -> list[tuple[int, int]]:
    """Marked and unmarked formulas, in order. A lone letter or number is left as a word."""
    marked, unmarked, position = formula_spans(text), [], 0
    narrow = text.translate(_NARROW)
    for start, end in [*marked, (len(text), len(text))]:
        unmarked += [run.span() for run in _RUN.finditer(narrow, position, start) if _TELLS.search(run[0])]
        position = end
    return sorted(marked + unmarked)

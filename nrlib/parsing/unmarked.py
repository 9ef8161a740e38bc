"""Formulas typed without dollars, as in `2次関数 y = x^2 + 1 の最小値` or `点A(1, 2)`.

First find each run of mathematical characters. Then keep the runs that show some sign of being a formula.
"""

import re

from nrlib.parsing.formulas import formula_spans

_TO_ASCII = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {0x3000: 0x20}  # from full-width, one for one
_OPERATOR = r"=<>+\-−*/^_×÷±·≦≧≤≥≠≡≒≈∈∉⊂⊆∪∩⊥∽→"
_SYMBOL = rf"A-Za-z0-9α-ωΑ-Ω{_OPERATOR}\\|'′√∞∠△°∫∑∂²³⁰-₉"


def _bracketed(depth: int) -> str:
    """A pattern for brackets around symbols, punctuation and spaces, with up to `depth` more brackets within."""
    content = rf"[{_SYMBOL},.;:! ]++"
    if depth:
        content += "|" + _bracketed(depth - 1)
    return rf"[(\[{{](?:{content})*+[)\]}}]"


_ATOM = rf"""(?:
    [{_SYMBOL}]++
    | {_bracketed(depth=3)}
    | (?<=\d) [.,] (?=\d)       # 0.5 and 1,000
    | (?<=[\w)]) ! (?=.)        # a factorial, unless it ends the sentence
    | (?<=\w) : (?=\w)          # a ratio
)"""
# Spaces join only beside an operator or after a function's name, so English words stay apart.
_JOINING_SPACES = rf"""
    (?: (?<=[{_OPERATOR}]) | (?<=sin|cos|tan|log|lim|exp) | (?=[ ]++[{_OPERATOR}]) )
    [ ]++
"""
_RUN = re.compile(rf"{_ATOM} (?: (?:{_JOINING_SPACES})? {_ATOM} )*+", re.VERBOSE)
_SIGN_OF_FORMULA = re.compile(
    rf"""
    [\w)\]}}|'!°] [ ]* (?![-/_]) [{_OPERATOR}] [ ]* [^{_OPERATOR} ]         # x + 1, but not C++ or TCP/IP
    | (?<![A-Za-z]) [A-Za-z] ['′]* \(                                       # f(x), f'(x)
    | \b (?:exp|ln|det|max|min|gcd|lcm|arg) \(
    | (?<![A-Za-z]) [A-Za-z] [ ]* [-/_] [ ]* [A-Za-z\d(] (?![A-Za-z])       # a - b, a_n
    | [(\[{{] (?![^()]*[A-Za-z]{{4}}) .+ , .+ [)\]}}]                       # (1, 2), [0, 1), but not (Euler, 1748)
    | \\[A-Za-z]                                                            # \alpha
    | [√∠△∫∑²³]
    | \b (?:sin|cos|tan|log) \b
    """,
    re.VERBOSE,
)
_NO_FORMULA = re.compile(
    r"https?://[!-~]+|(?:^|(?<=[。.]))[ ]*\(\d{1,2}\)(?=[A-Za-z\d])"
)  # an address, or an item's number


def all_formula_spans(text: str) -> list[tuple[int, int]]:
    """Where each formula starts and ends, marked or not, in order. A lone letter or number is left as a word."""
    marked = formula_spans(text)
    narrow = _NO_FORMULA.sub(lambda match: " " * len(match[0]), text.translate(_TO_ASCII))
    unmarked = []
    position = 0
    for start, end in [*marked, (len(text), len(text))]:
        for run in _RUN.finditer(narrow, position, start):
            if _SIGN_OF_FORMULA.search(run[0]):
                unmarked.append(run.span())
        position = end
    return sorted(marked + unmarked)

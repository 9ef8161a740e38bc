"""A bunsetsu's text as matplotlib draws it: prose as it is, and formulas as mathematics."""

import re
from functools import lru_cache
from typing import NamedTuple

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from nrlib.parsing.formulas import formula_spans, formula_tokens
from nrlib.viz.theme import FONTS

MAX_CHARACTERS = 30  # shown of prose, or of a formula that is not typeset
_MAX_TYPESET = 100  # characters of LaTeX
_HINTING = 0.05  # fitting letters to pixels makes a text wider than its outline, by up to this share

_DELIMITED = re.compile(
    r"(?:\$\$?|\\[(\[]|\\begin\{(?:equation|displaymath|math)\*?\})(?P<body>.*?)(?:\$\$?|\\[)\]]|\\end\{[a-z]+\*?\})",
    re.DOTALL,
)
# matplotlib reads a subset of LaTeX, called mathtext. These bring common spellings into it.
_TO_MATHTEXT = {
    r"\\(?:displaystyle|textstyle|limits|nonumber|notag|[bB]igg?[lr]?)(?![a-zA-Z])|\\label\{[^{}]*\}": "",
    r"\\([lg])e(?![a-zA-Z])": r"\\\1eq",
    r"\\[dt]frac": r"\\frac",
    r"\\frac *(\w) *(\w)": r"\\frac{\1}{\2}",
    r"\\bm(?![a-zA-Z])": r"\\boldsymbol",
    r"\\(sqrt|mathbb|mathrm|mathcal)(?![a-zA-Z]) *(\w)": r"\\\1{\2}",
}


class Span(NamedTuple):
    """A stretch of text in one style. Lengths are in points."""

    text: str
    is_formula: bool
    is_mathtext: bool  # then `text` stands between dollars, which matplotlib does not draw
    font: FontProperties
    width: float
    ascent: float  # above the baseline
    descent: float  # below it


def typeset(text: str, size: int) -> list[Span]:
    """Cut a text into prose and formulas, and measure each.

    Args:
        text: Any text. A formula that mathtext cannot read is shown as its source, without the delimiters.
        size: The font's size in points.

    Returns:
        The spans from left to right.
    """
    spans, position = [], 0
    for start, end in formula_spans(text):
        spans.append(plain_span(text[position:start], size))
        spans.append(_formula_span(text[start:end], size))
        position = end
    spans.append(plain_span(text[position:], size))
    return [span for span in spans if span.text]


def plain_span(text: str, size: int) -> Span:
    """A text as it is, dollars and all, on one line and with its middle left out if it is long."""
    text = " ".join(text.replace("\0", " ").split())
    if len(text) > MAX_CHARACTERS:
        text = f"{text[: MAX_CHARACTERS - 9]}…{text[-8:]}"
    return _measured(text, size, is_mathtext=False)


@lru_cache(maxsize=1000)
def _formula_span(formula: str, size: int) -> Span:
    if formula.startswith("<math"):
        body = " ".join(formula_tokens(formula))
    elif delimited := _DELIMITED.fullmatch(formula):
        body = delimited["body"]
    else:
        body = formula
    # The mathematical font has no Japanese, and mathtext no environments.
    if len(body) <= _MAX_TYPESET and body.isascii():
        try:
            return _measured(_as_mathtext(body), size + 1, is_mathtext=True)  # its letters are smaller than kana
        except (ValueError, RecursionError):
            pass
    return plain_span(body, size)._replace(is_formula=True)


def _as_mathtext(body: str) -> str:
    for pattern, replacement in _TO_MATHTEXT.items():
        body = re.sub(pattern, replacement, body)
    return f"${' '.join(body.split())}$"


def _measured(text: str, size: int, is_mathtext: bool) -> Span:
    font = FontProperties(family=FONTS, size=size, math_fontfamily="stix")
    width, height, descent = text_to_path.get_text_width_height_descent(text, font, ismath=is_mathtext)
    width += 1 if is_mathtext else width * _HINTING
    return Span(text, is_mathtext, is_mathtext, font, width, height - descent, descent)

"""Telling an image of a formula from a picture."""

import re
from urllib.parse import unquote

from nrlib.parsing.documents.pieces import BLANK
from nrlib.parsing.formulas import formula_end
from nrlib.parsing.japanese import JAPANESE

_FORMULA_IMAGE = re.compile(
    r"(?<![a-z])(?:(?:la|mime|math|img)?tex|math(?:s|jax)?|equation|formula|eqn?|codecogs)(?![a-z])", re.IGNORECASE
)
_TEX_IN_ADDRESS = re.compile(r"(?:latex\?|[?&](?:math|chl|latex|tex)=|tex\.cgi\?)([^&]+)")
_LOOKS_LIKE_TEX = re.compile(r"\\[a-zA-Z]|[=^<>]|^[A-Za-z](?:_\w|\(.*\))?$")


def image_formula(alt: str, address: str, classes: str = "") -> str | None:
    """The formula that an image shows, with delimiters, or None if it is a picture."""
    alt = " ".join(alt.split())
    if alt and formula_end(alt, 0) == len(alt):
        return alt
    if in_address := _TEX_IN_ADDRESS.search(address):
        return f"${unquote(in_address[1]).replace('$', '').strip()}$"
    is_marked = _FORMULA_IMAGE.search(classes) or (_FORMULA_IMAGE.search(address) and not JAPANESE.search(alt))
    if is_marked or (_LOOKS_LIKE_TEX.search(alt) and not JAPANESE.search(alt)):
        return f"${alt.replace('$', '')}$" if alt else BLANK
    return None

"""Text for the formats that are read line by line, or shown on a terminal."""

import re

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def one_line(text: str) -> str:
    """The text with single spaces, and with � for each control character, which a terminal would obey."""
    return _CONTROL.sub("\ufffd", " ".join(text.split()))

"""Cutting prose with formulas into sentences."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from nrlib.parsing.formulas import formula_spans

_INLINE, _DISPLAY = "\ue000", "\ue001"  # stand in for a formula's characters, so that offsets are kept
# What may follow a displayed formula within its sentence: punctuation, another formula, or a particle.
_GOES_ON = rf"\s*(?:[,.、。，．{_DISPLAY}]|[とがをはのにでも]|より|から|だ|な[らるの]|および|または|かつ)"
_END = re.compile(
    rf"""
    (?P<quoted> 「[^「」]*」 | 『[^『』]*』 )
    | (?: [。！？] | ．(?!\d) | (?<![A-Za-z0-9.])[.!?]+(?!\d) ) [)）]*
    | {_DISPLAY} (?!{_GOES_ON})
    """,
    re.VERBOSE,
)
_WRAP = re.compile(r"(?<=[!-~]) ?\n(?=[!-~])|( ?\n)")  # only two ASCII words keep a space where the line wrapped


def split_sentences(paragraphs: Iterable[str]) -> Iterator[str]:
    """The sentences of consecutive paragraphs. None ends inside a formula or a quotation."""
    for paragraph in _through_displays(filter(None, map(_unwrapped, paragraphs))):
        ends = [match.end() for match in _END.finditer(_masked(paragraph)) if not match["quoted"]]
        yield from filter(None, (paragraph[start:end].strip() for start, end in pairwise([0, *ends, len(paragraph)])))


def _unwrapped(paragraph: str) -> str:
    lines = "\n".join(filter(None, (" ".join(line.split()) for line in paragraph.split("\n"))))
    return _WRAP.sub(lambda match: "" if match[1] else " ", lines)


def _masked(text: str) -> str:
    characters = list(text)
    for start, end in formula_spans(text):
        displayed = text.startswith(("$$", "\\[", "\\begin", '<math display="block"'), start)
        characters[start:end] = (_DISPLAY if displayed else _INLINE) * (end - start)
    return "".join(characters)


def _through_displays(paragraphs: Iterable[str]) -> Iterator[str]:
    """Authors set a displayed formula apart with blank lines, in the middle of a sentence too."""
    parts: list[str] = []
    after_display = False
    for paragraph in paragraphs:
        masked = _masked(paragraph)
        if not (masked.startswith(_DISPLAY) or (after_display and re.match(_GOES_ON, masked))):
            yield "".join(parts)
            parts = []
        parts.append(paragraph if masked[0] != _DISPLAY or not after_display else f" {paragraph}")
        after_display = masked.endswith(_DISPLAY)
    yield "".join(parts)

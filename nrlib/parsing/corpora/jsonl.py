"""Trees as JSON Lines: one sentence a line, as docs/treebank.md describes."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from nrlib.errors import NrlibError
from nrlib.parsing.formulas import formula_spans
from nrlib.parsing.trees import LABELS, Bunsetsu, Place, Sentence

FORMAT_VERSION = 1  # a line with no "format_version" is version 1


def read_jsonl(text: str, source: str) -> Iterator[Sentence]:
    """The sentences of a JSON Lines file, valid trees or not. `source` names the file in errors."""
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield _sentence(json.loads(line))
        except json.JSONDecodeError as error:
            raise NrlibError(f"{source}, line {number}: not JSON ({error.msg}, column {error.colno})") from None
        except (ValueError, RecursionError) as error:
            raise NrlibError(f"{source}, line {number}: {error}") from None


def as_jsonl(sentence: Sentence) -> str:
    parts = [
        {"text": b.text, "head": b.head, "label": b.label}
        | ({} if b.confidence is None else {"confidence": round(b.confidence, 4)})
        for b in sentence.bunsetsu
    ]
    record = ({"id": sentence.id} if sentence.id else {}) | {"text": sentence.text, "bunsetsu": parts}
    line = json.dumps(record | ({"place": sentence.place.as_dict()} if sentence.place else {}), ensure_ascii=False)
    # Some readers end a line at the first three, and UTF-8 has no code for half of a surrogate pair.
    return re.sub("[\x85\u2028\u2029\ud800-\udfff]", lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"


def _sentence(record: Any) -> Sentence:
    match record:
        case {"format_version": version} if version != FORMAT_VERSION:
            raise ValueError(f"format version {version} needs a newer nrlib")
        case {"text": str(text), "bunsetsu": [_, *_] as parts}:
            sentence = Sentence(tuple(map(_bunsetsu, parts)), str(record.get("id", "")), _place(record.get("place")))
        case _:
            raise ValueError('a sentence needs "text" and a list of "bunsetsu"')
    if sentence.text != text:
        raise ValueError('the bunsetsu do not spell "text"')
    cuts = list(accumulate(len(bunsetsu.text) for bunsetsu in sentence.bunsetsu))
    if any(start < cut < end for start, end in formula_spans(text) for cut in cuts):
        raise ValueError("a bunsetsu boundary cuts a formula")
    return sentence


def _place(record: Any) -> Place | None:
    match record:
        case {"source": str(source), "line": int(line), "start": int(start), "end": int(end)}:
            return Place(source, line, start, end, record.get("row"), record.get("column"))
    return None


def _bunsetsu(record: Any) -> Bunsetsu:
    match record:
        case {"text": str(text), "head": int(head), "label": label} if text and label in LABELS:
            chance = record.get("confidence")
            return Bunsetsu(text, head, label, confidence=chance if isinstance(chance, int | float) else None)
    raise ValueError('a bunsetsu needs a "text", a whole number as "head", and D, P, A or I as "label"')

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
# Some readers end a line at the first three, and UTF-8 has no code for half of a surrogate pair.
_NEEDS_ESCAPE = re.compile("[\x85\u2028\u2029\ud800-\udfff]")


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


def as_jsonl(sentence: Sentence, words: bool = False) -> str:
    """One sentence as a line. With `words` it lists its words too."""
    record: dict[str, Any] = {"id": sentence.id} if sentence.id else {}
    record["text"] = sentence.text
    record["bunsetsu"] = [_bunsetsu_record(bunsetsu) for bunsetsu in sentence.bunsetsu]
    if words:
        record["words"] = [word._asdict() for word in sentence.words]
    if sentence.place:
        record["place"] = sentence.place.as_dict()
    line = json.dumps(record, ensure_ascii=False)
    return _NEEDS_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"


def _bunsetsu_record(bunsetsu: Bunsetsu) -> dict[str, Any]:
    record = {"text": bunsetsu.text, "head": bunsetsu.head, "label": bunsetsu.label}
    if bunsetsu.confidence is not None:
        record["confidence"] = round(bunsetsu.confidence, 4)
    return record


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
    boundaries = set(accumulate(len(bunsetsu.text) for bunsetsu in sentence.bunsetsu))
    for start, end in formula_spans(text):
        if not boundaries.isdisjoint(range(start + 1, end)):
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
            confidence = record.get("confidence")
            return Bunsetsu(text, head, label, confidence=confidence if isinstance(confidence, int | float) else None)
    raise ValueError('a bunsetsu needs a "text", a whole number as "head", and D, P, A or I as "label"')

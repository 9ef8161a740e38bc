"""Problems and answers from JSON Lines files, such as `nrlib generate` prints."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nrlib.errors import NrlibError
from nrlib.storage.files import read_text, user_path

MAX_FILE_MB = 500


@dataclass(frozen=True)
class TextProblem:
    """A problem in any notation, with the answer that its file gives."""

    text: str
    answer: str

    def __str__(self) -> str:
        return self.text


def read_problems(path: Path | str) -> list[TextProblem]:
    """Your own task for a `Reasoner`: a JSON Lines file of records such as `{"input": "a = 2 × 3, a =", "answer": 6}`.

    Returns one problem a line, each with `text` and `answer`. The notation is free, and spaces carry nothing.
    """
    problems = []
    for place, record in records(path):
        answer = record.get("answer")
        if isinstance(answer, float) and answer.is_integer():  # as pandas writes a column of whole numbers
            answer = int(answer)
        if type(answer) not in (str, int, float) or not str(answer).strip():
            raise NrlibError(f'{place}: the record needs a number or text under "answer"')
        problems.append(TextProblem(record["input"], "".join(str(answer).split())))
    return problems


def records(path: Path | str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each record, which has text under `input`, with its place for error messages. Blank lines are passed over."""
    text = read_text(user_path(path), MAX_FILE_MB)
    if not text.strip():
        raise NrlibError(f"{path} holds no record")
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            raise NrlibError(f"{place}: this is not JSON Lines, which has one whole object a line") from None
        if not isinstance(record, dict) or not isinstance(record.get("input"), str):
            raise NrlibError(f'{place}: the record needs the problem as text under "input"')
        yield place, record

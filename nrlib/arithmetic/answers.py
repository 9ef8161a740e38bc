"""Any system's answers, from a file and in its own words."""

import re
from numbers import Real
from pathlib import Path

from nrlib.arithmetic.language import Problem, as_plain, read
from nrlib.arithmetic.records import records
from nrlib.errors import NrlibError

# `answer` comes last, since beside any of the others it is the right answer and not the system's.
_KEYS = ("written", "output", "prediction", "response", "answer")
_DRESSING = re.compile(r"[$*`]|\\[()\[\],!]|\\text")  # of Markdown and LaTeX
_NUMBER = r"([-+]? ?(?:\d{1,3}(?:,\d{3})+|\d+))(?:\.0+)?"
_NO_MORE = r"(?![\d/]|[.,]\d| ?[-+] ?\d)"  # it is no start of a decimal, a fraction or a sum
_STATEMENTS = [
    re.compile(pattern)
    for pattern in (
        rf"\\boxed ?\{{+ ?(?:[a-z]+ ?= ?)?{_NUMBER} ?\}}",
        rf"answer(?: is)? ?:? ?(?:[a-z]+ ?= ?)?{_NUMBER}{_NO_MORE}",
        rf"(?:^|= ?|\bis |#### ?){_NUMBER} ?\.?$",
    )
]


def final_answer(written: object) -> str:
    """The whole number that a reply ends in, as plain digits; or the reply as it is, if it states none.

    It reads numbers, `\\boxed{7}`, "The answer is 7", a reply that ends in "= 7", and digits with spaces between.
    """
    if isinstance(written, Real) and not isinstance(written, bool):
        return str(written).removesuffix(".0")
    text = "" if written is None else str(written)
    plain = _DRESSING.sub("", as_plain(text)).strip()
    if re.fullmatch(r"-?( ?\d)+", plain):
        return plain.replace(" ", "")
    for statement in _STATEMENTS:
        if found := statement.findall(plain):
            return re.sub("[ ,+]", "", found[-1])
    return text


def read_answers(path: Path | str) -> tuple[list[Problem], list[str]]:
    """The problems and the answers in a JSON Lines file of records such as `{"input": "a = 1, a =", "written": 1}`.

    The system's reply is under `written`, `output`, `prediction` or `response`; in a file with none of those, `answer`.
    """
    found = list(records(path))
    key = next((key for key in _KEYS if any(key in record for _, record in found)), _KEYS[0])
    problems, written = [], []
    for place, record in found:
        if key not in record:
            raise NrlibError(f'{place}: the record needs the system\'s reply under "{key}"')
        try:
            problems.append(read(record["input"]))
        except NrlibError as error:
            raise NrlibError(f"{place}: {error}") from None
        written.append(final_answer(record[key]))
    return problems, written

from pathlib import Path

import numpy as np
import pytest

from nrlib import NrlibError
from nrlib.arithmetic import diagnose, error_shares, read, read_answers, read_problems
from nrlib.arithmetic.answers import final_answer


@pytest.mark.parametrize(
    ("written", "answer"),
    [
        (7, "7"),
        (np.int64(-7), "-7"),
        (7.0, "7"),
        (" 7\n", "7"),
        ("- 2 5", "-25"),
        ("−25", "-25"),
        (r"First a = 3, so $\boxed{-7}$. Check: 3 - 10 = 0", "-7"),
        ("The answer is 7", "7"),
        ("The answer is 5. No: the answer is **1,200**.", "1200"),
        ("Answer: b = 7, since a = 3", "7"),
        ("b = 3 + 4 = 7.", "7"),
    ],
)
def test_a_stated_answer_is_read(written, answer):
    assert final_answer(written) == answer


@pytest.mark.parametrize(
    "written", ["The answer is 7.5", "The answer is 3 + 4", "7 or 8", "1-2", "007", r"\boxed{7/2}"]
)
def test_anything_else_is_malformed_and_never_guessed(written):
    assert diagnose([read("a = 7, a =")], [written]).kind.item() == "malformed"


def test_an_integer_answer_counts():
    problems = [read("a = 1, b = 2, a =")] * 2
    assert diagnose(problems, [1, 2]).kind.tolist() == ["correct", "wrong variable"]
    assert error_shares(problems, [1, 2]).errors.sum() == 1


def test_the_systems_reply_is_taken_before_the_right_answer():
    lines = [
        '\ufeff{"input": "a = 1, a =", "answer": 1, "output": "The answer is 2"}',
        "",
        '{"input": "B=3,B?", "output": null}',
    ]
    Path("a.jsonl").write_bytes("\r\n".join(lines).encode())
    assert read_answers("a.jsonl") == ([read("a = 1, a ="), read("b = 3, b =")], ["2", ""])


@pytest.mark.parametrize(
    ("reader", "text", "cause"),
    [
        (read_answers, '{"input": "a=1,a=", "written": 1}\n{"input": "a=1,a=", "answer": 1}', 'line 2: .* "written"'),
        (read_answers, '{"input": "a =", "written": 1}', "line 1: variable 'a' is not defined"),
        (read_problems, '[\n{"input": "a"}]', "line 1: this is not JSON Lines"),
        (read_problems, '{"input": "a", "answer": null}', 'under "answer"'),
        (read_problems, '{"question": "a"}', 'under "input"'),
        (read_problems, "\n", "holds no record"),
    ],
)
def test_a_bad_file_is_named_with_its_line(reader, text, cause):
    Path("a.jsonl").write_text(text)
    with pytest.raises(NrlibError, match=cause):
        reader("a.jsonl")

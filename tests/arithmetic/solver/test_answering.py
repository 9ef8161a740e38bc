import io
import json
from pathlib import Path

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from nrlib.arithmetic import Solver
from nrlib.arithmetic.solver.answering import answer_lines

NUMBERS = st.one_of(st.integers(-12, 12), st.integers(1 - 10**100, 10**100 - 1), st.sampled_from([10**99, 10**30 - 1]))
OPERATIONS = {"{} + {}": lambda a, b: a + b, "{} - {}": lambda a, b: a - b, "max({}, {})": max, "min({}, {})": min}


@st.composite
def typed_problems(draw):
    """A problem's text and its answer, made without nrlib's generators or its evaluator."""
    names = draw(st.lists(st.text("abminx", min_size=1, max_size=9), min_size=1, max_size=8, unique=True))
    values, equations = {}, []
    for name in names:
        operands = [draw(st.sampled_from(list(values)) | NUMBERS if values else NUMBERS) for _ in range(2)]
        left, right = (values.get(operand, operand) for operand in operands)
        form = draw(st.sampled_from(["{}", *OPERATIONS]))
        values[name] = OPERATIONS[form](left, right) if form in OPERATIONS else left
        equations.append(f"{name} = {form.format(*operands)}")
    asked = draw(st.sampled_from(names))
    return ", ".join([*draw(st.permutations(equations)), f"{asked} = ?"]), values[asked]


def damaged_solver(part):
    solver = Solver.load()
    torch.manual_seed(0)
    with torch.no_grad():
        for weights in solver.get_submodule(part).parameters():
            weights += torch.randn_like(weights) * weights.std()
    return solver


@pytest.fixture(scope="module")
def solvers():
    return [Solver.load(), *map(damaged_solver, ["calculator", "write", "search"]), Solver(width=8)]


@given(typed_problems())
def test_the_shipped_solver_is_right_and_no_solver_prints_a_wrong_answer(solvers, problem):
    text, answer = problem
    shipped, *damaged = (next(answer_lines(solver, io.StringIO(text), at_once=True))[1] for solver in solvers)
    assert shipped["answer"] == answer and "error" not in shipped
    for record in damaged:
        assert record["answer"] == (None if "error" in record else answer)


def solve(nrlib, *lines, options=()):
    Path("a.txt").write_text("\n".join(lines), encoding="utf-8")
    status, out, error = nrlib("solve", "a.txt", *options)
    return status, [json.loads(line) for line in out.splitlines()], error


def test_what_a_new_user_types(nrlib):
    answers = {
        "a = 5, b = a + 200, b = ?": 205,
        "hs = 11, df = 47, gi = 71 - df, fy = 12 + gi, fh = fy + 44, "
        "db = fh + gi, yf = db + hs, em = fy + yf, em = ?": 151,
        "a = 2024 - 1990, a = ?": 34,
        "apples = 3, total = apples + 4, total = ?": 7,
        "a = MAX(3, -4), b = min( a ,2 ), b = ?": 2,
        '{"input": "ab = 3 * 28, ab =", "answer": 0}': 3,
        "Ａ＝７，Ａ？": 7,
    }
    status, records, error = solve(nrlib, *answers)
    assert (status, error) == (0, "") and [record["answer"] for record in records] == list(answers.values())


def test_a_slip_gives_no_answer_but_keeps_the_steps(nrlib):
    solver = Solver.load()
    with torch.no_grad():
        solver.calculator.write.head.bias[7] = 1000  # every digit is a 7
    solver.save("sevens.safetensors")
    status, (wrong, right), error = solve(
        nrlib, "a = 1 + 2, a =", "a = 4, a =", options=["--model", "sevens.safetensors"]
    )
    assert status == 1 and wrong["answer"] is None and wrong["steps"] == ["a = 1 + 2", "a = 77", "answer 77"]
    assert "step 2, where it wrote 'a = 77'" in wrong["error"] and wrong["error"] in error and right["answer"] == 4


def test_solve_names_each_bad_line_and_answers_the_rest(nrlib):
    doubling = ", ".join(f"{'a' * (n + 1)} = {'a' * n} + {'a' * n}" for n in range(1, 400))
    causes = {
        "a = 1 / 2, a =": "unknown symbol '/'",
        "a = b, b = a, a =": "cycle",
        "a = 3 * 4, a = ?": "multiplication, which this language lacks, and in the thesis it means min",
        "a = 3 ^ 4, a = ?": "a power, which this language lacks, and in the thesis it means max",
        "a = 2², a = ?": "unknown symbol '²'",
        "{": "JSON",
        "a = 1, a =" + " " * 1_002_000 + "b": "limit of 1,000,000",
        f"a = {'9' * 100}, {doubling}, {'a' * 400} =": "limit of 200 digits",
    }
    Path("a.txt").write_bytes("\r\n".join(["\ufefft = 4, h = 2 + t, h=?", "", *causes]).encode() + b"\n\xff")
    status, out, error = nrlib("solve", "a.txt")
    first, *refused = map(json.loads, out.splitlines())
    assert status == 1 and first["steps"][-2:] == ["h = 6", "answer 6"]
    for number, (record, cause) in enumerate(zip(refused, [*causes.values(), "unknown symbol"], strict=True), 3):
        assert record["answer"] is None and cause in record["error"] and f"line {number}: {record['error']}" in error


def test_solve_is_quiet_on_empty_input_and_names_a_missing_file(nrlib):
    assert solve(nrlib) == (0, [], "")
    assert nrlib("solve", "b.txt") == (1, "", "nrlib: cannot read b.txt: No such file or directory\n")

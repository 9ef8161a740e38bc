import json
from pathlib import Path

import pytest
import torch

from nrlib.arithmetic import (
    DirectSolver,
    Equation,
    Lessons,
    Solver,
    StepTransformer,
    generate,
    generate_graphs,
    read,
    work,
)
from nrlib.arithmetic.solver.scratchpad import step_limit
from nrlib.training import Schedule, train


@pytest.fixture(scope="module")
def solver():
    return Solver.load()


def test_the_shipped_solver_writes_the_correct_working_of_every_kind_of_problem(solver):
    problems = [problem for format in (1, 2, 3) for problem in generate(format, 4, "test", 10)]
    problems += generate_graphs(12, "test", 20, distractors=10, operators="+-^*", joins=0.3)
    problems += generate_graphs(100, "test", 1)
    assert [found.answer for found in solver.solve(problems)] == [problem.answer for problem in problems]
    assert all(solver.page(problem) == work(problem) for problem in problems[::10])


def test_the_answer_comes_from_the_network_alone(solver, monkeypatch):
    problem = read("c = a - b, b = a + 9, a = 4, d = c + 1, c =")
    monkeypatch.setattr(Equation, "value", None)
    monkeypatch.setattr(Equation, "variables", None)
    assert solver.solve([problem])[0].answer == -9


def test_a_solver_that_does_not_stop_ends_at_the_limit_with_no_answer(nrlib):
    endless = Solver(width=8, depth=1)
    with torch.no_grad():
        endless.spell.bias[0] = 1000  # never the kind that stops
    endless.save("endless.safetensors")
    Path("a.txt").write_text("a = 1, a =")
    status, out, error = nrlib("solve", "a.txt", "--model", "endless.safetensors")
    assert (status, json.loads(out)["answer"]) == (0, None) and "no answer" in error
    assert len(json.loads(out)["steps"]) == step_limit(read("a = 1, a ="))


def test_solve_names_each_bad_line_and_answers_the_rest(nrlib):
    lines = ["t = 4, h = 2 + t, h=?", "a = 1 / 2, a =", "", "a = b, b = a, a =", "abc = 1, abc =", "a = 1500, a ="]
    lines += ["a = 123456, a =", '{"input": "ab = 3 - 28, ab =", "answer": 0}', "{", "a" * 1_000_005, "Ａ＝７，Ａ？"]
    Path("a.txt").write_bytes(("\ufeff" + "\r\n".join(lines)).encode() + b"\n\xff")
    status, out, error = nrlib("solve", "a.txt")
    records = [json.loads(line) for line in out.splitlines()]
    assert status == 1 and len(records) == 11 and records[0]["steps"][-2:] == ["h = 6", "answer 6"]
    assert [records[n]["answer"] for n in (0, 1, 2, 3, 5, 6, 7, 8, 9)] == [
        6,
        None,
        None,
        None,
        None,
        -25,
        None,
        None,
        7,
    ]
    causes = {2: "unknown symbol", 4: "cycle", 5: "two letters", 6: "warning", 7: "warning", 9: "JSON", 10: "limit"}
    notes = {int(line.split()[2][:-1]): line for line in error.splitlines()}
    assert set(notes) == {*causes, 12} and all(cause in notes[number] for number, cause in causes.items())


def test_solve_is_quiet_on_empty_input_and_names_a_missing_file(nrlib):
    Path("a.txt").touch()
    assert nrlib("solve", "a.txt") == (0, "", "")
    assert nrlib("solve", "b.txt") == (1, "", "nrlib: cannot read b.txt: No such file or directory\n")


@pytest.mark.parametrize("kind", [Solver, DirectSolver, StepTransformer])
def test_each_network_can_learn_two_problems_by_heart(kind):
    problems = [read("b = a + 2, a = 1, b ="), read("c = 7 - 9, c =")]
    model, pages = kind(width=32, depth=1), [*map(work, problems), Lessons(drills=1).page(0)]
    schedule = Schedule(steps=150, batch_size=3, learning_rate=1e-2, validations=1)
    train(model, pages, schedule, loss=kind.loss, validate=lambda _: 0)
    assert [found.answer for found in model.solve(problems)] == [3, -2]

from pathlib import Path

import pytest
import torch
from hypothesis import given, strategies

from nrlib import NrlibError
from nrlib.arithmetic import (
    DirectSolver,
    Equation,
    FixedWidthSolver,
    Lessons,
    Solver,
    StepTransformer,
    generate,
    generate_graphs,
    read,
    verify,
    work,
)
from nrlib.arithmetic.solver import calculator, teacher
from nrlib.arithmetic.solver.tokens import shape
from nrlib.arithmetic.solver.verification import line_steps
from nrlib.training import Schedule, train


@pytest.fixture(scope="module")
def solver():
    return Solver.load()


def test_the_shipped_solver_is_right_in_every_case_of_every_part(solver):
    found = verify(solver)
    assert {part: cases.wrong for part, cases in found.items()} == dict.fromkeys(found, 0)
    assert [found[part].cases for part in ("comparing", "calculating", "writing")] == [300, 5000, 45]
    assert found["searching"].cases > 50 * 4096**2


def test_verification_finds_two_names_that_look_alike_and_a_wrong_digit():
    damaged = Solver.load()
    with torch.no_grad():
        damaged.name_digits.weight[15] = damaged.name_digits.weight[14]
        damaged.calculator.write.embed.weight[-1] = damaged.calculator.write.embed.weight[-2]
    found = verify(damaged)
    assert found["searching"].wrong and found["calculating"].wrong and not found["comparing"].wrong


def test_the_damage_of_notebook_06s_exercise():
    damaged = Solver.load()
    table = damaged.calculator.write.embed.weight.data
    table[-1] = table[-2]
    assert [found.answer for found in damaged.solve([read("a = 1 + 2, a = ?"), read("a = 1 + 9, a = ?")])] == [3, 9]
    assert 200 <= verify(damaged)["calculating"].wrong < 1000


@given(strategies.integers(0, 10_000))
def test_no_working_has_a_step_outside_the_verified_ones(number):
    verified = {(shape(last), shape(found)) for last, found, _ in line_steps()}
    page = work(Lessons(hops=10, equations=20).problem(number))
    assert {(shape(page.lines[at]), shape(page.lines[found])) for at, found in page.steps} <= verified


def test_the_shipped_solver_writes_the_correct_working_of_every_kind_of_problem(solver):
    problems = [problem for format in (1, 2, 3) for problem in generate(format, 4, "test", 10)]
    problems += generate_graphs(14, "test", 20, distractors=5, operators="+-^*", joins=0.5, digits=30, name_length=20)
    problems += generate_graphs(5, "test", 10, digits=100)
    assert [found.answer for found in solver.solve(problems)] == [problem.answer for problem in problems]
    assert all(solver.page(problem) == work(problem) for problem in problems[::10])


def test_a_short_chain_among_as_many_equations_as_there_are_names(solver):
    (problem,) = generate_graphs(30, "test", 1, distractors=4065)
    assert solver.solve([problem])[0].answer == problem.answer
    with pytest.raises(NrlibError, match="4,097 equations, over the limit of 4,096"):
        solver.solve(generate_graphs(30, "test", 1, distractors=4066))


def test_the_answer_comes_from_the_network_alone(solver, monkeypatch):
    problem = read("c = a - b, b = a + 9, a = 4, d = c + 1, c =")
    for owner, name in [(Equation, "value"), (Equation, "variables"), (teacher, "work")]:
        monkeypatch.setattr(owner, name, None)
    for name in ("next_column", "next_order"):
        monkeypatch.setattr(calculator, name, None)
    assert solver.solve([problem])[0].answer == -9


@pytest.mark.parametrize("kind", [Solver, FixedWidthSolver, DirectSolver, StepTransformer])
def test_each_network_can_learn_two_problems_by_heart(kind):
    problems = [read("b = a + 2, a = 1, b ="), read("c = min(7, -9), c =")]
    model, pages = kind(width=32, depth=1), [*map(work, problems), Lessons(drills=1).page(0)]
    schedule = Schedule(steps=200, batch_size=3, learning_rate=1e-2, validations=1)
    train(model, pages, schedule, loss=kind.loss, validate=lambda _: 0)
    assert [found.answer for found in model.solve(problems)] == [3, -9]


@pytest.mark.parametrize("kind", [Solver, FixedWidthSolver])
def test_a_saved_solver_loads_as_what_it_was(kind):
    model = kind(width=8, depth=1, positions=True).half().float()
    model.save("solver.safetensors")
    loaded, problem = Solver.load("solver.safetensors"), read("a = 1, b = a + 2, b =")
    assert type(loaded) is kind and loaded.page(problem) == model.page(problem)


def test_a_solver_of_format_1_computes_what_it_did():
    old = Solver.load(Path(__file__).parents[2] / "format_1/solver.safetensors")
    assert old.loss([work(read("a = 1, b = a + 2, b ="))]).item() == pytest.approx(69.88526)  # the first release's
    for text in ("abc = 1, abc =", "a = 10000, a ="):
        with pytest.raises(NrlibError, match="one or two letters, and numbers up to 9999"):
            old.solve([read(text)])

import pytest
from hypothesis import given, strategies

from nrlib import NrlibError
from nrlib.arithmetic import Language, Lessons, chain, generate_graphs, read, show, work
from nrlib.arithmetic.solver.scratchpad import opening, step_limit


def written(problem):
    page = work(problem)
    return [show(page.lines[i + 1]) for i, _ in page.steps]


def test_the_working_of_the_thesis_example():
    assert written(read("t = 4, h = 2 + t, h=?")) == [
        *("h = 2 + t", "t ?", "t = 4", "t = 4", "h = 2 + 4", "h = 6", "answer 6")
    ]


def test_a_variable_that_is_needed_twice_is_worked_once():
    steps = written(read("a = 3, b = a - 5, c = b * a, z = c + 1, c ="))
    assert steps.count("a ?") == 1 and steps[-3:] == ["c = -2 * 3", "c = -2", "answer -2"] and "z" not in str(steps)


@given(strategies.integers(0, 40), strategies.integers(0, 20), strategies.floats(0, 1), strategies.integers(0, 99))
def test_a_working_ends_in_the_answer_within_the_step_limit(hops, distractors, joins, seed):
    (problem,) = generate_graphs(hops, "test", 1, seed, distractors=distractors, operators="+-^*", joins=joins)
    steps = written(problem)
    assert steps[-1] == f"answer {problem.answer}" and len(steps) <= step_limit(problem)
    assert len(problem.equations) == hops + distractors + 1 and len(chain(problem)) > hops
    assert set(problem.literals) <= set(Language().literals("test"))


def test_long_chains_stay_in_range():
    for problem in generate_graphs(500, "test", 5):
        assert len(chain(problem)) == 501 and max(map(abs, problem.values().values())) <= 1000


def test_training_keeps_to_five_hops_and_the_training_numbers():
    numbers, held_out = (
        set(Language().literals("train")),
        {*Language().literals("validation"), *Language().literals("test")},
    )
    problems = [problem for n in range(3000) if len((problem := Lessons().problem(n)).equations) > 1]
    assert max(len(problem.equations) for problem in problems) == 12 and max(len(chain(p)) for p in problems) == 6
    for problem in problems:
        others = [e for e in problem.equations if not set(e.literals) <= numbers]
        assert len(others) <= 1 and not set(problem.literals) & held_out
        assert all(e.operator is None and abs(e.left) <= 1000 for e in others)
    assert Lessons().page(7) == Lessons().page(7) != Lessons(seed=1).page(7)


@pytest.mark.parametrize("text", ["abc = 1, abc =", "a = 10000, a ="])
def test_what_does_not_fit_a_line_is_refused(text):
    with pytest.raises(NrlibError, match="one or two letters, and numbers up to 9999"):
        opening(read(text))


@pytest.mark.parametrize(
    "options", [{"hops": 702}, {"hops": -1}, {"hops": 1, "operators": "/"}, {"hops": 1, "limit": 5}]
)
def test_impossible_graphs_are_refused(options):
    with pytest.raises(NrlibError):
        generate_graphs(split="test", count=1, **options)

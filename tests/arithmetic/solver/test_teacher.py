from itertools import product

import pytest
from hypothesis import given, strategies

from nrlib import NrlibError
from nrlib.arithmetic import Language, Lessons, chain, generate_graphs, read, show, work
from nrlib.arithmetic.language import OPERATORS
from nrlib.arithmetic.solver.calculator import Operation
from nrlib.arithmetic.solver.scratchpad import step_limit
from nrlib.arithmetic.solver.teacher import EQUAL, next_column, next_order
from nrlib.arithmetic.solver.tokens import number_of


def written(problem):
    page = work(problem)
    return [show(page.lines[i + 1]) for i, _ in page.steps]


def test_the_working_of_the_thesis_example():
    assert written(read("t = 4, h = 2 + t, h=?")) == [
        *("h = 2 + t", "t ?", "t = 4", "t = 4", "h = 2 + 4", "h = 6", "answer 6")
    ]


def test_a_variable_that_is_needed_twice_is_worked_once():
    steps = written(read("a = 3, b = a - 5, c = b * a, z = c + 1, c ="))
    assert steps.count("a ?") == 1 and steps[-3:] == ["c = min(-2, 3)", "c = -2", "answer -2"] and "z" not in str(steps)


@given(strategies.integers(0, 40), strategies.integers(0, 20), strategies.floats(0, 1), strategies.integers(0, 99))
def test_a_working_ends_in_the_answer_within_the_step_limit(hops, distractors, joins, seed):
    (problem,) = generate_graphs(hops, "test", 1, seed, distractors=distractors, operators="+-^*", joins=joins)
    steps = written(problem)
    assert steps[-1] == f"answer {problem.answer}" and len(steps) <= step_limit(problem)
    assert len(problem.equations) == hops + distractors + 1 and len(chain(problem)) > hops
    assert set(problem.literals) <= set(Language().literals("test"))


def test_nothing_is_redrawn_unless_a_limit_is_given():
    def largest(**options):
        problems = generate_graphs(1000, "test", 5, **options)
        return max(abs(value) for problem in problems for value in problem.values().values())

    assert largest(limit=1000) <= 1000 < largest()


def test_training_keeps_to_five_hops_twelve_equations_and_four_digits():
    problems = [Lessons().problem(number) for number in range(1000)]
    assert max(len(problem.equations) for problem in problems) == 12 and max(len(chain(p)) for p in problems) == 6
    fields = [field for number in range(1000) for line in Lessons().page(number).lines for field in line]
    assert 9000 < max(abs(field) for field in fields if isinstance(field, int)) <= 9999
    assert Lessons().page(7) == Lessons().page(7) != Lessons(seed=1).page(7)


@pytest.mark.parametrize("symbol", OPERATORS)
def test_the_columns_spell_what_python_calculates(symbol):
    for left, right in product([*range(-21, 22), -999, 100, 109, 990], repeat=2):
        pairs = Operation(left, symbol, right).digit_pairs(4)
        order, carry, digits = EQUAL, 0, []
        for pair in pairs:
            order = next_order(order, *pair)
        for pair in pairs:
            digit, carry, negative = next_column(symbol, left < 0, right < 0, order, carry, *pair)
            digits.append(digit)
        assert number_of(digits, negative) == OPERATORS[symbol](left, right)


@pytest.mark.parametrize(
    "options",
    [
        {"hops": 10_001},
        {"hops": 30, "name_length": 1},
        {"hops": 1, "digits": 101},
        {"hops": -1},
        {"hops": 1, "operators": "/"},
        {"hops": 1, "limit": 5},
    ],
)
def test_impossible_graphs_are_refused(options):
    with pytest.raises(NrlibError):
        generate_graphs(split="test", count=1, **options)

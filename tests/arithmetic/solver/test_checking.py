import pytest

from nrlib.arithmetic import read
from nrlib.arithmetic.solver.checking import first_slip
from nrlib.arithmetic.solver.scratchpad import solution

PROBLEM = read("a = 5, b = a + 200, b = ?")
STEPS = ["b = a + 200", "a ?", "a = 5", "a = 5", "b = 5 + 200", "b = 205", "answer 205"]


def test_a_true_working_passes():
    assert first_slip(PROBLEM, solution(STEPS)) is None
    assert first_slip(read("answer = 1, answer ="), solution(["answer = 1", "answer ?", "answer 1"])) is None


@pytest.mark.parametrize(
    ("number", "step"), [(1, "b = a - 200"), (2, "c ?"), (3, "c = 5"), (5, "b = + +"), (6, "b = 5"), (7, "answer 5")]
)
def test_the_first_wrong_step_is_named_even_if_the_answer_is_right(number, step):
    steps = [*STEPS[: number - 1], step, *STEPS[number:]]
    assert first_slip(PROBLEM, solution(steps)) == f"the network slipped at step {number}, where it wrote {step!r}"


def test_a_working_that_never_ends_has_no_answer():
    assert first_slip(PROBLEM, solution(STEPS[:-1])) == "the network gave no answer within 6 steps"

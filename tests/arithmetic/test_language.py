import pytest
from hypothesis import given
from hypothesis import strategies as st

from nrlib import NrlibError
from nrlib.arithmetic import Language, Operator, generate, read


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("t = 4, h = 2 + t, h=?", 6),
        ("L=7+2, M=2-7, L=", 9),  # the thesis's Table 1 misprints this answer
        ("G=6+2, S=2−3, D=3−5, S=", -1),
        ("Y=1, P=Y−6, N=6+P, O=N−7, H=4−O, T=5+H, T=", 15),
        ("B=A+2, A=1, C=B+3, c?", 6),
        ("C=1^ 2, C=", 2),
        ("D=1∗2, D = ?", 1),
        ("a = 5 - -3, a =", 8),
        ("a = max(2, -7), b = MIN( 1,a ), b =", 1),
        ("max = 4, min = max(max, 3), min =", 4),
        ("a=-5--3,a=", -2),
        ("ab = 2, c = ab + ab, c =\r\n", 4),
        ("ａ＝１，ｂ＝ａ＋２，ｂ＝？", 3),
    ],
)
def test_reads_and_evaluates(text, answer):
    assert read(text).answer == answer


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a = b + 1, a =", "'b' is not defined"),
        ("a = 1, z =", "'z' is not defined"),
        ("a = b + 1, b = a + 1, a =", "cycle: . -> . -> ."),
        ("a = a + 1, a =", "cycle: a -> a"),
        ("a = 1, A = 2, a =", "'a' is defined twice"),
        ("a = 4 / 2, a =", "unknown symbol '/'"),
        ("a = 1 + 2 + 3, a =", r"cannot read 'a = 1 \+ 2 \+ 3'"),
        ("a = 2², a =", "unknown symbol '²'"),
        ("a₁ = 2, a₁ =", "unknown symbol '₁'"),
        ("a = ①, a =", "unknown symbol '①'"),
        ("a = max(1, 2, 3), a =", "cannot read"),
        ("a = 1,000, a =", "cannot read '000'"),
        ("a = 1 2, a =", "cannot read 'a = 1 2'"),
        ("a = 1", "ends with a comma and a question"),
        ("", "ends with a comma and a question"),
        pytest.param(f"a = {'9' * 5000}, a =", "at most 100 digits", id="digits"),
        pytest.param("a" * 1_000_001, "limit of 1,000,000", id="size"),
    ],
)
def test_names_the_mistake(text, cause):
    with pytest.raises(NrlibError, match=cause):
        read(text)


@given(st.text("ab12=+-^*,?() ", max_size=20))
def test_any_text_is_a_problem_or_a_clear_error(text):
    try:
        problem = read(f"a = 1, {text}")
    except NrlibError as error:
        assert "\n" not in str(error)
    else:
        assert read(str(problem)) == problem


def test_an_operator_of_your_own():
    times = Operator("×", lambda left, right: left * right)
    assert read("a = 3 × 4, b = a×-2, b =", [times]).answer == -24
    for problem in generate(3, 2, "test", 20, language=Language(operators=["+", times])):
        assert read(str(problem), [times]) == problem
    with pytest.raises(NrlibError, match="unknown symbol '×'"):
        read("a = 3 × 4, a =")
    with pytest.raises(NrlibError, match="one character that the language lacks"):
        Operator("*", max)

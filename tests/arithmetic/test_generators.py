import pytest
from hypothesis import given
from hypothesis import strategies as st

from nrlib import NrlibError
from nrlib.arithmetic import Language, generate, generate_arith, read
from nrlib.arithmetic.generators import SPLITS
from nrlib.arithmetic.operations import OperationTable


def test_the_default_split_is_the_thesis_authors():
    assert Language().literals("test") == (3, 13, 14, 17, 28, 31, 35, 81, 86, 94)
    assert Language().literals("validation") == (4, 11, 27, 29, 54, 64, 69, 75, 88, 97)


@pytest.mark.parametrize("split_seed", [42, 7])
def test_the_splits_share_out_the_numbers(split_seed):
    language = Language(split_seed=split_seed)
    assert sorted(n for split in SPLITS for n in language.literals(split)) == list(range(100))
    assert (language.literals("test") == Language().literals("test")) == (split_seed == 42)


@given(st.integers(1, 3), st.integers(0, 30), st.sampled_from(SPLITS), st.integers(0, 99))
def test_problems_follow_their_format(format, length, split, seed):
    for problem in generate(format, length, split, 3, seed):
        assert read(str(problem)) == problem
        assert len(problem.equations) == length + 1
        assert set(problem.literals) <= set(Language().literals(split))
        assert len(problem.literals) == (length + 1) * (2 if format == 2 else 1)
        used = [name for equation in problem.equations for name in equation.variables]
        assert len(used) == len(set(used)) == (length if format == 3 else 0)
        assert problem.asked not in used
        assert length > 25 or all(len(equation.name) == 1 for equation in problem.equations)


def test_answers_agree_with_python():
    for problem in generate(3, 5, "train", 50):
        known = {}
        exec("\n".join(map(str, problem.in_order().equations)), {}, known)
        assert problem.answer == known[problem.asked]


def test_a_seed_fixes_the_problems_in_every_release():
    assert [str(p) for p in generate(3, 2, "train", 1)] == ["a = 63 + f, f = 46 + p, p = 15, a ="]
    assert generate(2, 2, "test", 20, seed=1)[:5] == generate(2, 2, "test", 5, seed=1) != generate(2, 2, "test", 5)


@pytest.mark.parametrize("format", [1, 2, 3])
def test_the_asked_equation_stands_anywhere(format):
    places = [[e.name for e in p.equations].index(p.asked) for p in generate(format, 2, "train", 900)]
    assert all(250 < places.count(place) < 350 for place in range(3))


@pytest.mark.parametrize(("format", "distinct"), [(1, 48), (2, 768), (3, 192)])
def test_every_problem_can_be_asked_for_and_no_more(format, distinct):
    language = Language(letters=3, numbers=20)
    assert len({str(p) for p in generate(format, 1, "test", distinct, language=language)}) == distinct
    with pytest.raises(NrlibError, match=f"only {distinct} exist"):
        generate(format, 1, "test", distinct + 1, language=language)


def test_long_chains_need_no_recursion():
    (problem,) = generate(3, 2000, "test", 1)
    assert read(str(problem)).answer == problem.answer


def test_arith_has_every_operation_in_every_split_and_no_problem_in_two():
    splits = [
        generate_arith(split, len(OperationTable(2)) * (24 if split == "train" else 1), limit=2) for split in SPLITS
    ]
    for problems in splits:
        assert len({str(p.equations[0])[4:] for p in problems}) == 5 * 5 * 4
    assert len({p for problems in splits for p in problems}) == sum(map(len, splits))
    literals = [n for p in generate_arith("train", 2000) for n in p.literals]
    assert -1000 <= min(literals) < -990 < 990 < max(literals) <= 1000


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: generate(4, 1, "test", 1), "format must be"),
        (lambda: generate(1, -1, "test", 1), "length must be"),
        (lambda: generate(1, 1, "valid", 1), "did you mean 'validation'"),
        (lambda: generate(3, 9, "train", 10**9), "over the limit"),
        (lambda: generate_arith("test", 101, limit=2), "only 100 exist"),
        (lambda: Language(operators="+/"), "operators must be"),
        (lambda: Language(operators="++"), "each once"),
    ],
)
def test_impossible_requests(call, cause):
    with pytest.raises(NrlibError, match=cause):
        call()


def test_a_filter_keeps_the_order_and_one_that_passes_nothing_is_an_error():
    def is_even(problem):
        return problem.answer % 2 == 0

    assert generate(3, 2, "test", 20, keep=is_even) == list(filter(is_even, generate(3, 2, "test", 200)))[:20]
    with pytest.raises(NrlibError, match="found 0 of 1"):
        generate(1, 0, "test", 1, keep=lambda problem: False)

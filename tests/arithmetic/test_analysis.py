import pytest

from nrlib.arithmetic import (
    Language,
    blind_level,
    chance_level,
    diagnose,
    error_shares,
    generate,
    position_confusion,
    read,
)


@pytest.mark.parametrize(
    ("text", "written", "kind", "also", "variables"),
    [
        ("j = 3 - 28, m = 3 + 3, m =", "-25", "wrong variable", "", "j"),  # the thesis's Table 4
        ("z = 31 + 13, r = 35 + 86, z =", "121", "wrong variable", "", "r"),
        ("a = 31 + 13, a =", "44", "correct", "", "a"),
        ("a = 31 + 13, a =", "18", "wrong operator", "", ""),
        ("a = 31, b = a + 13, c = b + 1, c =", "19", "wrong operator", "", ""),
        ("a = 31 + 13, a =", "-44", "sign", "", ""),
        ("a = 31 + 13, a =", "54", "digit slip", "", ""),
        ("a = 31 + 13, a =", "414", "digit slip", "", ""),
        ("a = 1 + 6, a =", "3", "other", "", ""),
        ("a = 31 + 13, a =", "044", "malformed", "", ""),
        ("a = 31 + 13, a =", "", "malformed", "", ""),
        ("a = 3 - 8, b = 5, c = 2 + 3, a =", "5", "wrong variable", "sign", "b, c"),
    ],
)
def test_kinds_of_error(text, written, kind, also, variables):
    (row,) = diagnose([read(text)], [written]).itertuples()
    assert (row.kind, row.also, row.variables) == (kind, also, variables)


def test_a_confused_model_stands_out_from_chance_and_a_guessing_one_does_not():
    problems = generate(2, 2, "test", 400, language=Language(operators="^*"))
    confused = error_shares(problems, [str(p.equations[0].value({})) for p in problems]).loc["wrong variable"]
    guessing = error_shares(problems, ["31"] * 400).loc["wrong variable"]
    assert confused.share == 100 and confused.chance < 35
    assert guessing.share == guessing.chance > 0


def test_no_errors_have_no_shares():
    shares = error_shares([read("a = 1, a =")], ["1"])
    assert shares.errors.sum() == 0 and shares.share.isna().all()


def test_an_answer_that_two_variables_hold_is_shared():
    problem = read("a = 1, b = 5, c = 5, a =")
    confusion = position_confusion([problem] * 3, ["5", "1", "9"])
    assert confusion.loc[1].tolist() == [1, 0.5, 0.5, 1] and confusion.to_numpy().sum() == 3


def test_chance_counts_ties():
    assert chance_level([read("a = 1, b = 1, c = 2, d = 3, a =")]) == 50


def test_a_model_blind_to_names_needs_luck_only_where_order_matters():
    assert blind_level(generate(3, 3, "test", 50, language=Language(operators="+"))) == 100
    assert 35 < blind_level([read("a = 5, b = a ^ 9, c = b * 7, c =")] * 200) < 65

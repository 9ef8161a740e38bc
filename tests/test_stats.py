import pytest

from nrlib import Estimate, NrlibError, verdict, wilson


def test_wilson_intervals():
    assert wilson(50, 100) == pytest.approx((40.38, 59.62), abs=0.01)
    assert wilson(100, 2000) == pytest.approx((99.81, 100), abs=0.01)


def test_students_interval_over_seeds():
    assert Estimate.of_mean([1, 2, 3]) == pytest.approx((2, -0.484, 4.484), abs=1e-3)
    with pytest.raises(NrlibError, match="two or more runs"):
        Estimate.of_mean([1])


def test_a_difference_matches_newcombes_worked_example():
    gap = Estimate.of_accuracy(100 * 56 / 70, 70).minus(Estimate.of_accuracy(100 * 48 / 80, 80))
    assert gap == pytest.approx((20, 5.24, 33.39), abs=0.01)


@pytest.mark.parametrize(
    ("gap", "arms", "gain", "no_gain"),
    [
        ((10, 5, 15), (60, 70), "holds", "fails"),
        ((0, -2, 2), (70, 70), "fails", "holds"),
        ((-10, -15, -5), (70, 60), "fails", "holds"),
        ((2, -4, 8), (70, 72), "undecided", "undecided"),
        ((0, -1, 1), (99, 99), "undecided", "undecided"),
        ((0, -1, 1), (51, 51), "undecided", "undecided"),
    ],
)
def test_verdicts(gap, arms, gain, no_gain):
    assert [verdict(claim, Estimate(*gap), arms, chance=50) for claim in ("gain", "no gain")] == [gain, no_gain]


def test_the_margin_says_how_small_a_gain_counts():
    assert [verdict("gain", Estimate(1, 0.5, 1.5), margin=margin) for margin in (1, 2)] == ["holds", "fails"]


def test_several_runs_are_never_surer_than_their_examples_allow():
    assert Estimate.of_runs([90], 100) == Estimate.of_runs([90, 90, 90], 100) == Estimate.of_accuracy(90, 100)
    assert Estimate.of_runs([30, 90], 2000) == (60, 0, 100)

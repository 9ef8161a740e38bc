import pytest

from nrlib import wilson


def test_wilson_intervals():
    assert wilson(50, 100) == pytest.approx((40.38, 59.62), abs=0.01)
    assert wilson(100, 2000) == pytest.approx((99.81, 100), abs=0.01)

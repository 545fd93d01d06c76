import numpy as np
import pytest

import blocknorm as bn


def test_the_samples_share_the_false_alarm_rate():
    assert bn.frequency(np.zeros(100)).interval == pytest.approx((0, 1 - 5e-6**0.01))
    assert bn.frequency(*np.zeros((5, 100))).high == pytest.approx([1 - 1e-6**0.01] * 5)


@pytest.mark.parametrize("factor, expected", [(100, -0.5), (0.01, 0.5)])
def test_an_exponent_is_found_whether_the_size_grows_or_shrinks(factor, expected):
    sample = np.random.default_rng(0).lognormal(size=500)
    slope = bn.exponent(sample, sample / 10, factor)
    assert slope.value == pytest.approx(expected)
    assert expected - 0.2 < slope.low < expected < slope.high < expected + 0.2

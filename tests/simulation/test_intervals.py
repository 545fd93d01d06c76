import numpy as np
import pytest
from scipy import stats

import blocknorm as bn
from blocknorm.simulation.intervals import median_interval


@pytest.mark.parametrize("hits", [0, 7, 20])
def test_zeros_and_ones_get_clopper_pearson(hits):
    assert bn.mean_interval(np.arange(20) < hits) == pytest.approx(
        tuple(stats.binomtest(hits, 20).proportion_ci())
    )


@pytest.mark.parametrize("a, b", [(0.02, 2), (5, 5), (3, 0.1)])
@pytest.mark.parametrize("trials", [5, 200])
def test_coverage_holds_for_skewed_values(a, b, trials):
    samples = np.random.default_rng(0).beta(a, b, (300, trials))
    low, high = np.transpose([bn.mean_interval(sample, 0.1) for sample in samples])
    assert np.mean((low <= a / (a + b)) & (a / (a + b) <= high)) >= 0.9


def test_agreeing_trials_still_leave_room_for_a_rare_one():
    low, high = bn.mean_interval(np.full(100, 0.9))
    assert 0.8 < low < 0.9 * 0.025 ** (1 / 100) and 0.9 < high < 0.92


def test_median_interval_is_the_sign_tests():
    sample = np.random.default_rng(0).exponential(size=101)
    assert median_interval(sample, 0.01) == tuple(
        stats.quantile_test(sample).confidence_interval(0.99)
    )
    assert median_interval(sample[:10], 1e-5) == (-np.inf, np.inf)

import numpy as np
import pytest
from scipy import stats

import blocknorm as bn


@pytest.mark.parametrize("s, overlap, m", [(13, 0.7, 9), (5, 0.5, 3), (5, 0.1, 1), (45, 0.7, 32), (4, 0, 0)])
def test_overlap_is_rounded_half_up(s, overlap, m):
    model = bn.Model(p=200, s=s, overlap=overlap, magnitude_gap=0.5)
    truth = np.abs(model.draw(3)[2])
    assert (model.m, model.overlap, model.u) == (m, m / s, 2 * s - m)
    assert (truth > 0).sum(0).tolist() == [s, s] and (truth == [1.5, 1]).all(1).sum() == m


def test_a_pattern_is_dealt_evenly():
    model = bn.Model(p=50, overlap={4: 2, 2: 4, 1: 4}, r=4)
    used = model.draw(3)[2] != 0
    assert np.bincount(used.sum(1)).tolist() == [40, 4, 4, 0, 2] and used.sum(0).tolist() == [model.s] * 4 == [5] * 4


def test_draws_follow_their_seed_and_their_covariances():
    covariances = [bn.toeplitz(4, 0.8), np.ones((4, 4))]
    model = bn.Model(p=4, s=1, sigma=2, covariance=covariances)
    X, y, truth = model.draw(100_000, seed=1)
    assert np.allclose([np.cov(x.T) for x in X], covariances, atol=0.03)
    assert np.std(y[0] - X[0] @ truth[:, 0]) == pytest.approx(2, rel=0.02)
    assert np.array_equal(model.draw(5, 1)[1], model.draw(5, 1)[1])


@pytest.mark.parametrize("n", [4, 30])
def test_compact_draws_give_solutions_the_same_law(n):
    model = bn.Model(p=6, s=2, sigma=1, covariance=bn.toeplitz(6, 0.5))
    compact, whole = (
        [bn.solve(*model.draw(n, [seed, compact], compact=compact)[:2], 0.2).objective for seed in range(1500)]
        for compact in (True, False)
    )
    assert stats.ks_2samp(compact, whole).pvalue > 1e-5


def test_p_may_be_astronomical():
    assert bn.Model(p=1e100, s=5).log_outside == pytest.approx(bn.Model(p=10**100, s=5).log_outside)
    with pytest.raises(ValueError, match="engine='exact'"):
        bn.Model(p=1e100, s=5).draw(10)


@pytest.mark.parametrize(
    "fields, message",
    [
        ({"s": 0}, "s must be"),
        ({"s": 2.5}, "s must be a whole"),
        ({"s": 8, "overlap": 0}, "need 16 rows"),
        ({"overlap": 1.2}, "overlap must be"),
        ({"overlap": {3: 1}}, "tasks sharing a row"),
        ({"overlap": {2: 3}}, "gives a task 3 rows"),
        ({"sigma": -1}, "sigma must be"),
        ({"covariance": np.eye(3)}, "covariance must be one or 2"),
        ({"covariance": -np.eye(10)}, "positive semi-definite"),
    ],
)
def test_bad_models_are_named(fields, message):
    with pytest.raises(ValueError, match=message):
        bn.Model(**{"p": 10, "s": 2} | fields)

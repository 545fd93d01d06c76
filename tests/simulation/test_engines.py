"""The exact engine against the full one, which shares nothing with it but the inner
solver.
"""

import math

import numpy as np
import pytest
from scipy.optimize import bisect

import blocknorm as bn

CASES = [
    (penalty, event)
    for penalty in bn.PENALTIES
    for event in ("signed", "union")
    if (penalty, event) != ("l2", "signed")
]
MODELS = {
    "one task": bn.Model(p=30, s=3, r=1),
    "two": bn.Model(p=40, s=4, overlap=0.5),
    "gap, weak signal": bn.Model(
        p=30, s=3, overlap=0.7, b_min=0.55, magnitude_gap=0.08, sigma=0.3
    ),
    "pattern": bn.Model(p=30, r=4, overlap={4: 2, 1: 3}),
    "partly shared": bn.Model(p=25, r=5, overlap={5: 1, 2: 2, 1: 1}),
    "ten": bn.Model(p=16, s=2, r=10),
    "no unused row": bn.Model(p=4, s=3, overlap=0.7),
}


def assert_agree(model, n, penalty, event):
    exact = bn.simulate(model, n, 0.2, penalty, event, 1500, seed=1, engine="exact")
    full = bn.simulate(model, n, 0.2, penalty, event, 1500, seed=2, engine="full")
    assert abs(exact.probability - full.probability) <= 4.5 * math.hypot(
        exact.stderr, full.stderr
    )
    assert 0.1 < exact.probability < 0.9


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
@pytest.mark.parametrize("penalty, event", CASES)
@pytest.mark.slow
def test_engines_agree_near_the_threshold(model, penalty, event):
    assert_agree(
        model,
        bn.sample_size(model, 0.2, 0.5, penalty, event, trials=48).n,
        penalty,
        event,
    )


@pytest.mark.parametrize("penalty", ["l1", "l2"])
def test_engines_agree_with_fewer_samples_than_true_rows(penalty):
    assert_agree(bn.Model(p=9, s=1, overlap=0, r=8, sigma=0.01), 7, penalty, "union")


@pytest.mark.parametrize("event, expected", [("signed", 0.58), ("union", 0.59)])
def test_the_reference_point(event, expected):
    """Measured separately, by 8,000 full solves: ±0.006, and rounded."""
    model = bn.Model(p=128, s=13, overlap=0.7, sigma=0.01)
    assert bn.simulate(
        model, 129, 0.1, event=event, trials=5000
    ).probability == pytest.approx(expected, abs=0.02)


def test_any_size_and_any_n():
    huge = bn.Model(p=1e100, s=10, overlap=0.5, r=10)
    for penalty, event in CASES:
        assert [
            bn.simulate(huge, n, 0.1, penalty, event, 4).probability for n in (200, 1e9)
        ] == [0, 1]
    assert bn.simulate(bn.Model(p=100, s=5), 1, 0.1, trials=20).probability < 1e-6


def test_a_covariance_has_its_duals_drawn_with_the_same_law():
    model = bn.Model(p=12, s=3, covariance=bn.toeplitz(12, 0.5))
    auto, full = (
        bn.simulate(model, 20, 0.2, trials=2000, engine=engine)
        for engine in ("auto", "full")
    )
    assert (
        auto.engine == "duals"
        and abs(auto.probability - full.probability) < 4.5 * 2**0.5 * full.stderr
    )


def test_impossible_requests_are_refused():
    with pytest.raises(ValueError, match="memory.*engine='exact'"):
        bn.simulate(bn.Model(p=10**6, s=5), 10**5, 0.1, engine="full")
    with pytest.raises(ValueError, match="covariance=None"):
        bn.simulate(
            bn.Model(p=4, s=1, covariance=bn.toeplitz(4, 0.5)), 10, 0.1, engine="exact"
        )
    with pytest.raises(ValueError, match="not defined for 'l2'"):
        bn.simulate(MODELS["two"], 10, 0.1, "l2")


@pytest.mark.slow
@pytest.mark.parametrize("r", [13, 50, 200, 1000])
@pytest.mark.parametrize("penalty", [*bn.PENALTIES, bn.Dirty(0.3), bn.Dirty(0.08)])
def test_engines_agree_up_to_the_most_tasks(penalty, r):
    lam = 0.2 * bn.lambda_max([[1.0]], np.ones((1, r)), penalty)

    def simulate(sigma, trials, seed, engine):
        model = bn.Model(p=8, s=1, r=r, sigma=sigma)
        return bn.simulate(model, 40, lam, penalty, "union", trials, seed, engine)

    def above_half(sigma):
        return simulate(sigma, 4, 0, "exact").probability - 0.5

    sigma = bisect(above_half, 0, 3, xtol=0.003)
    exact = simulate(sigma, 40, 1, "exact")
    full = simulate(sigma, 500, 2, "full")
    allowed = 4.5 * math.hypot(exact.stderr, full.stderr)
    assert abs(exact.probability - full.probability) <= allowed < 0.2
    assert 0.1 < exact.probability < 0.9

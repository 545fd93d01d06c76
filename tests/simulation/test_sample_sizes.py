import math

import numpy as np
import pytest

import blocknorm as bn
from blocknorm.simulation import sample_sizes

REFERENCE = {
    (128, 13): (1.05, 1.06, 1.05, 1.04),
    (512, 51): (1.02, 1.02, 1.01, 1.01),
    (1e6, 40): (0.98, 0.97, 0.98, 0.98),
    (1e100, 40): (0.99, 0.99, 0.99, 0.99),
}


def theta(model, event="signed"):
    return bn.sample_size(model, 0.1, event=event).crossing / (
        (4 - 3 * model.overlap) * model.s * model.log_outside
    )


@pytest.mark.parametrize("size", REFERENCE)
@pytest.mark.slow
def test_theta_at_half_matches_values_measured_separately(size):
    measured = [
        theta(bn.Model(*size, overlap=overlap, sigma=0))
        for overlap in (1, 0.7, 0.4, 0.1)
    ]
    # Each is ±0.01, and rounded.
    assert measured == pytest.approx(REFERENCE[size], abs=0.02)


@pytest.mark.parametrize("gap, union", [(0.5, 1.20), (0.75, 1.39), (1.5, 1.79)])
@pytest.mark.slow
def test_gaps_match_values_measured_separately(gap, union):
    assert theta(
        bn.Model(p=512, s=40, sigma=0, magnitude_gap=gap * 0.1), "union"
    ) == pytest.approx(union, abs=0.03)


@pytest.mark.parametrize("probability", [0.5, 0.9])
@pytest.mark.slow
def test_intervals_cover(probability):
    model = bn.Model(p=200, s=5)
    truth = bn.sample_size(model, 0.2, probability, trials=20_000, seed=99).crossing
    sizes = [
        bn.sample_size(model, 0.2, probability, trials=150, seed=seed)
        for seed in range(20)
    ]
    assert (
        sum(
            size.crossing_interval[0] <= truth <= size.crossing_interval[1]
            for size in sizes
        )
        >= 18
    )
    assert all(
        size.interval[0] <= size.n <= size.interval[1] < 1.6 * truth for size in sizes
    )


def test_too_few_trials_leave_the_interval_open():
    assert (
        bn.sample_size(bn.Model(p=100, s=5), 0.1, trials=5, error=1e-5).interval[1]
        == math.inf
    )


@pytest.mark.parametrize(
    "model, lam",
    [(bn.Model(p=512, s=40, magnitude_gap=0.15), 0.1), (bn.Model(p=100, s=5), 5)],
)
def test_a_probability_that_no_n_reaches(model, lam):
    with pytest.raises(bn.Unreachable, match="no n reaches probability 0.5"):
        bn.sample_size(model, lam)


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["full", "exact"])
@pytest.mark.parametrize("probability", [0.5, 0.9])
def test_two_standard_errors_cover_the_truth_with_few_trials(engine, probability):
    model = bn.Model(p=40, s=4, overlap=0.5)
    truth = bn.sample_size(model, 0.2, probability, trials=20_000, seed=999).crossing
    sizes = [
        bn.sample_size(model, 0.2, probability, trials=30, seed=seed, engine=engine)
        for seed in range(100)
    ]
    errors = np.array([size.crossing - truth for size in sizes])
    stderrs = np.array([size.stderr for size in sizes])
    assert np.mean(abs(errors) <= 2 * stderrs) >= 0.85  # 0.95, less 4.5 standard errors
    assert np.median(stderrs) < 2.5 * np.sqrt(np.mean(errors**2))


def test_a_pilot_that_misses_by_chance_does_not_make_a_target_unreachable(monkeypatch):
    """With a gap of λ, the one tie holds half the time, however large n is."""
    monkeypatch.setattr(sample_sizes, "PILOT", 1)
    model = bn.Model(p=10, s=1, magnitude_gap=0.1)
    for seed in range(4):
        assert bn.sample_size(model, 0.1, 0.4, trials=500, seed=seed).n < 10**4

"""Each expected value was worked out separately.

They use log 8 = 2.0794415 and log 100 = 4.6051702.
"""

import pytest

import blocknorm as bn

CASE = {
    "xi": 2,
    "lam": 0.1,
    "n": 400,
    "r": 2,
    "s": 4,
    "sigma": 0.5,
    "c_min": 0.25,
    "d_max": 3,
}


def test_error_bounds():
    # √(2.0794415/100) = 0.14420269.
    assert bn.b1(**CASE) == pytest.approx(2 * 0.14420269 + 0.3)
    assert bn.b2(**CASE) == pytest.approx(10 * 0.14420269 + 0.1 * (3 + 3.2))
    delta = 0.1 + 0.25700526  # √(4/400) + √(4 × 6.6051702/400)
    assert bn.b2_guaranteed(**CASE, kappa=2, p=100, u=4) == pytest.approx(
        1.7420269 + 0.8 * ((1 - delta) ** -2 - 1)
    )


def test_rule_probabilities_and_sample_size():
    assert bn.lambda_rule(
        xi=2, n=400, p=100, r=2, sigma=0.5, gamma=0.5
    ) ** 2 == pytest.approx(8 * 13.2103404 / 400)
    assert bn.phi1(xi=2, p=100, r=2, s=4) == pytest.approx(
        1 - 0.02 * 0.13533528 - 2 / 512
    )
    assert bn.phi2(xi=2, kappa=2, p=100, r=2, s=4) == pytest.approx(
        1 - 0.04 * 0.13533528 - 2 / 512
    )
    assert (
        bn.theorem2_sample_size(kappa=2, p=100, r=2, s=4, c_min=0.25, gamma=0.5)
        == 13528
    )


def test_impossible_constants_are_named():
    with pytest.raises(ValueError, match="c_min must be greater than 0"):
        bn.b1(**CASE | {"c_min": 0})
    with pytest.raises(ValueError, match="xi must be greater than 1"):
        bn.phi1(xi=1, p=10, r=2, s=2)

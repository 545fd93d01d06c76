"""The laws for tasks and norms that are uneven, against problems that separate."""

from itertools import product

import numpy as np
import pytest
from scipy.linalg import hadamard
from tests.lopsided_penalties import Turned, Weighted

import blocknorm as bn

BASE = {"p": 4000, "s": 200, "sigma": 1, "b_min": 0.5}


@pytest.mark.parametrize("r", [3, 5, 8, 10])
@pytest.mark.parametrize("seed", range(3))
def test_uneven_lassos_are_predicted_as_separate_tasks(seed, r):
    rng = np.random.default_rng([seed, r])
    weights = rng.uniform(1, 4, r) if seed else np.ones(r)
    sizes = rng.uniform(0.6, 2, r) if seed < 2 else np.ones(r)
    one_task = bn.Model(**BASE, r=1)
    each = [
        bn.predict_error(one_task, round(1200 * size), 0.05 * weight).squared_error
        for size, weight in zip(sizes, weights, strict=True)
    ]
    model = bn.Model(**BASE, r=r, overlap=0.6, sizes=sizes)
    found = bn.predict_error(model, 1200, 0.05, Weighted(weights))
    assert found.squared_error == pytest.approx(np.mean(each), rel=0.03)


def test_every_pattern_of_signs_counts_when_the_norm_sees_them():
    """The turned ℓ1 ball's corners are the columns of the turn."""
    turn = hadamard(8) / np.sqrt(8)
    signs = np.array(list(product([-1, 1], repeat=8)))
    duals = np.sign((signs @ turn).round(9)) @ turn.T
    widest = (np.mean(duals**2, axis=0) @ turn**2).max()
    model = bn.Model(p=1e50, s=2000, r=8)
    found = bn.threshold(model, Turned(bn.Lq(1), turn), "union")
    assert found == pytest.approx(2 * model.log_outside * model.s * widest, rel=0.01)


def test_a_long_thin_ball_has_its_noiseless_threshold():
    """A Lasso on sum and difference, in which the sum may as well be forbidden."""
    penalty = Turned(Weighted(np.array([1, 0.01])), hadamard(2) / np.sqrt(2))
    found = bn.noiseless_threshold(bn.Model(p=1000, s=20, agreement=0), penalty)
    one_lasso = bn.noiseless_threshold(bn.Model(p=1000, s=20, r=1), "l1")
    assert found == pytest.approx(one_lasso / 2, rel=0.02)


@pytest.mark.parametrize("factor", [1e-4, 1e3, 1e6])
def test_a_multiple_of_a_norm_needs_the_same_samples(factor):
    model = bn.Model(p=1000, s=10, overlap=0.6)
    scaled = Weighted(np.full(2, factor))
    law = bn.threshold(model, "l1")
    assert bn.threshold(model, scaled) == pytest.approx(law, rel=0.01)
    rows = bn.plan(model, penalties=["l1", scaled], trials=200)
    assert rows.n[1] == pytest.approx(rows.n[0], rel=0.05)


def test_a_penalty_for_other_tasks_is_named():
    with pytest.raises(
        ValueError, match=r"Weighted\.dual_norm was given rows of r = 3"
    ):
        bn.threshold(bn.Model(p=100, s=2, r=3), Weighted(np.ones(2)))

"""Models and penalties that the paper does not have, against plain full solves."""

import math
from dataclasses import replace

import numpy as np
import pytest
from optimality import SparseGroup

import blocknorm as bn
from blocknorm.core.penalties import read_penalty
from blocknorm.simulation.usable_lams import usable_range

PLAIN = bn.Model(p=16, s=3, overlap=0.7, sigma=0.2)
LAM = 0.2
TOEPLITZ = bn.toeplitz(16, 0.5)
SIZES = {"shared": True, "sizes": [2, 0.6]}
EVERYTHING = SIZES | {
    "agreement": 1,
    "spread": 0.1,
    "covariance": TOEPLITZ,
    "rows": [9, 3, 15, 4],
}
CASES = {
    "shared": ({"shared": True}, "linf", "signed"),
    "agreeing": ({"shared": True, "agreement": 1}, "linf", "union"),
    "opposed": ({"shared": True, "agreement": 0}, "l2", "union"),
    "spread": ({"spread": 0.2}, "linf", "signed"),
    "sizes": ({"sizes": [2, 0.5]}, "dirty", "signed"),
    "shared sizes": (SIZES | {"agreement": 1}, "linf", "union"),
    "first rows": ({"covariance": TOEPLITZ}, "l1", "signed"),
    "random rows": ({"covariance": TOEPLITZ, "rows": "random"}, "linf", "signed"),
    "two covariances": ({"covariance": [TOEPLITZ, np.eye(16) / 2]}, "l2", "union"),
    "everything": (EVERYTHING, "linf", "union"),
    "three tasks": ({"r": 3, "shared": True, "sizes": [1, 2, 0.7]}, "linf", "union"),
    "Lq": (SIZES, bn.Lq(3), "union"),
    "own penalty": ({"sizes": [2, 0.6]}, SparseGroup(), "signed"),
}


@pytest.mark.slow
@pytest.mark.parametrize("options, penalty, event", CASES.values(), ids=CASES)
def test_the_shortcuts_agree_with_full_solves(options, penalty, event):
    model = replace(PLAIN, **options)
    n = bn.sample_size(model, LAM, 0.5, penalty, event, trials=48).n
    solves = 1000 if isinstance(penalty, str) else 250
    full = bn.simulate(model, n, LAM, penalty, event, solves, 1, "full")
    assert 0.2 < full.probability < 0.8
    has_formula = model.r == 2 and model.covariance is None
    for engine in ["duals", "exact"] if has_formula else ["duals"]:
        fast = bn.simulate(model, n, LAM, penalty, event, 1500, 2, engine)
        allowed = 4 * math.hypot(fast.stderr, full.stderr)
        assert fast.probability == pytest.approx(full.probability, abs=allowed)


@pytest.mark.parametrize(
    "options, penalty, engine",
    [
        (SIZES | {"spread": 1, "rows": "random"}, SparseGroup(), "exact"),
        ({"r": 3, "sizes": [1, 2, 3]}, "l2", "exact"),
        ({"r": 3}, bn.Lq(2), "exact"),
        ({"r": 3}, bn.Lq(3), "duals"),
        ({"r": 3, "shared": True}, "linf", "duals"),
        (EVERYTHING, "linf", "duals"),
        ({"entries": "rademacher"}, "linf", "full"),
    ],
)
def test_auto_takes_the_fastest_engine_that_is_exact(options, penalty, engine):
    model = replace(PLAIN, **options)
    assert bn.simulate(model, 30, LAM, penalty, "union", 2).engine == engine


@pytest.mark.parametrize(
    "options, engine, message",
    [
        ({"entries": "rademacher"}, "duals", "entries='gaussian'"),
        ({"r": 3, "shared": True}, "exact", "shared design for two tasks"),
        ({"r": 3, "shared": True, "p": 1e100}, "auto", "r·p up to"),
    ],
)
def test_an_engine_refuses_what_it_does_not_cover(options, engine, message):
    with pytest.raises(ValueError, match=message):
        bn.simulate(replace(PLAIN, **options), 30, LAM, engine=engine)


@pytest.mark.parametrize("agreeing, expected", [(13, 0.71), (7, 0.99)])
def test_the_reference_points_of_a_shared_design(agreeing, expected):
    """Measured separately: ±0.007, and rounded."""
    model = bn.Model(p=128, s=13, sigma=0.01, shared=True, agreement=agreeing / 13)
    found = bn.simulate(model, 130, 0.1, event="union")
    assert found.probability == pytest.approx(expected, abs=0.03)


def test_a_sweep_names_each_option():
    models = [PLAIN, replace(PLAIN, **EVERYTHING, entries="rademacher")]
    table = bn.sweep(models, 30, LAM, trials=4)
    assert table.shared.tolist() == [False, True]
    assert table.sizes.tolist() == ["equal", "(2.0, 0.6)"]
    assert table.rows.tolist() == ["first", "(9, 3, 15, 4)"]
    assert table.entries.tolist() == ["gaussian", "rademacher"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "options, penalty",
    [
        (EVERYTHING | {"entries": "rademacher"}, "linf"),
        ({"r": 3, "shared": True, "spread": 1}, "l2"),
        (SIZES, bn.Lq(3)),
        (SIZES, SparseGroup()),
    ],
)
def test_a_plan_holds_on_fresh_draws(options, penalty):
    """Its 100 trials and these 400 differ with a standard error of up to 0.05."""
    model = replace(PLAIN, **options)
    (row,) = bn.plan(model, 0.7, "union", penalty, trials=100).itertuples()
    fresh = bn.simulate(model, row.n, row.lam, penalty, "union", 400, seed=9)
    assert fresh.probability == pytest.approx(0.7, abs=0.2)


class OwnL2(bn.Penalty):
    """The named penalty "l2", as a user would write it."""

    def norm(self, rows):
        return np.linalg.norm(rows, axis=-1)

    dual_norm = norm

    def prox(self, rows, step):
        return rows * (1 - step / np.maximum(self.norm(rows), step))[:, None]


def test_with_a_covariance_an_own_penalty_has_the_lams_of_its_named_twin():
    model = replace(PLAIN, **EVERYTHING)
    own, named = (
        usable_range(model, read_penalty(penalty, 2), "union", 0.9, seed=0)
        for penalty in (OwnL2(), "l2")
    )
    assert own == pytest.approx(named)

import math

import numpy as np
import pytest

import blocknorm as bn


@pytest.mark.parametrize("event", ["signed", "union"])
@pytest.mark.slow
def test_a_plan_delivers_and_no_other_lam_does_much_better(event):
    model = bn.Model(p=100, s=5, overlap=0.6, sigma=0.4)
    plan = bn.plan(model, 0.8, event)
    assert list(plan.penalty) == list(bn.PENALTIES) and plan.n.isna().sum() == (
        event == "signed"
    )
    for row in plan.dropna(subset="n").itertuples():
        penalty = bn.Dirty(row.ratio) if row.penalty == "dirty" else row.penalty
        fresh = bn.simulate(
            model, row.n, row.lam, penalty, event, 1000, seed=9, engine="full"
        )
        assert (
            fresh.probability == pytest.approx(0.8, abs=0.06)
            and row.low <= row.n <= row.high
        )
        others = bn.sweep(
            model,
            round(0.85 * row.n),
            [0.1, 0.2, 0.3, 0.45, 0.6, 0.8],
            penalty,
            event,
            300,
        )
        assert others.probability.max() < 0.8


def test_no_n_will_do_when_the_gap_passes_every_usable_lam():
    plan = bn.plan(
        bn.Model(p=100, s=4, overlap=0.5, magnitude_gap=2),
        penalties=["linf", "l1"],
        trials=200,
    )
    assert plan.n[0] == math.inf and "no n will do" in plan.note[0] and plan.n[1] < 200


def test_a_large_lam_keeps_ties_across_a_gap():
    plan = bn.plan(
        bn.Model(p=100, s=4, overlap=1, magnitude_gap=2), penalties="linf", trials=200
    )
    assert plan.n[0] < math.inf and 2 < plan.lam[0] < 4


def test_lam_follows_the_scale_of_the_covariance():
    model = bn.Model(p=12, s=2, sigma=0.01, covariance=0.01 * bn.toeplitz(12, 0.3))
    row = bn.plan(model, penalties="linf", trials=200).iloc[0]
    assert row.lam < 0.02 and row.n < 100


@pytest.mark.slow
@pytest.mark.parametrize(
    "s, covariance, penalty, event",
    [
        (6, bn.toeplitz(12, 0.95), "l1", "union"),
        (3, np.diag([1, 100, 100] + [1] * 9), "l1", "signed"),
        (3, np.diag([1e-4, 1e4, 1] + [1e-4] * 9), "linf", "union"),
        (3, np.diag([1, 100, 100] + [1] * 9), "dirty", "signed"),
        (2, [bn.toeplitz(12, 0.8), 50 * np.eye(12)], "l2", "union"),
    ],
)
def test_correlated_and_unequally_scaled_designs_get_a_plan_that_delivers(
    s, covariance, penalty, event
):
    model = bn.Model(p=12, s=s, sigma=0.001, covariance=covariance)
    row = bn.plan(model, 0.8, event, penalty, trials=300).iloc[0]
    tuned = bn.Dirty(row.ratio) if penalty == "dirty" else penalty
    before, after = bn.sweep(
        model, [row.low - 1, row.high], row.lam, tuned, event, seed=9
    ).probability
    assert before < 0.85 and after > 0.75


@pytest.mark.slow
def test_a_design_that_works_for_half_the_signs_reaches_less_than_half():
    """The decoy gets in just when the two true coefficients have the same sign."""
    decoy = np.array([[1, 0, 0.6], [0, 1, 0.6], [0.6, 0.6, 1]])
    model = bn.Model(p=3, s=2, r=1, covariance=decoy)
    assert bn.plan(model, 0.35, penalties="l1", trials=400).n[0] < 100
    assert bn.plan(model, 0.7, penalties="l1", trials=400).n[0] == math.inf


@pytest.mark.parametrize("gap", [0.9, 0.99, 0.999])
def test_a_narrow_range_of_lam_is_found(gap):
    """λ must pass the gap for the ties to hold, yet keep the private rows of size 1."""
    model = bn.Model(p=100, s=4, overlap=0.5, magnitude_gap=gap)
    row = bn.plan(model, penalties="linf", trials=100).iloc[0]
    assert gap < row.lam < 1 and row.n < math.inf


def test_one_huge_coefficient_does_not_hide_the_lam_that_the_rest_need():
    model = bn.Model(p=100, s=4, overlap=0.5, magnitude_gap=1e8)
    assert bn.plan(model, penalties="l1", trials=100).n[0] < 200

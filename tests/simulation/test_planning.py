import math

import pytest

import blocknorm as bn


@pytest.mark.parametrize("event", ["signed", "union"])
def test_a_plan_delivers_and_no_other_lam_does_much_better(event):
    model = bn.Model(p=100, s=5, overlap=0.6, sigma=0.4)
    plan = bn.plan(model, 0.8, event)
    assert list(plan.penalty) == list(bn.PENALTIES) and plan.n.isna().sum() == (event == "signed")
    for row in plan.dropna(subset="n").itertuples():
        penalty = bn.Dirty(row.ratio) if row.penalty == "dirty" else row.penalty
        fresh = bn.simulate(model, row.n, row.lam, penalty, event, 1000, seed=9, engine="full")
        assert fresh.probability == pytest.approx(0.8, abs=0.06) and row.low <= row.n <= row.high
        others = bn.sweep(model, round(0.85 * row.n), [0.1, 0.2, 0.3, 0.45, 0.6, 0.8], penalty, event, 300)
        assert others.probability.max() < 0.8


def test_no_n_will_do_when_the_gap_passes_every_usable_lam():
    plan = bn.plan(bn.Model(p=100, s=4, overlap=0.5, magnitude_gap=2), penalties=["linf", "l1"], trials=200)
    assert plan.n[0] == math.inf and "no n will do" in plan.note[0] and plan.n[1] < 200


def test_a_large_lam_keeps_ties_across_a_gap():
    plan = bn.plan(bn.Model(p=100, s=4, overlap=1, magnitude_gap=2), penalties="linf", trials=200)
    assert plan.n[0] < math.inf and 2 < plan.lam[0] < 4


def test_lam_follows_the_scale_of_the_covariance():
    model = bn.Model(p=12, s=2, sigma=0.01, covariance=0.01 * bn.toeplitz(12, 0.3))
    row = bn.plan(model, penalties="linf", trials=200).iloc[0]
    assert row.lam < 0.02 and row.n < 100

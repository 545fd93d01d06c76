"""Rows that simulated different things never carry the same label."""

import numpy as np
from tests.lopsided_penalties import Weighted

import blocknorm as bn
from blocknorm import plots

MODEL = bn.Model(p=12, s=2)


def test_penalties_of_one_name_are_numbered():
    penalties = [Weighted(np.array([1.0, second])) for second in (1, 2, 1)]
    names = ["Weighted() 1", "Weighted() 2", "Weighted() 1"]
    assert bn.sweep(MODEL, 30, 0.2, penalties, trials=2).penalty.tolist() == names
    assert (
        bn.plan(MODEL, penalties=penalties, squared_error=1).penalty.tolist() == names
    )


def test_each_covariance_has_its_own_curve():
    covariances = [None, bn.toeplitz(12, 0.2), bn.toeplitz(12, 0.6)]
    models = [bn.Model(p=12, s=2, covariance=one) for one in covariances]
    table = bn.sweep(models, [20, 40], 0.2, trials=4)
    assert table.covariance.unique().tolist() == ["identity", "matrix 1", "matrix 2"]
    assert plots.numbers(plots.success_curves(table)).series.nunique() == 3


def test_entries_of_one_name_are_numbered():
    functions = [
        lambda rng, shape: rng.standard_normal(shape),
        lambda rng, shape: rng.choice([-1, 1], shape),
    ]
    models = [bn.Model(p=12, s=2, entries=one) for one in functions]
    table = bn.sweep(models, 20, 0.2, trials=1)
    assert table.entries.tolist() == ["<lambda> 1", "<lambda> 2"]

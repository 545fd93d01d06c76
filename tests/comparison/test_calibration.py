"""The advice on simulated tables. These are the first few of the docs' runs."""

import numpy as np
import pandas as pd
import pytest
import simulated_tables as simulated

from blocknorm import comparison, plots
from blocknorm.tables import Table

pytestmark = pytest.mark.slow
SEEDS = range(5)


def test_at_most_one_table_of_noise_in_twenty_is_called_a_win():
    wins = [
        simulated.outcome(kind, False, seed)[1]
        for kind in simulated.WITHOUT_SIGNAL
        for seed in SEEDS
    ]
    assert np.mean(wins) <= 0.05


def test_nineteen_halved_errors_in_twenty_are_called_wins():
    outcomes = [
        simulated.outcome(kind, True, seed)
        for kind in simulated.WITH_SIGNAL
        for seed in SEEDS
    ]
    wins = [is_win for error, is_win in outcomes if error < 0.5]
    assert len(wins) >= 20 and np.mean(wins) >= 0.95


@pytest.mark.parametrize("kind", ["all drifting", "all drifting, with noise"])
def test_series_that_only_drift_often_halve_the_error_and_seldom_win(kind):
    halved = 0
    wins = 0
    for seed in range(40):
        study = comparison.Study(simulated.draw(kind, False, seed))
        summary = comparison.excess_errors(study.held_out_errors(["l2"]))
        said = comparison.advice(summary, plots.NAMES)
        is_halved = summary.error["l2"] < 0.5
        if is_halved and kind == "all drifting":
            assert "The responses drift" in said
        halved += is_halved
        wins += "No penalty clearly" not in said
    assert halved >= 4 and wins <= 2


@pytest.mark.parametrize("correlation", [0, 0.6])
@pytest.mark.parametrize("tasks", [2, 40])
def test_useless_features_are_not_stable(tasks, correlation):
    counts = [simulated.stable_counts(tasks, correlation, seed) for seed in range(4)]
    useful, useless = np.transpose(counts)
    assert useless.sum() <= 1
    assert useful.min() >= (4 if tasks == 40 else 2)


def test_a_feature_that_drifts_beside_a_real_one_is_not_stable():
    found = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.normal(size=(200, 5)).cumsum(axis=0))
        X["real"] = rng.normal(size=200)
        Y = rng.normal(size=(200, 2)).cumsum(axis=0) + 6 * X[["real"]].to_numpy()
        shares = comparison.Study(Table(X, pd.DataFrame(Y))).stability(20)
        found += comparison.stable_features(shares)
    assert found.count("real") >= 8 and len(found) - found.count("real") <= 1

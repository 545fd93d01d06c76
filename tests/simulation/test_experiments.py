import numpy as np
import pandas as pd
import pytest
from scipy import stats

import blocknorm as bn

MODEL = bn.Model(p=64, s=4, overlap=0.5, sigma=0.01)


def test_each_row_carries_its_point_and_its_own_draw():
    def trial(rng, shift, name):
        return {"value": shift + rng.random()}

    table = bn.experiment(trial, 30, seed=4, shift=[0, 10], name=["a"])
    draws = bn.repeat(lambda rng: rng.random(), 30, seed=4)
    assert list(table) == ["shift", "name", "trial", "value"]
    assert np.allclose(table.value - table["shift"], np.tile(draws, 2))
    threaded = bn.experiment(trial, 30, 4, n_jobs=2, shift=[0, 10], name=["a"])
    pd.testing.assert_frame_equal(table, threaded)


def test_a_trial_may_give_any_number_of_rows():
    table = bn.experiment(lambda rng, k: [{"j": j} for j in range(k)], 2, k=[0, 2])
    assert table[["trial", "j"]].to_numpy().tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]


def test_a_trial_that_gives_no_names_is_refused():
    with pytest.raises(ValueError, match="must return a dict.*got float"):
        bn.experiment(lambda rng: rng.random(), 2)


def test_a_summary_shares_its_error_between_the_groups():
    table = pd.DataFrame({"n": [9] * 40 + [1] * 10, "won": [1] * 30 + [0] * 20})
    summary = bn.summarise(table, "won", by="n", error=0.1)
    exact = stats.binomtest(30, 40).proportion_ci(0.95)
    assert summary.iloc[0].tolist() == pytest.approx([9, 40, 0.75, *exact])
    assert summary.iloc[1].tolist()[:3] == [1, 10, 0]


def test_a_row_of_crossings_is_where_simulate_meets_the_target():
    table = bn.crossings(MODEL, 0.1, 0.7, ["linf", "l1"], ["union"], trials=300)
    assert table.penalty.tolist() == ["linf", "l1"]
    for row in table.itertuples():
        below, above = bn.sweep(
            MODEL, [int(row.low), int(row.high) + 1], 0.1, row.penalty, "union", seed=9
        ).probability
        assert below < 0.7 < above and row.low < row.n < row.high


def test_a_target_out_of_reach_is_infinite():
    table = bn.crossings(MODEL, lam=5, trials=20)
    assert np.isinf(table[["n", "low", "high"]].to_numpy()).all()


def test_a_ratio_of_two_tables_covers_every_ratio_of_their_ends():
    top = pd.DataFrame({"n": [100, 200], "low": [90, 150], "high": [120, 240]}, [7, 7])
    bottom = pd.DataFrame({"n": [50], "low": [40], "high": [60]})
    ratios = bn.rescale(top, "ratio", by=bottom)
    assert ratios.to_numpy().tolist() == [[100, 2, 1.5, 3], [200, 4, 2.5, 6]]

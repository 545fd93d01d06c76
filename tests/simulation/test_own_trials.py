"""A user's own trial(n, rng), whose chance of success is known."""

from functools import partial

import numpy as np
import pytest

import blocknorm as bn
from blocknorm import plots


def chance(n, rng, half=40):
    return n / (n + half)


def coin(n, rng):
    return rng.random() < chance(n, rng)


def test_simulate_takes_verdicts_or_chances():
    found = bn.simulate(coin, 120, error=1e-4)
    assert found.engine == "own" and found.low < 0.75 < found.high < found.low + 0.15
    assert np.array_equal(bn.simulate(coin, 120, n_jobs=1).values, found.values)
    assert bn.simulate(chance, 120, trials=3).probability == 0.75


def test_sample_size_covers_the_known_crossing():
    found = bn.sample_size(coin, error=1e-4)
    assert 20 < found.low <= 40 <= found.high < 80


def test_a_search_stops_at_max_n():
    with pytest.raises(bn.Unreachable, match="up to 20 .*max_n"):
        bn.sample_size(chance, max_n=20, trials=50)


def test_crossings_names_each_method():
    table = bn.crossings([chance, partial(chance, half=10**6)], trials=50)
    assert table.method.tolist() == ["chance", "chance(half=1000000)"]
    assert table.n.tolist() == pytest.approx([40, np.inf], abs=1)


def test_methods_of_one_name_keep_their_own_curves():
    methods = [chance, lambda n, rng: 0.25, lambda n, rng: 0.75]
    table = bn.sweep(methods, [10, 40], trials=4)
    assert table.probability.tolist() == [0.2, 0.5, 0.25, 0.25, 0.75, 0.75]
    names = ["chance", "<lambda> 1", "<lambda> 2"]
    assert plots.numbers(plots.success_curves(table)).series.unique().tolist() == names
    assert bn.crossings(methods, trials=4).method.tolist() == names


@pytest.mark.parametrize("outcome", [None, 2, np.nan, "yes", np.ones(2)])
def test_a_bad_outcome_is_named(outcome):
    with pytest.raises(ValueError, match=r"trial\(n, rng\) returns"):
        bn.simulate(lambda n, rng: outcome, 10, trials=1)


def test_a_trial_takes_no_lam_and_a_model_needs_one():
    with pytest.raises(ValueError, match="leave out lam"):
        bn.simulate(coin, 10, 0.1)
    with pytest.raises(ValueError, match="lam"):
        bn.simulate(bn.Model(p=8, s=2), 10)


def test_a_trial_that_returns_its_chance_has_no_sampling_error():
    found = bn.sample_size(lambda n, rng: 1 - np.exp(-n / 500), probability=0.9)
    assert (found.n, found.stderr) == (1152, pytest.approx(0, abs=1e-6))


def test_swapped_arguments_are_named():
    with pytest.raises(ValueError, match="put n first"):
        bn.simulate(lambda rng, n: rng.random() < 0.5, 10)

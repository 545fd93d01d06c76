"""The options that take a model away from the paper's, as `draw` shows them."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import blocknorm as bn

PLAIN = bn.Model(p=12, s=3, overlap=0.7)


def uniform(rng, shape):
    return rng.uniform(-(3**0.5), 3**0.5, shape)


OPTIONS = {
    "shared": True,
    "agreement": 0.0,
    "spread": 0.5,
    "sizes": np.array([2, 0.5]),
    "rows": np.array([7, 2, 11, 0]),
    "entries": uniform,
}


def truths(model, count):
    return np.array([model.draw(1, seed).truth for seed in range(count)])


def test_a_shared_design_is_one_array_with_independent_noise():
    X, y, truth = replace(PLAIN, shared=True, sigma=0.5).draw(4000)
    assert (X.shape, y.shape) == ((4000, 12), (4000, 2))
    assert np.cov((y - X @ truth).T / 0.5) == pytest.approx(np.eye(2), abs=0.1)


@pytest.mark.parametrize("shared", [False, True])
def test_sizes_scale_each_task(shared):
    X, y, truth = replace(PLAIN, sizes=[1.5, 0.25], shared=shared, sigma=0).draw(20)
    assert [design.shape for design in X] == [(30, 12), (5, 12)]
    assert np.array_equal(X[0][:5], X[1]) == shared
    assert y[1] == pytest.approx(X[1] @ truth[:, 1])


def test_a_compact_draw_keeps_the_samples_that_tasks_have_in_common():
    """Means over 40 samples and over 10 of them have the correlation √(10/40)."""
    model = bn.Model(p=2, s=1, shared=True, sizes=[4, 1])
    draws = [model.draw(10, seed, compact=True).X for seed in range(1500)]
    means = np.array([[np.mean(X[:, 0] ** 2) for X in both] for both in draws])
    assert stats.kstest(40 * means[:, 0], stats.chi2(40).cdf).pvalue > 1e-4
    assert stats.kstest(10 * means[:, 1], stats.chi2(10).cdf).pvalue > 1e-4
    assert np.corrcoef(means.T)[0, 1] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("r", [2, 3])
@pytest.mark.parametrize("agreement, expected", [(0, 0), (0.5, 3), (1, 5)])
def test_agreement_counts_the_shared_rows_with_one_sign(r, agreement, expected):
    drawn = truths(bn.Model(p=9, r=r, overlap={r: 5, 1: 3}, agreement=agreement), 100)
    assert ((abs(drawn.sum(axis=2)) == r).sum(axis=1) == expected).all()
    assert abs(drawn[:, :5, 0].mean()) < 0.2


def test_spread_is_uniform_above_b_min():
    drawn = np.abs(truths(replace(PLAIN, b_min=2, spread=3), 200))
    assert np.count_nonzero(drawn) == 200 * 6
    assert stats.kstest(drawn[drawn > 0], stats.uniform(2, 3).cdf).pvalue > 1e-4


def test_rows_place_the_most_shared_first():
    truth = replace(PLAIN, rows=[7, 2, 11, 0]).draw(1).truth
    sharers = np.count_nonzero(truth, axis=1)
    assert sharers[[7, 2, 11, 0]].tolist() == [2, 2, 1, 1] and sharers.sum() == 6


def test_random_rows_fall_anywhere():
    used = truths(replace(PLAIN, rows="random"), 300).any(axis=2)
    assert (used.sum(axis=1) == 4).all()
    assert stats.chisquare(used.sum(axis=0)).pvalue > 1e-4


@pytest.mark.parametrize("entries, largest", [("rademacher", 1), (uniform, 3**0.5)])
def test_entries_come_before_the_covariance(entries, largest):
    model = replace(PLAIN, entries=entries)
    assert np.abs(model.draw(500).X).max() == pytest.approx(largest, abs=0.01)
    covariance = bn.toeplitz(12, 0.6)
    X = replace(model, covariance=covariance).draw(5000).X[1]
    assert np.abs(X.T @ X / 5000 - covariance).max() < 0.1


@pytest.mark.parametrize(
    "name, value",
    [
        ("shared", "yes"),
        ("agreement", 1.5),
        ("agreement", np.nan),
        ("spread", -1),
        ("sizes", 2),
        ("sizes", [1, 2, 3]),
        ("sizes", [1, 0]),
        ("sizes", "equal"),
        ("rows", "last"),
        ("rows", 3),
        ("rows", [0, 1, 2]),
        ("rows", [0, 1, 2, 2]),
        ("rows", [0, 1, 2, 12]),
        ("rows", [0, 1, 2, 3.5]),
        ("entries", "cauchy"),
        ("entries", np.ones((3, 12))),
        ("entries", lambda rng, shape: rng.random(shape)),
        ("entries", lambda rng, shape: rng.normal(0, 2, shape)),
        ("entries", lambda rng, shape: rng.normal(size=3)),
    ],
)
def test_a_bad_option_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        replace(PLAIN, **{name: value})


def test_options_that_do_not_go_together():
    with pytest.raises(ValueError, match="shared design has one covariance"):
        replace(PLAIN, shared=True, covariance=[np.eye(12)] * 2)
    with pytest.raises(ValueError, match="entries='gaussian'"):
        replace(PLAIN, entries="rademacher").draw(5, compact=True)


@pytest.mark.parametrize("name", OPTIONS)
def test_an_option_is_part_of_the_value(name):
    model = replace(PLAIN, **{name: OPTIONS[name]})
    assert model != PLAIN
    assert f"{name}=" in repr(model) and f"{name}=" not in repr(PLAIN)
    for copy in (replace(model), pickle.loads(pickle.dumps(model))):
        assert copy == model and hash(copy) == hash(model)
        assert np.array_equal(copy.draw(4).y[0], model.draw(4).y[0])

"""Where the default cross-validation ends, against a deep grid searched whole."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import blocknorm as bn
from blocknorm.estimators.held_out import Curve

each_penalty = pytest.mark.parametrize("penalty", bn.PENALTIES)


def sparse_signal(n, p, noise=1.0, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p))
    return X, X[:, :4] @ rng.normal(size=(4, 3)) + noise * rng.normal(size=(n, 3))


def least_error(model):
    return model.mse_path_.mean(axis=1).min()


def searched_whole(penalty, X, y, eps):
    count = round(-33 * np.log10(eps)) + 1  # the default's spacing
    model = bn.BlockLassoCV(penalty, alphas=count, eps=eps, tol=1e-6)
    model.choose_alpha(X, y)
    return model


@each_penalty
def test_it_ends_early_on_wide_data_with_the_same_choice(penalty):
    X, y = sparse_signal(60, 120)
    model = bn.BlockLassoCV(penalty).fit(X, y)
    whole = searched_whole(penalty, X, y, 1e-3)
    searched = len(model.alphas_)
    assert searched < 70 and model.alpha_ == pytest.approx(whole.alpha_)
    assert_allclose(model.alphas_, whole.alphas_[:searched])
    assert_allclose(model.mse_path_, whole.mse_path_[:searched], rtol=1e-2)
    exact = bn.BlockLasso(model.alpha_, penalty, tol=1e-12).fit(X, y)
    assert_allclose(model.coef_, exact.coef_, atol=1e-7)


@pytest.mark.parametrize(
    "grid, count",
    [
        ({"alphas": np.geomspace(1e-3, 3, 12)}, 12),
        ({"alphas": 30}, 30),
        ({"eps": 0.005}, 100),
    ],
)
def test_a_grid_that_the_user_gives_is_searched_whole(grid, count):
    model = bn.BlockLassoCV("l1", **grid).fit(*sparse_signal(60, 120))
    assert model.mse_path_.shape == (count, 5) and model.alphas_.shape == (count,)


def test_an_end_that_the_user_gives_is_kept():
    X, y = sparse_signal(60, 10, noise=0)
    model = bn.BlockLassoCV(eps=0.1).fit(X, y)
    assert model.alpha_ == pytest.approx(0.1 * model.alphas_[0])


def test_it_goes_no_further_than_its_floor():
    model = bn.BlockLassoCV().fit(*sparse_signal(60, 10, noise=0))
    assert model.alpha_ == pytest.approx(1e-7 * model.alphas_[0])


@each_penalty
@pytest.mark.parametrize("detail", [2e-2, 2e-3], ids=["falling", "level at first"])
def test_it_goes_on_behind_a_common_factor(penalty, detail):
    rng = np.random.default_rng(0)
    own = rng.normal(size=(200, 6))
    X = rng.normal(size=(200, 1)) + detail * own
    y = np.outer(5 * X[:, 0] + own[:, 1] - own[:, 2], [1, 0.5])
    y += 0.1 * rng.normal(size=y.shape)
    assert least_error(bn.BlockLassoCV(penalty).fit(X, y)) < 1.3 * 0.1**2


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("n", "p"), [(60, 20), (60, 90)])
def test_a_rise_does_not_hide_columns_in_small_units(n, p, seed):
    X, y = sparse_signal(n, p, noise=0.5, seed=seed)
    X[:, 4:14] *= 1000
    found = least_error(bn.BlockLassoCV("l2").fit(X, y))
    assert found <= 1.01 * least_error(searched_whole("l2", X, y, 1e-5))


def test_a_feature_that_never_enters_does_not_lengthen_the_grid():
    X, y = sparse_signal(100, 10)
    X[:, -1] = 1
    assert bn.BlockLassoCV().fit(X, y).alphas_.shape == (100,)


def test_the_search_does_not_wait_for_a_feature_that_cannot_enter(monkeypatch):
    rng = np.random.default_rng(0)
    task = np.repeat([0, 1], 50)
    X = np.column_stack([rng.normal(size=(100, 3)), task])
    y = X[:, 0] + rng.normal(size=100)
    tried = []
    extend = Curve.extend

    def listen(curve, alphas):
        tried.extend(alphas)
        extend(curve, alphas)

    monkeypatch.setattr(Curve, "extend", listen)
    bn.BlockLassoCV().fit(X, y, task=task)
    assert len(tried) == 100

"""The estimators against scikit-learn, cvxpy and cross-validation done by hand."""

import pickle
import tracemalloc

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sklearn
from numpy.testing import assert_allclose
from sklearn import linear_model
from sklearn import model_selection as splitting
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_estimator,
)

import blocknorm as bn

each_penalty = pytest.mark.parametrize("penalty", bn.PENALTIES)
EXACT = {"tol": 1e-13, "max_iter": 100_000}


def long_table(seed=0, sizes=(30, 12, 21), p=6):
    rng = np.random.default_rng(seed)
    codes = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    X = rng.normal(1, 1, (len(codes), p))
    y = X[:, 0] * (1 + codes) - X[:, 1] + 3 * codes + rng.normal(size=len(codes))
    return X, y, np.array(list("abc"))[codes]


def shared(n=40, p=8):
    rng = np.random.default_rng(1)
    X = rng.normal(1, 1, (n, p))
    return (
        X,
        X[:, :3] @ rng.normal(size=(3, 3)) + rng.normal(2, 1, (n, 3)),
        rng.uniform(0, 3, n),
    )


def assert_optimal(model, X, y, task, weights=None):
    """The objective, written out from the docs, is no higher than cvxpy's."""
    X, weights = np.asarray(X, float), np.ones(len(y)) if weights is None else weights
    r, p = model.coef_.shape
    B, offsets, loss = cp.Variable((r, p)), cp.Variable(r), 0
    for i, label in enumerate(model.tasks_):
        own = task == label
        total = (
            weights[own].sum() if model.task_weight == "equal" else weights.sum() / r
        )
        loss += (
            weights[own]
            @ (y[own] - X[own] @ B[i] - model.fit_intercept * offsets[i]) ** 2
            / (2 * total)
        )
    if model.penalty == "dirty":  # for r = 3
        norms = cp.hstack(
            [
                cp.dotsort(cp.abs(B[:, k]), np.array([1, 3**0.5 - 1]) / 3**0.5)
                for k in range(p)
            ]
        )
    else:
        norms = cp.norm(B, {"l1": 1, "l2": 2, "linf": "inf"}[model.penalty], axis=0)
    costs = np.ones(p) if model.penalty_weights is None else model.penalty_weights
    objective = loss + model.alpha * costs @ norms
    least = cp.Problem(cp.Minimize(objective)).solve(solver="CLARABEL")
    B.value, offsets.value = model.coef_, model.intercept_
    assert objective.value == pytest.approx(least, rel=1e-6)


@each_penalty
@pytest.mark.parametrize(
    "model", [bn.BlockLasso(), bn.BlockLassoCV(alphas=5, cv=3)], ids=["plain", "cv"]
)
def test_passes_scikit_learns_checks(model, penalty):
    model = clone(model).set_params(penalty=penalty)
    check_estimator(model, on_skip=None)
    check_dataframe_column_names_consistency(type(model).__name__, model)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(
    ("penalty", "peer"),
    [("l1", linear_model.Lasso), ("l2", linear_model.MultiTaskLasso)],
)
def test_matches_scikit_learn(penalty, peer, intercept):
    X, Y, _ = shared()
    ours = bn.BlockLasso(0.2, penalty, fit_intercept=intercept).fit(X, Y)
    theirs = peer(0.2, fit_intercept=intercept, **EXACT).fit(X, Y)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-7)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-6)


def test_cross_validation_matches_scikit_learn_also_with_sample_weights():
    X, Y, weights = shared()
    pairs = [
        (bn.BlockLassoCV("l1"), linear_model.LassoCV(**EXACT), (X, Y[:, 0], weights)),
        (bn.BlockLassoCV("l2"), linear_model.MultiTaskLassoCV(**EXACT), (X, Y)),
    ]
    for ours, theirs, data in pairs:
        ours.fit(*data), theirs.fit(*data)
        for name in ("alphas_", "alpha_", "mse_path_", "coef_", "intercept_"):
            assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-6)


@each_penalty
@pytest.mark.parametrize("seed", range(4))
def test_weights_of_every_kind_reach_cvxpys_minimum(penalty, seed):
    (X, y, task), rng = long_table(seed), np.random.default_rng(seed)
    # Unpenalised columns that repeat, or are constant in a task.
    X[:, 3] = 2 * X[:, 2]
    X[task == "b", 2] = 0.1
    weights = rng.integers(0, 4, len(y)) * 0.3
    model = bn.BlockLasso(
        0.3,
        penalty,
        penalty_weights=np.array([0.5, 2, 0, 0, 1, 3]),
        fit_intercept=seed < 2,
    )
    model.set_params(task_weight=("rows", "equal")[seed % 2]).fit(X, y, weights, task)
    assert_optimal(model, X, y, task, weights)


def test_equal_task_weight_is_the_loss_of_solve():
    X, y, task = long_table()
    model = bn.BlockLasso(0.3, fit_intercept=False, task_weight="equal").fit(
        X, y, task=task
    )
    fit = bn.solve([X[task == t] for t in "abc"], [y[task == t] for t in "abc"], 0.3)
    assert_allclose(model.coef_, fit.coef.T, atol=1e-7)


def test_a_tiny_tasks_noise_does_not_drive_selection():
    X, y, task = long_table(sizes=(300, 300, 4), p=40)
    y[task == "c"] += [9, -9, 9, -9]
    by_rows, equal = (
        bn.BlockLasso(0.6, task_weight=way).fit(X, y, task=task)
        for way in ("rows", "equal")
    )
    assert (
        np.flatnonzero(by_rows.support_).tolist() == [0, 1] and equal.support_.sum() > 2
    )


@each_penalty
@pytest.mark.parametrize(
    "kind",
    ["integers", "float32", "constant", "flat response", "scales", "twins", "wide"],
)
def test_awkward_inputs(kind, penalty):
    X, y, task = long_table(p=150 if kind == "wide" else 6)
    if kind == "integers":
        X = (X > 1).astype(np.int8)
    elif kind == "float32":
        X = np.column_stack([X[:, :3] + 100, np.eye(len(y))[:, :3]]).astype(np.float32)
        y[:3] += 30
    elif kind == "constant":
        X[:, 2], X[task == "a", 0] = 0.1, 0.7
    elif kind == "flat response":
        y[task == "b"] = 0.1
    elif kind == "scales":
        X *= [1e3, 1e-2, 1, 1e3, 1e-2, 1]
    elif kind == "twins":
        X[:, 2] = X[:, 0] + 1e-7 * X[:, 2]
    model = bn.BlockLasso(0.005 if kind == "scales" else 0.1, penalty).fit(
        X, y, task=task
    )
    assert_optimal(model, X, y, task)
    assert kind != "constant" or not (model.support_[2] or model.coef_[0, 0])
    assert kind != "flat response" or not model.coef_[1].any()
    assert (
        bn.BlockLassoCV(penalty, alphas=15).fit(X, y, task=task).score(X, y, task=task)
        > 0.6
    )


def test_the_grid_reaches_columns_in_small_units():
    X, y, _ = long_table(sizes=(300,))
    X[:, 0] *= 1e5
    assert bn.BlockLassoCV().fit(X, y).coef_[1] == pytest.approx(-1, abs=0.2)


def test_a_response_that_is_constant_overall_or_in_a_fold():
    X, y = shared()[0], np.full(40, 0.1)
    assert (bn.BlockLassoCV().fit(X, y).predict(X) == 0.1).all()
    y[:8] = X[:8, 0]
    assert_allclose(
        bn.BlockLassoCV().fit(X, y).mse_path_[:, 0], np.mean((y[:8] - 0.1) ** 2)
    )


@pytest.mark.parametrize("intercept", [True, False])
def test_a_read_only_memory_map_with_several_jobs(tmp_path, intercept):
    X, Y, _ = shared()
    np.save(tmp_path / "X.npy", np.asfortranarray(X))
    model = bn.BlockLassoCV(fit_intercept=intercept)
    mapped = (
        clone(model)
        .set_params(n_jobs=2)
        .fit(np.load(tmp_path / "X.npy", mmap_mode="r"), Y)
    )
    assert_allclose(mapped.mse_path_, model.fit(X, Y).mse_path_, rtol=1e-6)


@pytest.mark.parametrize(
    ("model", "copies"),
    [
        (bn.BlockLasso(0.5, fit_intercept=False), 0),
        (bn.BlockLasso(0.5), 1),
        (bn.BlockLassoCV(alphas=3, eps=0.5), 1),
    ],
)
def test_copies_of_the_design(model, copies):
    X, Y, _ = shared(1000, 2000)
    model.fit(X, Y)
    tracemalloc.start()
    model.fit(X, Y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (copies + 0.3) * X.nbytes


@each_penalty
def test_warm_starts_survive_new_data_and_parameters(penalty):
    model = bn.BlockLasso(0.01, warm_start=True)
    X, y, task = long_table()
    steps = [
        (X, y, task),
        (X * [0, 1, 1, 1, 1, 1], y, task),
        long_table(1, (9, 9)),
        long_table(2, p=4),
        (X, y, None),
    ]
    for X, y, task in steps:
        warm = (
            model.fit(X, y, task=task)
            .set_params(penalty=penalty, alpha=2 * model.alpha)
            .fit(X, y, task=task)
        )
        assert_allclose(warm.coef_, clone(model).fit(X, y, task=task).coef_, atol=1e-6)


def test_a_warm_start_is_used():
    X, Y, _ = shared(20, 60)
    model = (
        bn.BlockLasso(0.01, warm_start=True, tol=1e-11)
        .fit(X, Y)
        .set_params(max_sweeps=1, tol=1e-8)
    )
    assert model.fit(X, Y).dual_gap_ < 1e-8
    with pytest.warns(bn.ConvergenceWarning):
        clone(model).fit(X, Y)


@pytest.mark.parametrize("way", ["rows", "equal"])
@pytest.mark.parametrize(
    "cv", [splitting.KFold(3), splitting.TimeSeriesSplit(3)], ids=["folds", "time"]
)
def test_cross_validation_splits_within_tasks_and_scores_as_it_fits(cv, way):
    X, y, task = long_table()
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    model = bn.BlockLassoCV(alphas=[0.2], cv=cv, task_weight=way).fit(
        X, y, weights, task
    )
    own = [np.flatnonzero(task == label) for label in "abc"]
    for fold in range(3):
        trains, tests = (
            [rows[list(cv.split(rows))[fold][side]] for rows in own] for side in (0, 1)
        )
        train = np.concatenate(trains)
        fitted = bn.BlockLasso(0.2, task_weight=way).fit(
            X[train], y[train], weights[train], task[train]
        )
        squares = (fitted.predict(X, task) - y) ** 2
        parts = tests if way == "equal" else [np.concatenate(tests)]
        expected = np.mean(
            [np.average(squares[rows], weights=weights[rows]) for rows in parts]
        )
        assert model.mse_path_[0, fold] == pytest.approx(expected)


def test_splitters_that_speak_of_the_whole_table():
    X, y, task = long_table()
    groups = np.arange(len(y)) % 4
    listed = list(splitting.LeaveOneGroupOut().split(X, groups=groups))
    ways = [
        (listed, None),
        (splitting.PredefinedSplit(groups), None),
        (4, groups),
        (splitting.GroupKFold(4), groups),
    ]
    errors = [
        bn.BlockLassoCV(alphas=[0.2], cv=cv)
        .fit(X, y, task=task, groups=g)
        .mse_path_.mean()
        for cv, g in ways
    ]
    assert_allclose(errors, errors[0])
    assert bn.BlockLassoCV(cv=splitting.StratifiedKFold(3)).fit(
        X, y, task=task
    ).mse_path_.shape == (100, 3)
    by_rows, equal = (
        bn.BlockLassoCV(alphas=[1e3], cv=splitting.LeaveOneOut(), task_weight=way)
        .fit(X, y, task=task)
        .mse_path_[0]
        for way in ("rows", "equal")
    )
    assert equal.mean() == pytest.approx(pd.Series(by_rows).groupby(task).mean().mean())


def test_one_standard_error_rule():
    X, y, task = long_table()
    model = bn.BlockLassoCV(rule="1se").fit(X, y, task=task)
    means = model.mse_path_.mean(axis=1)
    limit = means.min() + scipy.stats.sem(model.mse_path_[means.argmin()])
    assert (
        model.alpha_
        == model.alphas_[means <= limit].max()
        > model.alphas_[means.argmin()]
    )
    assert_allclose(model.coef_, bn.BlockLasso(model.alpha_).fit(X, y, task=task).coef_)


@pytest.mark.parametrize(
    "model", [bn.BlockLasso(0.1), bn.BlockLassoCV(alphas=5)], ids=["plain", "cv"]
)
def test_task_is_routed_through_pipelines_and_searches(model):
    X, y, task = long_table()
    frame = pd.DataFrame(X, columns=list("uvwxyz"))
    pipeline = make_pipeline(StandardScaler(), model)
    grid = {f"{pipeline.steps[1][0]}__penalty": ["l1", "linf"]}
    with sklearn.config_context(
        enable_metadata_routing=True, transform_output="pandas"
    ):
        search = splitting.GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(
            frame, y, task=task
        )
        best = pickle.loads(pickle.dumps(search.best_estimator_))
        predictions = best.predict(frame, task=task)
    scaled = StandardScaler().fit_transform(X)
    assert_allclose(
        predictions,
        clone(best[-1]).fit(scaled, y, task=task).predict(scaled, task),
        atol=1e-6,
    )
    assert search.best_score_ > 0.7 and best[-1].feature_names_in_.tolist() == list(
        "uvwxyz"
    )


def test_errors_name_their_cause():
    X, y, task = long_table(sizes=(20, 3))
    fitted = bn.BlockLasso().fit(X, y, task=task)
    cases = {
        "task 'z' was not seen": lambda: fitted.predict(X[:1], ["z"]),
        "pass task=": lambda: fitted.predict(X),
        "fitted without": lambda: bn.BlockLasso().fit(X, y).predict(X, task),
        "no task can be split; task 'a' has 20 rows": lambda: bn.BlockLassoCV(
            cv=30
        ).fit(X, y, task=task),
        "task 'b' has no row": lambda: bn.BlockLasso().fit(X, y, task == "a", task),
        "must cut across the tasks": lambda: bn.BlockLassoCV(cv=2).fit(
            X, y, task=task, groups=task
        ),
        "missing label": lambda: bn.BlockLasso().fit(X, y, task=[np.nan, *task[1:]]),
        "penalty_weights": lambda: bn.BlockLasso(penalty_weights=[-1] * 6).fit(X, y),
        "alpha must": lambda: bn.BlockLasso(0).fit(X, y),
        "Sparse data was passed for X": lambda: bn.BlockLasso().fit(
            scipy.sparse.csr_array(X), y
        ),
        "Sparse data was passed for y": lambda: bn.BlockLasso().fit(
            X, scipy.sparse.csr_array(X)
        ),
    }
    for message, call in cases.items():
        with pytest.raises((ValueError, TypeError), match=message):
            call()

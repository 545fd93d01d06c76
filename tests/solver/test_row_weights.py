"""A weight on each row's penalty, against the weighted optimality conditions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from optimality import SparseGroup, each_task, norms, problem

import blocknorm as bn

each_penalty = pytest.mark.parametrize(
    "penalty", [*bn.PENALTIES, bn.Lq(3), SparseGroup()], ids=str
)
each_design = pytest.mark.parametrize("shared", [False, True])
WEIGHTS = np.concatenate([[0, 0, np.inf, np.inf], np.geomspace(0.01, 100, 36)])


def assert_optimal(X, y, lam, penalty, coef):
    """A row's dual lies in its weight times the dual ball, and is aligned with it."""
    pairs = list(zip(each_task(X, y), coef.T, strict=True))
    Z = np.column_stack([x.T @ (v - x @ b) / len(v) / lam for (x, v), b in pairs])
    assert np.abs(Z[:2]).max() < 1e-9 and not coef[2:4].any()
    unit_Z = Z[4:] / WEIGHTS[4:, None]
    size, dual_size = norms(coef[4:], unit_Z, penalty)
    assert dual_size.max() <= 1 + 1e-7
    assert_allclose((unit_Z * coef[4:]).sum(axis=1), size, rtol=1e-7)
    loss = sum(np.mean((v - x @ b) ** 2) / 2 for (x, v), b in pairs)
    return Z, loss + lam * WEIGHTS[4:] @ size


@each_penalty
@each_design
def test_a_solve_is_optimal_and_reports_the_weighted_program(penalty, shared):
    X, y = problem(0, shared=shared)
    before = [x.copy() for x in X]
    fit = bn.solve(X, y, 0.1, penalty, penalty_weights=WEIGHTS)
    dual, objective = assert_optimal(X, y, 0.1, penalty, fit.coef)
    assert_allclose(fit.dual, dual, atol=1e-10)
    assert fit.objective == pytest.approx(objective)
    assert all((x == old).all() for x, old in zip(X, before, strict=True))


@each_penalty
@each_design
def test_a_path_starts_where_only_the_free_rows_are_in_use(penalty, shared):
    X, y = problem(1, shared=shared)
    top = bn.lambda_max(X, y, penalty, penalty_weights=WEIGHTS)
    lams = top * np.array([1 - 1e-6, 1 + 1e-9, 0.01])
    path = bn.path(X, y, lams, penalty, penalty_weights=WEIGHTS)
    assert path.coefs.any(axis=2).sum(axis=1)[:2].tolist() == [3, 2]
    for lam, coef in zip(lams, path.coefs, strict=True):
        assert_optimal(X, y, lam, penalty, coef)


def test_a_start_is_in_the_users_units():
    X, y = problem(2, correlation=0.9)
    exact = bn.solve(X, y, 0.01, tol=1e-11, penalty_weights=WEIGHTS)
    again = bn.solve(
        X, y, 0.01, penalty_weights=WEIGHTS, start=exact.coef, max_sweeps=1
    )
    assert again.converged


def test_adaptive_reweighting_clears_out_false_rows():
    X, y, truth = bn.Model(p=200, s=8, overlap=0.75, sigma=0.3).draw(80)
    first = bn.solve(X, y, 0.08)
    with np.errstate(divide="ignore"):
        weights = 1 / np.abs(first.coef).max(axis=1)
    second = bn.solve(X, y, 0.08, penalty_weights=weights)
    assert not first.recovers(truth, "union") and second.recovers(truth, "union")


@pytest.mark.parametrize("penalty", bn.PENALTIES)
def test_weights_that_span_many_powers_of_ten(penalty):
    X, y = problem(3, n=60, p=20, shared=True)
    weights = np.repeat([1e-7, 1, 1e12, 1e300], 5)
    limits = np.repeat([0, 1, np.inf, np.inf], 5)
    assert_allclose(
        bn.solve(X, y, 0.1, penalty, penalty_weights=weights).coef,
        bn.solve(X, y, 0.1, penalty, penalty_weights=limits).coef,
        atol=1e-6,
    )


def test_every_row_free_is_least_squares_and_every_row_barred_is_zero():
    X, y = problem(4, n=60, p=5, shared=True)
    free = bn.solve(X, y, 1, penalty_weights=np.zeros(5))
    assert_allclose(free.coef, np.linalg.lstsq(X, y)[0])
    assert not bn.path(X, y, penalty_weights=np.full(5, np.inf)).coefs.any()


@pytest.mark.parametrize(
    "weights, message",
    [([1], r"shape \(2,\)"), ([1, -1], "negative"), ([1, np.nan], "NaN")],
)
def test_bad_weights_are_named(weights, message):
    with pytest.raises(ValueError, match=f"penalty_weights .*{message}"):
        bn.solve(np.eye(2), np.ones(2), 1, penalty_weights=weights)

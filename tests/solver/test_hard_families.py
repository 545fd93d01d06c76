"""Data on which plain sweeps stall. A `ConvergenceWarning` is an error here."""

import numpy as np
import pytest
from optimality import SparseGroup, assert_optimal, gap_by_definition, problem

import blocknorm as bn
from blocknorm.core.penalties import read_penalty
from blocknorm.core.problem import read_problem
from blocknorm.solver.sharper_gap import sharper_gap

PENALTIES = [*bn.PENALTIES, bn.Lq(1.5), bn.Lq(4), SparseGroup()]


def spectra(rng):
    """A dozen broad bands on a baseline, so that neighbours are nearly identical."""
    centres = np.linspace(0, 1, 12)[:, None]
    bands = np.exp(-0.5 * ((np.linspace(0, 1, 60) - centres) / 0.12) ** 2)
    X = rng.normal(size=(90, 1)) + 0.03 * rng.normal(size=(90, 12)) @ bands
    X += 1e-5 * rng.normal(size=X.shape)
    return X, 300 * (X[:, 25] - X[:, 40])


def common_factor(rng):
    X = rng.normal(size=(40, 1)) + 0.1 * rng.normal(size=(40, 150))
    return X, X[:, 0] - X[:, 1]


def twins(rng):
    """Each column has a copy that was once stored in single precision."""
    X = rng.normal(size=(20, 30))
    return np.hstack([X, X.astype(np.float32)]), X[:, 0]


def wide(rng):
    X = rng.normal(size=(12, 80))
    return X, X[:, 0]


# The design, the number of tasks, and λ as a share of λ_max.
FAMILIES = {
    "spectra": (spectra, 3, 1e-3),
    "spectra, tiny lam": (spectra, 2, 1e-6),
    "common factor": (common_factor, 5, 3e-3),
    "twins": (twins, 2, 1e-3),
    "many rows in play": (wide, 10, 1e-2),
    "wide, tiny lam": (wide, 3, 1e-6),
}


def draw(family, shared, seed):
    make, r, share = FAMILIES[family]
    rng = np.random.default_rng(seed)
    tasks = [make(rng)] * r if shared else [make(rng) for _ in range(r)]
    y = [rng.normal() * signal + rng.normal(size=len(X)) for X, signal in tasks]
    if shared:
        return tasks[0][0], np.column_stack(y), share
    return [X for X, _ in tasks], y, share


def assert_solved(X, y, lam, penalty, coef):
    """The columns have about unit length, so rounding the coefficients to floats moves
    a row's dual by up to ε·Σ|B|/λ. The checks allow ten times that.

    The solver also stops once each task's dual is within 32ε‖β‖/λ, which it counts as
    rounding. A row's dual norm can add that up over the tasks.
    """
    rounding = 10 * np.finfo(float).eps * np.abs(coef).sum() / lam
    assert gap_by_definition(X, y, lam, penalty, coef) <= 1e-8 + rounding
    largest_task = np.linalg.norm(coef, axis=0).max()
    forgiven = coef.shape[1] * 32 * np.finfo(float).eps * largest_task / lam
    assert_optimal(X, y, lam, penalty, coef, slack=1e-7 + max(rounding, forgiven))


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.parametrize("shared", [False, True], ids=["separate", "shared"])
@pytest.mark.parametrize("penalty", PENALTIES, ids=str)
@pytest.mark.parametrize("family", FAMILIES)
def test_a_solve_converges_by_default(family, penalty, shared, seed):
    X, y, share = draw(family, shared, seed)
    lam = share * bn.lambda_max(X, y, penalty)
    fit = bn.solve(X, y, lam, penalty)
    assert fit.converged and fit.duality_gap <= 1e-8
    assert_solved(X, y, lam, penalty, fit.coef)


@pytest.mark.slow
@pytest.mark.parametrize("shared", [False, True], ids=["separate", "shared"])
@pytest.mark.parametrize("penalty", PENALTIES, ids=str)
@pytest.mark.parametrize("family", FAMILIES)
def test_a_path_converges_by_default(family, penalty, shared):
    X, y, share = draw(family, shared, seed=2)
    lams = bn.lambda_max(X, y, penalty) * np.geomspace(1, share, 8)
    path = bn.path(X, y, lams, penalty)
    for lam, coef in zip(lams, path.coefs, strict=True):
        assert_solved(X, y, lam, penalty, coef)


def test_the_crowded_family_has_more_than_2n_rows_in_play():
    X, y, share = draw("many rows in play", shared=True, seed=0)
    assert bn.solve(X, y, share * bn.lambda_max(X, y)).support.sum() > 2 * len(X)


@pytest.mark.slow
@pytest.mark.parametrize("penalty", bn.PENALTIES)
def test_a_common_factor_with_too_many_rows_for_a_gram_matrix(penalty):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 1)) + 0.3 * rng.normal(size=(100, 600))
    y = rng.normal(size=(100, 8))
    lam = bn.lambda_max(X, y, penalty) / 100
    assert_optimal(X, y, lam, penalty, bn.solve(X, y, lam, penalty).coef)


@pytest.mark.parametrize("p", [10, 60])
@pytest.mark.parametrize("penalty", PENALTIES, ids=str)
def test_the_second_certificate_is_a_true_bound(penalty, p):
    X, y = problem(0, p=p, correlation=0.9)
    least = bn.solve(X, y, 0.05, penalty, tol=1e-12).objective
    for tol in (0.3, 1e-2, 1e-4):
        rough = bn.solve(X, y, 0.05, penalty, tol)
        norm = read_penalty(penalty, 3)
        bound = sharper_gap(read_problem(X, y), norm, 0.05, rough.coef)
        assert bound >= rough.objective - least - 1e-13


@pytest.mark.parametrize("penalty", ["linf", "dirty", bn.Dirty(0.15)], ids=str)
def test_many_designs_with_near_twins_in_each(penalty):
    """Here each task takes its own length of Newton's step."""
    rng = np.random.default_rng(0)
    X = [rng.normal(size=(30, 5)).repeat(2, axis=1) for _ in range(20)]
    X = [own + 1e-3 * rng.normal(size=own.shape) for own in X]
    y = [own @ rng.normal(size=10) + rng.normal(size=30) for own in X]
    for share in (1e-2, 1e-4):
        lam = share * bn.lambda_max(X, y, penalty)
        assert_solved(X, y, lam, penalty, bn.solve(X, y, lam, penalty).coef)

"""`Lq` and a user's own penalty, through every call that takes one."""

import math
import subprocess
import sys

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from optimality import SparseGroup, assert_optimal, problem

import blocknorm as bn
from blocknorm.core.penalties import read_penalty
from blocknorm.core.penalties.agreement import require_agreement

each_penalty = pytest.mark.parametrize(
    "penalty", [bn.Lq(1.25), bn.Lq(3), SparseGroup()], ids=str
)


def cvxpy_norms(B, penalty):
    if isinstance(penalty, bn.Lq):
        return sum(cp.pnorm(row, penalty.q) for row in B)
    return cp.sum(cp.norm(B, 2, axis=1) + cp.norm(B, 1, axis=1))


@each_penalty
@pytest.mark.parametrize("shared", [False, True])
def test_a_solve_reaches_cvxpys_minimum_with_exact_zeros(penalty, shared):
    X, y = problem(0, p=25, shared=shared, correlation=0.5)
    lam = 0.2 * bn.lambda_max(X, y, penalty)
    fit = bn.solve(X, y, lam, penalty)

    B = cp.Variable(fit.coef.shape)
    designs, responses = ([X] * 3, y.T) if shared else (X, y)
    loss = sum(
        cp.sum_squares(v - x @ B[:, i]) / (2 * len(v))
        for i, (x, v) in enumerate(zip(designs, responses, strict=True))
    )
    least = cp.Problem(cp.Minimize(loss + lam * cvxpy_norms(B, penalty))).solve(
        solver="CLARABEL"
    )
    assert fit.objective == pytest.approx(least, rel=1e-6)
    assert (fit.support == (np.abs(B.value).max(axis=1) > 1e-5)).all()
    assert 0 < fit.support.sum() < 25 and fit.converged


@each_penalty
@pytest.mark.parametrize(("n", "p"), [(200, 15), (30, 500)])
def test_a_path_starts_at_lambda_max_and_is_optimal_throughout(penalty, n, p):
    X, y = problem(1, n=n, p=p, shared=True)
    lams = bn.lambda_max(X, y, penalty) * np.array([1 + 1e-9, 1 - 1e-6, 0.5, 0.1])
    path = bn.path(X, y, lams, penalty)
    assert path.coefs.any(axis=2).sum(axis=1)[:2].tolist() == [0, 1]
    for lam, coef in zip(lams, path.coefs, strict=True):
        assert_optimal(X, y, lam, penalty, coef)


@each_penalty
def test_the_witness_succeeds_exactly_when_the_solve_recovers(penalty):
    model = bn.Model(p=30, s=3, overlap=2 / 3, sigma=0.1)
    outcomes = []
    for seed in range(12):
        X, y, truth = model.draw(25, seed)
        witness = bn.witness(X, y, 0.2, truth, penalty, event="union")
        outcomes.append(bn.solve(X, y, 0.2, penalty).recovers(truth, "union"))
        assert witness.succeeded == outcomes[-1]
    assert any(outcomes) and not all(outcomes)


@each_penalty
def test_the_estimators_take_it(penalty):
    X, y = problem(2, n=40, p=10, shared=True)
    model = bn.BlockLassoCV(penalty, alphas=6, eps=0.01, cv=3).fit(X, y)
    centred = X - X.mean(axis=0), y - y.mean(axis=0)
    assert_optimal(*centred, model.alpha_, penalty, model.coef_.T)


@pytest.mark.parametrize("name", bn.PENALTIES)
def test_numpy_alone_gives_what_the_kernels_give(name):
    known = read_penalty(name, 3)

    class Copy(bn.Penalty):
        norm, dual_norm, prox = known.norm, known.dual_norm, known.prox

    X, y = problem(3, n=80, p=20)
    ours, theirs = bn.solve(X, y, 0.1, Copy()), bn.solve(X, y, 0.1, name)
    assert_allclose(ours.coef, theirs.coef, atol=1e-7)
    assert ((ours.coef == 0) == (theirs.coef == 0)).all()


@pytest.mark.parametrize("q, name", [(1, "l1"), (2, "l2"), (math.inf, "linf")])
def test_lq_includes_the_named_penalties(q, name):
    X, y = problem(4)
    assert (bn.solve(X, y, 0.1, bn.Lq(q)).coef == bn.solve(X, y, 0.1, name).coef).all()


@pytest.mark.parametrize("r", [1, 2, 7, 60])
@pytest.mark.parametrize("q", [1, 1.001, 1.1, 1.5, 2, 2.5, 10, 1000, math.inf])
def test_lq_agrees_with_itself_and_with_numpy(q, r):
    require_agreement(bn.Lq(q), r)
    rows = np.random.default_rng(r).uniform(0.9, 1.1, (5, r))
    assert_allclose(bn.Lq(q).norm(rows), np.linalg.norm(rows, q, axis=1))


@pytest.mark.parametrize("q", [0.5, -1, math.nan, "3"])
def test_lq_must_be_a_norm(q):
    with pytest.raises(ValueError, match="q must"):
        bn.Lq(q)


def test_the_reference_takes_lq():
    X, y = problem(5, p=15)
    reference = bn.solve_cvxpy(X, y, 0.1, bn.Lq(3))
    assert_allclose(reference.coef, bn.solve(X, y, 0.1, bn.Lq(3)).coef, atol=1e-4)


def overwriting(self, rows):
    return np.abs(rows, out=rows).sum(axis=-1)


RIGHT = SparseGroup()
MISTAKES = [
    ("norm", lambda self, rows: 1.01 * RIGHT.norm(rows), "prox and norm disagree"),
    ("dual_norm", lambda self, rows: RIGHT.norm(rows), "prox and dual_norm disagree"),
    ("prox", lambda self, rows, step: RIGHT.prox(rows, 1), "prox and dual_norm"),
    ("prox", lambda self, rows, step: rows / (1 + step), "exactly zero"),
    ("prox", lambda self, rows, step: RIGHT.prox(rows, step).T, "must return shape"),
    ("norm", lambda self, rows: np.linalg.norm(rows), "must return shape"),
    ("norm", lambda self, rows: RIGHT.norm(rows) + 1, "zero for a row of zeros"),
    ("norm", overwriting, "changes the rows"),
]


@pytest.mark.parametrize("method, mistake, message", MISTAKES)
def test_methods_that_disagree_are_named(method, mistake, message):
    wrong = type("Wrong", (SparseGroup,), {method: mistake})()
    X, y = problem(6, shared=True)
    for call in (
        lambda: bn.solve(X, y, 0.1, wrong),
        lambda: bn.lambda_max(X, y, wrong),
        lambda: bn.BlockLassoCV(wrong).fit(X, y),
    ):
        with pytest.raises(ValueError, match=f"penalty Wrong, .*{message}"):
            call()


def test_a_class_in_place_of_an_object():
    with pytest.raises(ValueError, match=r"pass SparseGroup\(\.\.\.\)"):
        bn.solve([[1.0]], [1.0], 0.1, SparseGroup)


@pytest.mark.slow
def test_nothing_is_compiled():
    program = """
import blocknorm as bn
from blocknorm.solver.kernels.walk import walk
X, y, _ = bn.Model(p=50, s=5).draw(40)
bn.path(X, y, penalty=bn.Lq(3))
assert not walk.signatures
"""
    subprocess.run([sys.executable, "-c", program], check=True)

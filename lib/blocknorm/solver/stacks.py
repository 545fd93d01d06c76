"""Many small problems at once, as a simulation needs them."""

import math

import numpy as np

from blocknorm.core.arguments import Array, Indices
from blocknorm.core.penalties import Penalty, is_built_in
from blocknorm.core.penalties.base import prox_each
from blocknorm.core.penalties.built_in import BuiltIn
from blocknorm.solver.descents import Course, by_sweeps
from blocknorm.solver.kernels.descent import Goal
from blocknorm.solver.kernels.subproblem import Subproblem
from blocknorm.solver.program import solve

SWEEPS = 5000  # for any one problem, before the whole solver takes over
GRADIENT_STEPS = 500  # likewise


def solve_stack(
    X: Array, start: Array, residuals: Array, penalty: Penalty, lam: float, tol: float
) -> Array:
    """Minimise Σᵢ ‖yⁱ − Xⁱβⁱ‖²/2 + λ Σₖ ‖Bₖ‖ for each problem.

    Here y = X·start + residuals. X is (problems, r, n, p), and `residuals` is
    (problems, r, n, 1). The start and the answer are (problems, r, p).
    """
    grams = X.mT @ X
    correlations = (X.mT @ residuals)[..., 0]
    if is_built_in(penalty):
        coefs, unsolved = _by_sweeps(grams, correlations, start, penalty, lam, tol)
    else:
        coefs, unsolved = _by_gradients(grams, correlations, start, penalty, lam, tol)

    for index in unsolved:
        y = (X[index] @ start[index][..., None] + residuals[index])[..., 0]
        weight = lam / X.shape[2]
        fit = solve(X[index], y.T, weight, penalty, tol, start=coefs[index].T)
        coefs[index] = fit.coef.T
    return coefs


def _by_sweeps(
    grams: Array,
    correlations: Array,
    start: Array,
    penalty: BuiltIn,
    lam: float,
    tol: float,
) -> tuple[Array, Indices]:
    """The compiled solver's answers, and which problems may not have converged."""
    problems, r, p = start.shape
    stack = Subproblem(
        by_gram=True,
        atoms=grams.reshape(-1, p, p),
        state=correlations.reshape(-1, p),
        coef=np.array(start, order="C").reshape(-1, p),
    )
    course = Course(np.array([lam]), lam, trend=np.zeros(stack.coef.shape))
    goal = Goal(tol, tol, math.inf, math.inf, SWEEPS, credit=0.0)
    has_converged = by_sweeps(stack, penalty, course, goal, r).worst_rows[0] <= tol
    return stack.coef.reshape(start.shape), np.arange(0 if has_converged else problems)


def _by_gradients(
    grams: Array,
    correlations: Array,
    start: Array,
    penalty: Penalty,
    lam: float,
    tol: float,
) -> tuple[Array, Indices]:
    """The same by accelerated proximal gradient steps, which need only the prox."""
    steps, momentum = _step_sizes(grams)
    coefs = np.array(start)
    ahead = coefs.copy()
    unsolved = np.arange(len(coefs))
    for _ in range(GRADIENT_STEPS):
        point = ahead[unsolved]
        step = steps[unsolved]
        moved = (point - start[unsolved])[..., None]
        pull = correlations[unsolved] - (grams[unsolved] @ moved)[..., 0]
        new = prox_each(penalty, (point + step * pull).mT, lam * step.mT).mT
        ahead[unsolved] = new + momentum[unsolved] * (new - coefs[unsolved])
        coefs[unsolved] = new

        rounding = 1e-14 * np.abs(new).max(axis=1, keepdims=True)
        is_moving = np.abs(new - point) > tol * lam * step + rounding
        unsolved = unsolved[is_moving.any(axis=(1, 2))]
        if not unsolved.size:
            break
    return coefs, unsolved


def _step_sizes(grams: Array) -> tuple[Array, Array]:
    """A safe step for each row of each problem, and Nesterov's momentum for it."""
    curvatures = np.einsum("...kk->...k", grams).max(axis=1, keepdims=True)
    units = 1 / np.sqrt(np.where(curvatures > 0, curvatures, 1.0))
    eigenvalues = np.linalg.eigvalsh(grams * units[..., None] * units[..., None, :])
    largest = eigenvalues.max(axis=(1, 2), keepdims=True).clip(1)
    least = eigenvalues.min(axis=(1, 2), keepdims=True)
    root = np.sqrt((least / largest).clip(1e-3))
    return units**2 / largest, (1 - root) / (1 + root)

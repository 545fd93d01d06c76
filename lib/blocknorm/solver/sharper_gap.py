"""A second certificate, for when rounding spoils the usual one.

Nearly collinear columns at a tiny λ need huge coefficients. Rounding those to floats
moves the correlations by a visible share of λ, so the residuals are a poor dual point,
however good B is. Here they are mended first. Any dual point gives a true bound.
"""

import numpy as np

from blocknorm.core.arguments import Array
from blocknorm.core.penalties import Penalty
from blocknorm.core.problem import Problem

NUDGE = 1e-3  # of a row's size: too little to change its zeros and ties


def sharper_gap(problem: Problem, penalty: Penalty, lam: float, coef: Array) -> float:
    """An upper bound on how far the objective at `coef` is above its minimum."""
    in_use = np.flatnonzero(coef.any(axis=1))
    correlations = problem.correlations(coef)[in_use]
    wanted = lam * _subgradients(penalty, coef[in_use], correlations / lam)

    pairs = []  # each task's residuals, and the dual point made from them
    mended = np.empty(coef.shape)  # the correlations of that point
    for i, (X, y) in enumerate(problem.tasks()):
        residuals = y - X @ coef[:, i]
        own = coef[in_use, i] != 0
        miss = len(y) * (wanted[own, i] - correlations[own, i])
        point = residuals + np.linalg.lstsq(X[:, in_use[own]].T, miss)[0]
        mended[:, i] = point @ X / len(y)
        pairs.append((residuals, point))

    shrink = lam / max(lam, penalty.dual_norm(mended).max())
    distance = sum(np.mean((e - shrink * point) ** 2) / 2 for e, point in pairs)
    slack = lam * penalty.norm(coef).sum() - shrink * np.vdot(coef, mended)
    return float(distance + slack)


def _subgradients(penalty: Penalty, rows: Array, duals: Array) -> Array:
    """For each row, a subgradient near its dual. What a prox takes away is one."""
    points = rows / (NUDGE * np.abs(rows).max(axis=1, keepdims=True)) + duals
    return np.asarray(points - penalty.prox(points, 1.0))

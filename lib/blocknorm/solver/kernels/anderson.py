"""Anderson's extrapolation: a guess at the limit of the sweeps, from their last few."""

import numpy as np

from blocknorm.core.arguments import Array
from blocknorm.solver.kernels.blas import cholesky, cholesky_solve, inner_products
from blocknorm.solver.kernels.compiling import Index, allocating, kernel
from blocknorm.solver.kernels.sweeps import PANEL, Panels


@kernel
def remember(coef: Array, history: Array, index: Index) -> None:
    """Copy the coefficients into a (count, r, rows) history."""
    for i in range(len(coef)):
        for k in range(coef.shape[1]):
            history[index, i, k] = coef[i, k]


@allocating
def extrapolate(history: Array, panels: Panels) -> Array:
    """The step from the last point to the mix of points whose next move is least."""
    count = len(history) - 1
    _, r, size = history.shape
    moves = np.zeros((count, r * size))  # in units that make all columns alike
    for a in range(count):
        for i in range(r):
            for k in range(size):
                unit = panels.root_curvature[k // PANEL, i, k % PANEL]
                moves[a, i * size + k] = unit * (
                    history[a + 1, i, k] - history[a, i, k]
                )

    overlaps = np.zeros((count, count))
    inner_products(moves, moves, overlaps)
    weights = np.zeros(count)
    for a in range(count):
        overlaps[a, a] *= 1 + 1e-12
        weights[a] = 1.0
    step = np.zeros((r, size))
    if not cholesky(overlaps, count):
        return step
    cholesky_solve(overlaps, count, weights)

    total = 0.0
    for a in range(count):
        total += weights[a]
    for a in range(count - 1):
        share = weights[a] / total
        for i in range(r):
            for k in range(size):
                step[i, k] += share * (history[a + 1, i, k] - history[count, i, k])
    return step

"""Block coordinate descent on a fixed set of rows.

With `by_gram`, `atoms` holds the Gram matrix of each design and `state` the
correlations Xᵀe/n. Otherwise `atoms` holds the columns and `state` the residuals, both
over √n. Either way a move δ of row k takes δ·atoms[k] from `state`.
"""

import math

import numpy as np

from blocknorm.core.arguments import Array
from blocknorm.solver.kernels.leaps import extrapolate, leap
from blocknorm.solver.kernels.native import entry, kernel, product, strided
from blocknorm.solver.kernels.newton import newton_cost, newton_step, pattern
from blocknorm.solver.kernels.rows import dual_norm, update_row

MEMORY = 6  # sweeps to an extrapolation
PANEL = 24  # rows whose moves reach the rest of a shared Gram matrix in one product
NEWTON_SPEED = 3.0  # how many of Newton's operations take the time of one of a sweep's
EPSILON = 2.0**-52


@kernel
def sweep(
    atoms: Array,
    by_gram: bool,
    state: Array,
    coef: Array,
    curvature: Array,
    lam: float,
    depth: float,
    move: Array,
) -> float:
    """Update each row in turn, recording its `move`; if `move` is empty, only look.

    Returns how far the worst row was from optimal, over λ and beyond rounding error.
    """
    r, size = coef.shape
    row, bend, miss = np.empty(r), np.empty(r), np.empty(r)
    fitted = worst = 0.0
    for i in range(r):
        total = 0.0
        for k in range(size):
            total += curvature[i, k] * coef[i, k] * coef[i, k]
        fitted = max(fitted, total)
    rounding = 32 * EPSILON * math.sqrt(fitted)
    separate = len(atoms) > 1
    panel = (
        PANEL
        if by_gram and r > 2 and not separate and size > 4 * PANEL and len(move)
        else size
    )
    for start in range(0, size, panel):
        stop = min(start + panel, size)
        low, high = (start, stop) if by_gram else (0, state.shape[1])
        for k in range(start, stop):
            idle = True
            for i in range(r):
                correlation = state[i, k] if by_gram else 0.0
                if not by_gram:
                    for j in range(high):
                        correlation += atoms[i * separate, k, j] * state[i, j]
                row[i], bend[i] = (
                    curvature[i, k] * coef[i, k] + correlation,
                    curvature[i, k],
                )
                idle &= coef[i, k] == 0
                if len(move):
                    move[i, k] = 0.0
            if idle and dual_norm(row, depth) <= lam:
                continue
            update_row(row, bend, lam, depth)
            for i in range(r):
                delta = row[i] - coef[i, k]
                miss[i] = max(bend[i] * abs(delta) - rounding * math.sqrt(bend[i]), 0.0)
                if delta and len(move):
                    coef[i, k], move[i, k] = row[i], delta
                    # Unsigned, so that it vectorises.
                    for j in range(np.uint64(low), np.uint64(high)):
                        state[i, j] -= delta * atoms[i * separate, k, j]
            worst = max(worst, dual_norm(miss, depth))
        if panel < size:
            for low, high in ((0, start), (stop, size)):
                if low < high:
                    moves, block = move[:, start:stop], atoms[0, start:stop, low:high]
                    product(
                        -1.0,
                        strided(moves),
                        strided(block),
                        1.0,
                        strided(state[:, low:high]),
                    )
    return worst / lam


@kernel
def descend(
    atoms: Array,
    by_gram: bool,
    state: Array,
    coef: Array,
    lam: float,
    depth: float,
    tol: float,
    rough_tol: float,
    patience: float,
    max_sweeps: int,
) -> tuple[float, int]:
    """Sweep until each row is within `tol` of optimal, or within `rough_tol` after
    `patience` operations.

    Returns how far the worst row is from optimal, and the number of sweeps.
    """
    r, size = coef.shape
    curvature = np.zeros((r, size))
    step = np.empty((r, size))
    moves = np.empty((MEMORY, r, size))
    for i in range(r):
        d = i % len(atoms)
        for k in range(size):
            if by_gram:
                curvature[i, k] = atoms[d, k, k]
            else:
                for j in range(atoms.shape[2]):
                    curvature[i, k] += atoms[d, k, j] * atoms[d, k, j]
    sweep_cost = r * size * (state.shape[1] + 100.0)
    credit, earlier, sweeps = 0.0, math.inf, 0
    while True:
        worst = sweep(
            atoms, by_gram, state, coef, curvature, lam, depth, moves[sweeps % MEMORY]
        )
        sweeps += 1
        goal = rough_tol if sweeps * sweep_cost > patience else tol
        if not worst > goal or sweeps >= max_sweeps:
            worst = sweep(atoms, by_gram, state, coef, curvature, lam, depth, step[:0])
            if not worst > goal or sweeps >= max_sweeps:
                return worst, sweeps
        if sweeps % MEMORY == 1:
            earlier = worst
        if sweeps % MEMORY:
            continue
        # Newton's method runs when the sweeps have paid for it, and their rate says
        # that more would cost more.
        credit += MEMORY * sweep_cost * NEWTON_SPEED
        to_go = (
            MEMORY
            * math.log(worst / max(goal, EPSILON))
            / math.log(max(earlier / worst, 1.001))
        )
        outcome = newtons = 0
        while by_gram and (outcome == 1 or newtons == 0) and newtons < 20:
            joint, bend, downhill = pattern(coef, state, lam, depth)
            cost = newton_cost(joint, bend) + 3 * sweep_cost * NEWTON_SPEED
            if newtons == 0 and (
                cost > credit or 2 * cost > to_go * sweep_cost * NEWTON_SPEED
            ):
                break
            credit, newtons, outcome = credit - cost / 2, newtons + 1, 0
            if newton_step(atoms, joint, bend, downhill, step):
                outcome = leap(atoms, by_gram, state, coef, step, lam, depth)
        if outcome == 0 and newtons <= 1 and extrapolate(moves, curvature, step):
            leap(atoms, by_gram, state, coef, step, lam, depth)


@entry
def descend_each(
    grams: Array,
    states: Array,
    coefs: Array,
    lam: float,
    depth: float,
    tol: float,
    limit: int,
) -> float:
    """Solve a stack of small problems in place, and return the worst row's distance
    from optimal.
    """
    # True, but not a constant, for which numba would compile anew.
    worst = 0.0
    by_gram = len(grams) > 0
    for t in range(len(grams)):
        worst = max(
            worst,
            descend(
                grams[t], by_gram, states[t], coefs[t], lam, depth, tol, tol, 0.0, limit
            )[0],
        )
    return worst

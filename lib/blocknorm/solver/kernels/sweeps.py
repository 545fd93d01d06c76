"""One sweep: give each row in turn its best value, with the others held.

Rows go in panels. Within one, a move reaches the other rows by the panel's own Gram
matrix. Then all of the panel's moves reach the state in one matrix product.
"""

import math
from typing import NamedTuple

import numpy as np

from blocknorm.core.arguments import Array
from blocknorm.solver.kernels import rows
from blocknorm.solver.kernels.blas import inner_products
from blocknorm.solver.kernels.compiling import allocating, kernel
from blocknorm.solver.kernels.margins import CORRELATION_ERROR, THRESHOLD_ERROR
from blocknorm.solver.kernels.rows import RowPenalty
from blocknorm.solver.kernels.subproblem import (
    Subproblem,
    read_correlations,
    subtract_moves,
)

PANEL = 16


class Panels(NamedTuple):
    """What sweeps work out once, and their scratch space."""

    grams: Array  # (designs, rows, PANEL): each row against those of its panel
    curvature: Array  # (panels, r, PANEL): the diagonals of those, for each task
    root_curvature: Array
    pull: Array  # (r, PANEL), like the next two
    best: Array
    moves: Array


@allocating
def lay_out_panels(problem: Subproblem) -> Panels:
    by_gram, atoms, _, coef = problem
    r, size = coef.shape
    count = (size + PANEL - 1) // PANEL
    grams = np.zeros((len(atoms), size, PANEL))
    curvature = np.zeros((count, r, PANEL))
    roots = np.zeros((count, r, PANEL))
    for panel in range(count):
        first = panel * PANEL
        stop = min(first + PANEL, size)
        for design in range(len(atoms)):
            own = atoms[design][first:stop]
            if by_gram:
                for a in range(len(own)):
                    for b in range(len(own)):
                        grams[design, first + a, b] = own[a, first + b]
            else:
                inner_products(own, own, grams[design][first:stop])
        for i in range(r):
            for a in range(stop - first):
                curvature[panel, i, a] = grams[i % len(atoms), first + a, a]
                roots[panel, i, a] = math.sqrt(curvature[panel, i, a])
    pull = np.zeros((r, PANEL))
    best = np.zeros((r, PANEL))
    moves = np.zeros((r, PANEL))
    return Panels(grams, curvature, roots, pull, best, moves)


@kernel
def sweep(
    problem: Subproblem, penalty: RowPenalty, panels: Panels, may_move: bool
) -> float:
    """Returns how far the worst row was from optimal, over λ, beyond rounding error."""
    coef = problem.coef
    r, size = coef.shape
    grams, _, _, pull, best, moves = panels
    is_shared = len(grams) == 1
    rounding = CORRELATION_ERROR * _fitted_size(coef, panels.curvature)
    worst = 0.0
    for panel in range(len(panels.curvature)):
        first = panel * PANEL
        count = min(PANEL, size - first)
        curvature = panels.curvature[panel]
        roots = panels.root_curvature[panel]
        read_correlations(problem, first, pull)
        has_moved = False
        for a in range(count):
            k = np.uint64(first + a)
            # A row's pull is the correlation that it would have if it were zero.
            for i in range(r):
                pull[i, a] += curvature[i, a] * coef[i, k]
                best[i, a] = 0.0
            if rows.dual_norm(penalty, pull, a) > penalty.lam * (1 + THRESHOLD_ERROR):
                rows.minimise(penalty, pull, curvature, a, best)

            for i in range(r):
                move = best[i, a] - coef[i, k]
                moves[i, a] = move
                # The row's own pull is used up, so its place takes how far it missed.
                pull[i, a] = max(
                    curvature[i, a] * abs(move) - rounding * roots[i, a], 0
                )
                if move and may_move:
                    has_moved = True
                    coef[i, k] = best[i, a]
                    design = 0 if is_shared else i
                    for b in range(np.uint64(a + 1), np.uint64(PANEL)):
                        pull[i, b] -= move * grams[design, k, b]
            worst = max(worst, rows.dual_norm(penalty, pull, a))
        if has_moved:
            subtract_moves(problem.atoms, first, moves, problem.state)
    return worst / penalty.lam


@kernel
def _fitted_size(coef: Array, curvature: Array) -> float:
    """The size of the terms that cancel in a residual, in the task where it is most."""
    largest = 0.0
    for i in range(len(coef)):
        total = 0.0
        for k in range(coef.shape[1]):
            total += curvature[k // PANEL, i, k % PANEL] * coef[i, k] * coef[i, k]
        largest = max(largest, total)
    return math.sqrt(largest)


@kernel
def sweep_work(problem: Subproblem) -> float:
    """A shared design's atoms are read once for all tasks, which makes tasks cheap."""
    r = len(problem.coef)
    designs, _, width = problem.atoms.shape
    products = 1 if problem.by_gram else 2
    each_row: float = 20 + 12 * r + products * width * (0.08 * designs + 0.025 * r)
    return len(problem.coef[0]) * each_row

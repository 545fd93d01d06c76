"""Moving every row at once along a proposed step, if that lowers the objective."""

import math
from enum import Enum

import numpy as np

from blocknorm.core.arguments import Array
from blocknorm.solver.kernels import rows
from blocknorm.solver.kernels.compiling import kernel
from blocknorm.solver.kernels.rows import RowPenalty
from blocknorm.solver.kernels.subproblem import Subproblem, subtract_moves

ATTEMPTS = 5  # the last goes just past the nearest kink


class Leap(Enum):
    REFUSED = 0
    TO_A_KINK = 1  # some entry stopped at a new zero or tie
    SMOOTH = 2


@kernel
def leap(problem: Subproblem, penalty: RowPenalty, step: Array) -> Leap:
    """Try the whole step, and then shorter ones while they still reach a kink."""
    by_gram, atoms, state, coef = problem
    r, size = coef.shape
    trial = np.zeros((r, size))
    moves = np.zeros((r, size))
    share = 1.0
    for attempt in range(ATTEMPTS):
        reach = math.inf
        rise = 0.0  # of the objective
        for k in range(size):
            reach = min(reach, rows.advance(penalty, coef, step, k, share, trial))
            before = rows.norm(penalty, coef, k) * (1 + 4e-16)  # forgive its rounding
            rise += penalty.lam * (rows.norm(penalty, trial, k) - before)
            for i in range(r):
                moves[i, k] = trial[i, k] - coef[i, k]

        change = np.zeros(state.shape)
        subtract_moves(atoms, 0, moves, change)
        for i in range(r):
            for j in range(state.shape[1]):
                halfway = state[i, j] + change[i, j] / 2
                rise += halfway * (-moves[i, j] if by_gram else change[i, j])

        if rise <= 0:
            _accept(problem, trial, change)
            return Leap.TO_A_KINK if reach <= share else Leap.SMOOTH
        if share <= reach * 1.001:
            break
        shorter = share / 3 if attempt < ATTEMPTS - 2 else 0.0
        share = max(shorter, reach * (1 + 1e-9))
    return Leap.REFUSED


@kernel
def _accept(problem: Subproblem, trial: Array, change: Array) -> None:
    _, _, state, coef = problem
    for i in range(len(coef)):
        for k in range(coef.shape[1]):
            coef[i, k] = trial[i, k]
        for j in range(state.shape[1]):
            state[i, j] += change[i, j]

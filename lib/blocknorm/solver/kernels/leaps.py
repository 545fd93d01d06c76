"""Moving every row at once along a proposed step, if that lowers the objective."""

import math
from enum import Enum
from typing import NamedTuple

import numpy as np

from blocknorm.core.arguments import Array
from blocknorm.solver.kernels import rows
from blocknorm.solver.kernels.compiling import inlined, kernel
from blocknorm.solver.kernels.rows import RowPenalty
from blocknorm.solver.kernels.subproblem import Subproblem, subtract_moves

ATTEMPTS = 5  # the last goes just past the nearest kink


class Leap(Enum):
    REFUSED = 0
    TO_A_KINK = 1  # some entry stopped at a new zero or tie
    SMOOTH = 2


class Trial(NamedTuple):
    """Scratch space for a point that is being tried."""

    coef: Array
    moves: Array
    change: Array  # of the state


@inlined
def make_trial(problem: Subproblem) -> Trial:
    shape = problem.coef.shape
    return Trial(np.empty(shape), np.empty(shape), np.empty(problem.state.shape))


@kernel
def leap(problem: Subproblem, penalty: RowPenalty, step: Array, trial: Trial) -> Leap:
    """Try the whole step, and then shorter ones while they still reach a kink."""
    coef = problem.coef
    share = 1.0
    for attempt in range(ATTEMPTS):
        reach = math.inf
        growth = 0.0  # of the norms
        for k in range(coef.shape[1]):
            reach = min(reach, rows.advance(penalty, coef, step, k, share, trial.coef))
            before = rows.norm(penalty, coef, k) * (1 + 4e-16)  # forgive its rounding
            growth += rows.norm(penalty, trial.coef, k) - before

        if _rise_of_loss(problem, trial) + penalty.lam * growth <= 0:
            _accept(problem, trial)
            return Leap.TO_A_KINK if reach <= share else Leap.SMOOTH
        if share <= reach * 1.001:
            break
        shorter = share / 3 if attempt < ATTEMPTS - 2 else 0.0
        share = max(shorter, reach * (1 + 1e-9))
    return Leap.REFUSED


@inlined
def _rise_of_loss(problem: Subproblem, trial: Trial) -> float:
    """This also fills in the trial's moves and their change to the state."""
    by_gram, atoms, state, coef = problem
    _, moves, change = trial
    for i in range(len(coef)):
        for k in range(coef.shape[1]):
            moves[i, k] = trial.coef[i, k] - coef[i, k]
        for j in range(state.shape[1]):
            change[i, j] = 0.0
    subtract_moves(atoms, np.int64(0), moves, change)

    rise = 0.0
    for i in range(len(coef)):
        for j in range(state.shape[1]):
            halfway = state[i, j] + change[i, j] / 2
            rise += halfway * (-moves[i, j] if by_gram else change[i, j])
    return rise


@inlined
def _accept(problem: Subproblem, trial: Trial) -> None:
    _, _, state, coef = problem
    for i in range(len(coef)):
        for k in range(coef.shape[1]):
            coef[i, k] = trial.coef[i, k]
        for j in range(state.shape[1]):
            state[i, j] += trial.change[i, j]

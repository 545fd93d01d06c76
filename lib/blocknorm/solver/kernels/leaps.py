"""Moving every row at once: Anderson's extrapolation, and the guarded step that it
shares with Newton's method.
"""

import math

import numpy as np

from blocknorm.core.arguments import Array
from blocknorm.solver.kernels.native import UPPER, dposv, kernel, product, strided
from blocknorm.solver.kernels.rows import row_norm, tie_level


@kernel
def extrapolate(moves: Array, curvature: Array, step: Array) -> bool:
    """Fill `step` with the way to the limit that the moves of the last few sweeps point
    to, if they point to one.
    """
    count, r, size = moves.shape
    overlap = np.zeros((count, count))
    weights = np.empty(count)
    failure = np.zeros(1, np.int32)
    for a in range(count):
        for b in range(a + 1):
            total = 0.0
            for i in range(r):
                for k in range(size):
                    total += curvature[i, k] * moves[a, i, k] * moves[b, i, k]
            overlap[a, b] = total
        overlap[a, a] *= 1 + 1e-12
        weights[a] = 1.0
    dposv((UPPER, count, 1, overlap, count, weights, count, failure))
    for a in range(1, count):
        weights[a] += weights[a - 1]
    for i in range(r):
        for k in range(size):
            step[i, k] = 0.0
        for a in range(1, count):
            share = weights[a - 1] / weights[-1]
            for k in range(size):
                step[i, k] -= share * moves[a, i, k]
    return bool(failure[0] == 0)


@kernel
def _project(
    coef: Array, step: Array, length: float, depth: float, trial: Array
) -> float:
    """Set trial = coef + length·step, stopping each entry at its first kink.

    Returns the length to the nearest kink.
    """
    r, size = coef.shape
    reach = math.inf
    for k in range(size):
        if depth == 0:
            squares = along = 0.0
            for i in range(r):
                squares = squares + coef[i, k] * coef[i, k]
                along = along + coef[i, k] * step[i, k]
            if along < 0:
                reach = min(reach, -squares / along)
            for i in range(r):
                trial[i, k] = (
                    coef[i, k] + length * step[i, k]
                    if squares + length * along > 0
                    else 0.0
                )
            continue
        level = tie_level(coef, k, depth)
        rise, tied = 0.0, 0
        for i in range(r):
            if abs(coef[i, k]) == level > 0:
                rise = rise + math.copysign(1.0, coef[i, k]) * step[i, k]
                tied = tied + 1
        rise /= max(tied, 1)
        if rise < 0:
            reach = min(reach, -level / rise)
        new_level = max(level + length * rise, 0.0)
        for i in range(r):
            sign, room = math.copysign(1.0, coef[i, k]), abs(coef[i, k]) - level
            moved = coef[i, k] + length * step[i, k]
            if room == 0:
                trial[i, k] = sign * new_level
            elif room > 0:
                trial[i, k] = sign * max(sign * moved, new_level)
                if rise > sign * step[i, k]:
                    reach = min(reach, room / (rise - sign * step[i, k]))
            else:
                trial[i, k] = max(-new_level, min(moved, new_level))
                # A falling level can catch up with an entry that is moving away.
                for side in (
                    -1.0,
                    1.0,
                ):
                    if side * step[i, k] > rise:
                        reach = min(
                            reach,
                            (level - side * coef[i, k]) / (side * step[i, k] - rise),
                        )
    return reach


@kernel
def leap(
    atoms: Array,
    by_gram: bool,
    state: Array,
    coef: Array,
    step: Array,
    lam: float,
    depth: float,
) -> int:
    """Go as far along `step` as lowers the objective.

    Returns 0 for no move, 1 for a move to a kink, 2 for the rest.
    """
    r, size = coef.shape
    trial = np.empty((r, size))
    move = np.empty((r, size))
    change = np.empty(state.shape)
    length, group = 1.0, r // len(atoms)
    for attempt in range(5):
        reach = _project(coef, step, length, depth, trial)
        for i in range(r):
            for k in range(size):
                move[i, k] = trial[i, k] - coef[i, k]
        for d in range(len(atoms)):
            tasks = slice(d * group, (d + 1) * group)
            product(
                -1.0,
                strided(move[tasks]),
                strided(atoms[d]),
                0.0,
                strided(change[tasks]),
            )
        rise = 0.0
        for i in range(r):
            for j in range(state.shape[1]):
                rise += (-move[i, j] if by_gram else change[i, j]) * (
                    state[i, j] + change[i, j] / 2
                )
        for k in range(size):
            rise += lam * (
                row_norm(trial, k, depth) - row_norm(coef, k, depth) * (1 + 4e-16)
            )
        if rise <= 0:
            for i in range(r):
                for k in range(size):
                    coef[i, k] = trial[i, k]
                for j in range(state.shape[1]):
                    state[i, j] += change[i, j]
            return 1 if reach <= length else 2
        if length <= reach * 1.001:
            break
        length = max(length / 3 if attempt < 3 else 0.0, reach * (1 + 1e-9))
    return 0

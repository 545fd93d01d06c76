"""The sum of a row's `depth` largest magnitudes. `rows.py` says what each function is
for.

A row has a level: the least magnitude that its norm counts. Entries above the level
count in full, those at it are tied, and those below it cost nothing.
"""

import math

from blocknorm.core.arguments import Array
from blocknorm.solver.kernels.compiling import kernel
from blocknorm.solver.kernels.face import Face
from blocknorm.solver.kernels.margins import THRESHOLD_ERROR


@kernel
def _level(coef: Array, k: int, depth: float) -> float:
    r = len(coef)
    level = 0.0 if depth >= r else math.inf
    counted = 0
    while counted < depth and level > 0:
        next_below = 0.0
        for i in range(r):
            if abs(coef[i, k]) < level:
                next_below = max(next_below, abs(coef[i, k]))
        level = next_below
        for i in range(r):
            counted += abs(coef[i, k]) == level
    return level


@kernel
def norm(coef: Array, k: int, depth: float) -> float:
    level = _level(coef, k, depth)
    total = depth * level
    for i in range(len(coef)):
        total += max(abs(coef[i, k]) - level, 0.0)
    return total


@kernel
def dual_norm(matrix: Array, k: int, depth: float) -> float:
    total = largest = 0.0
    for i in range(len(matrix)):
        total += abs(matrix[i, k])
        largest = max(largest, abs(matrix[i, k]))
    return max(total / depth, largest)


@kernel
def _best_level(
    pull: Array, curvature: Array, k: int, lam: float, depth: float
) -> float:
    """The level τ ≥ 0 at which Σ min(λ, (|pull| − curvature·τ)₊) = depth·λ."""
    r = len(pull)
    ceiling = math.inf  # the terms that have reached λ at this level are held at λ
    held = 0
    while True:
        # On the other terms, Newton's method from the left ends in a few steps.
        level = 0.0
        earlier_count = r + 1
        while True:
            total = slope = 0.0
            count = 0
            for i in range(r):
                size = abs(pull[i, k])
                is_held = size - curvature[i, k] * ceiling > lam
                is_sloped = (size > curvature[i, k] * level) & (not is_held)
                total += is_sloped * size
                slope += is_sloped * curvature[i, k]
                count += is_sloped
            if count >= earlier_count or count == 0:
                break
            level = max((total - (depth - held) * lam) / slope, 0.0)
            earlier_count = count

        reached = 0
        for i in range(r if depth > 1 else 0):
            reached += abs(pull[i, k]) - curvature[i, k] * level > lam
        if reached <= held or reached >= depth:
            return level
        ceiling = level
        held = reached


@kernel
def minimise(
    pull: Array, curvature: Array, k: int, lam: float, depth: float, best: Array
) -> None:
    """Each entry is cut down to the level, but by no more than the Lasso would cut."""
    r = len(pull)
    level = _best_level(pull, curvature, k, lam, depth) if depth < r else 0.0
    may_pass_level = depth > 1 or r == 1
    for i in range(r):
        size = 0.0
        if curvature[i, k] > 0:
            size = min(abs(pull[i, k]) / curvature[i, k], level)
            if may_pass_level and abs(pull[i, k]) > lam * (1 + THRESHOLD_ERROR):
                size = max(size, (abs(pull[i, k]) - lam) / curvature[i, k])
        best[i, k] = math.copysign(size, pull[i, k]) if size else 0.0


@kernel
def describe(coef: Array, k: int, depth: float, face: Face) -> None:
    """Tied entries move together, and the others freely. Nothing is curved."""
    r = len(coef)
    level = _level(coef, k, depth)
    above = tied = 0
    for i in range(r):
        above += abs(coef[i, k]) > level
        tied += abs(coef[i, k]) == level

    for i in range(r):
        sign = math.copysign(1.0, coef[i, k])
        if abs(coef[i, k]) != level:
            face.free[i, k] = 1.0
            face.slope[i, k] = sign if abs(coef[i, k]) > level else 0.0
        elif level > 0:
            face.slope[i, k] = sign * (depth - above) / tied
            if tied > 1:
                face.joint[i, k] = sign
            else:
                face.free[i, k] = 1.0


@kernel
def advance(
    coef: Array, step: Array, k: int, depth: float, share: float, trial: Array
) -> float:
    """There is a kink where an entry meets the level, and where the level meets 0."""
    r = len(coef)
    level = _level(coef, k, depth)
    rise = 0.0  # of the level: the mean of its entries' steps
    tied = 0
    for i in range(r):
        if abs(coef[i, k]) == level > 0:
            rise += math.copysign(1.0, coef[i, k]) * step[i, k]
            tied += 1
    rise /= max(tied, 1)
    reach = -level / rise if rise < 0 else math.inf
    new_level = max(level + share * rise, 0.0)

    for i in range(r):
        sign = math.copysign(1.0, coef[i, k])
        size = abs(coef[i, k])
        growth = sign * step[i, k]
        moved = size + share * growth
        if size == level:
            moved = new_level
        elif size > level:
            moved = max(moved, new_level)
            if rise > growth:
                reach = min(reach, (size - level) / (rise - growth))
        else:  # it can meet the level with its own sign, or with the other
            moved = max(-new_level, min(moved, new_level))
            if growth > rise:
                reach = min(reach, (level - size) / (growth - rise))
            if -growth > rise:
                reach = min(reach, (level + size) / (-growth - rise))
        trial[i, k] = sign * moved if moved else 0.0
    return reach


@kernel
def limit_tasks(coef: Array, step: Array, k: int, depth: float, shares: Array) -> None:
    """An entry meets a kink at the level, which is taken as fixed."""
    level = _level(coef, k, depth)
    for i in range(len(coef)):
        size = abs(coef[i, k])
        if step[i, k] == 0 or size == level:
            continue
        growth = math.copysign(1.0, coef[i, k]) * step[i, k]
        if growth < 0:
            room = size - level if size > level else size + level
            shares[i] = min(shares[i], room / -growth)
        elif size < level:
            shares[i] = min(shares[i], (level - size) / growth)

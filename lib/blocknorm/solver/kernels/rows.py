"""One row of coefficients at a time: its norm, its dual norm and its exact update."""

import math

from blocknorm.core.arguments import Array
from blocknorm.solver.kernels.native import kernel

# A row this close to its threshold is zero: a copy of an active column stays out.
ROUNDING = 1e-14


@kernel
def dual_norm(row: Array, depth: float) -> float:
    total = squares = largest = 0.0
    for i in range(len(row)):
        total += abs(row[i])
        squares += row[i] * row[i]
        largest = max(largest, abs(row[i]))
    return max(total / depth, largest) if depth else math.sqrt(squares)


@kernel
def tie_level(coef: Array, k: int, depth: float) -> float:
    """The least magnitude that row k's norm counts: its entries lie above, at or below
    this level.
    """
    r, level = len(coef), math.inf
    if depth >= r:
        return 0.0
    counted = 0
    while counted < depth and level > 0:
        below = 0.0
        for i in range(r):
            if below < abs(coef[i, k]) < level:
                below = abs(coef[i, k])
        level = below
        for i in range(r):
            counted += abs(coef[i, k]) == level
    return level


@kernel
def row_norm(coef: Array, k: int, depth: float) -> float:
    level = tie_level(coef, k, depth) if depth else 0.0
    total = 0.0
    for i in range(len(coef)):
        total += max(abs(coef[i, k]) - level, 0.0) if depth else coef[i, k] * coef[i, k]
    return depth * level + total if depth else math.sqrt(total)


@kernel
def _clipping_level(pull: Array, curvature: Array, lam: float, depth: float) -> float:
    """The level τ ≥ 0 at which Σ min(λ, (|pull| − curvature·τ)₊) = depth·λ."""
    ceiling, capped = math.inf, 0
    while True:
        # Newton's method from the left is finite on the terms that have not reached
        # their cap.
        level, sloped = 0.0, len(pull) + 1
        while True:
            total, slope, count = 0.0, 0.0, 0
            for i in range(len(pull)):
                if (
                    abs(pull[i]) > curvature[i] * level
                    and not abs(pull[i]) - curvature[i] * ceiling > lam
                ):
                    total = total + abs(pull[i])
                    slope = slope + curvature[i]
                    count = count + 1
            if count >= sloped or count == 0:
                break
            level, sloped = max((total - (depth - capped) * lam) / slope, 0.0), count
        count = 0
        for i in range(len(pull)):
            count += abs(pull[i]) - curvature[i] * level > lam
        if count <= capped or count >= depth:
            return level
        ceiling, capped = level, count


@kernel
def _ridge(pull: Array, curvature: Array, lam: float) -> float:
    """λ/‖b‖₂ at the Euclidean row's minimiser, by Newton's method on a concave equation
    in ‖b‖₂.
    """
    steepest = 0.0
    for i in range(len(pull)):
        steepest = max(steepest, curvature[i])
    norm = (dual_norm(pull, 0.0) - lam) / steepest
    for _ in range(60):
        squares = slope = 0.0
        for i in range(len(pull)):
            inverse = 1 / (curvature[i] * norm + lam)
            term = pull[i] * inverse * pull[i] * inverse
            squares, slope = squares + term, slope + term * curvature[i] * inverse
        if squares < 1 + 2e-15:
            break
        norm += squares * (math.sqrt(squares) - 1) / slope
    return lam / norm


@kernel
def update_row(pull: Array, curvature: Array, lam: float, depth: float) -> None:
    """Overwrite `pull` with the b that minimises Σ (curvature·b²/2 − pull·b) + λ‖b‖.

    Zeros and ties are exact.
    """
    r = len(pull)
    if dual_norm(pull, depth) <= lam * (1 + ROUNDING):
        for i in range(r):
            pull[i] = 0.0
    elif depth == 0:
        ridge = _ridge(pull, curvature, lam)
        for i in range(r):
            pull[i] /= curvature[i] + ridge
    else:
        level = _clipping_level(pull, curvature, lam, depth) if depth < r else 0.0
        for i in range(r):
            size = min(abs(pull[i]) / curvature[i], level) if curvature[i] else 0.0
            if (depth > 1 or r == 1) and abs(pull[i]) > lam * (1 + ROUNDING):
                size = max(size, (abs(pull[i]) - lam) / curvature[i])
            pull[i] = math.copysign(size, pull[i]) if size else 0.0

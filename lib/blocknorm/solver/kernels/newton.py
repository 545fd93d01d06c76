"""Newton's step on a settled pattern of zeros, signs and ties, where coordinate descent
would crawl.
"""

import math

import numpy as np

from blocknorm.core.arguments import Array
from blocknorm.solver.kernels.native import (
    LEFT,
    PLAIN,
    TRANSPOSED,
    UPPER,
    Indices,
    dposv,
    dpotrf,
    dtrsm,
    kernel,
    product,
    strided,
)
from blocknorm.solver.kernels.rows import row_norm, tie_level

DAMPING = 1e-11  # of the diagonal, so that duplicate columns can be factorised


@kernel
def pattern(
    coef: Array, correlation: Array, lam: float, depth: float
) -> tuple[Array, Array, Array]:
    """Write each move that keeps the pattern as joint·t + f, with one t for each row
    and one f for each entry.

    Returns `joint`, the penalty's curvature along each f (−1 where f must be 0), and
    the downhill gradient.
    """
    r, size = coef.shape
    joint = np.empty((r, size))
    bend = np.empty((r, size))
    downhill = np.empty((r, size))
    for k in range(size):
        level = tie_level(coef, k, depth) if depth else row_norm(coef, k, depth)
        above = tied = 0
        for i in range(r):
            above = above + (abs(coef[i, k]) > level)
            tied = tied + (abs(coef[i, k]) == level)
        for i in range(r):
            magnitude, sign = abs(coef[i, k]), math.copysign(1.0, coef[i, k])
            joint[i, k] = bend[i, k] = slope = 0.0
            if magnitude == level == 0:
                bend[i, k] = -1.0
            elif depth == 0:
                joint[i, k] = slope = coef[i, k] / level
                bend[i, k] = lam / level
            elif magnitude > level:
                slope = sign
            elif magnitude == level:
                slope = sign * (depth - above) / tied
                if tied > 1:
                    joint[i, k], bend[i, k] = sign, -1.0
            downhill[i, k] = correlation[i, k] - lam * slope
    return joint, bend, downhill


@kernel
def newton_cost(joint: Array, bend: Array) -> float:
    """Roughly the floating-point operations of `newton_step`."""
    r, size = joint.shape
    cost = widest = 0.0
    for i in range(r):
        free = linked = 0.0
        for k in range(size):
            free, linked = free + (bend[i, k] >= 0), linked + (joint[i, k] != 0)
        cost += free * free * (free / 3 + linked + 60) + linked * linked * (
            2 * free + 60
        )
        widest = max(widest, linked)
    return cost + widest * widest * widest


@kernel
def _factorise(
    gram: Array, bend: Array, free: Indices, count: int
) -> tuple[Array, bool]:
    factor, failure = np.empty((count, count)), np.zeros(1, np.int32)
    for a in range(count):
        row = gram[free[a]]
        for b in range(a + 1):
            factor[a, b] = row[free[b]]
        factor[a, a] = factor[a, a] * (1 + DAMPING) + bend[free[a]] + 1e-300
    dpotrf((UPPER, count, factor, max(count, 1), failure))
    return factor, failure[0] == 0


@kernel
def newton_step(
    grams: Array, joint: Array, bend: Array, downhill: Array, step: Array
) -> bool:
    """Fill `step`, if the Hessian can be factorised.

    Tasks meet only in t, so each one's f is eliminated alone.
    """
    r, size = joint.shape
    slot = np.empty(size, np.int64)
    free = np.empty(size, np.int64)
    linked = np.empty(size, np.int64)
    shared = 0
    for k in range(size):
        slot[k] = shared
        for i in range(r):
            if joint[i, k]:
                shared = slot[k] + 1
    schur = np.zeros((shared, shared))
    t = np.zeros(shared)
    failure = np.zeros(1, np.int32)
    for eliminating in range(1 if shared else 0, -1, -1):
        for i in range(r):
            gram = grams[i % len(grams)]
            n_free = n_linked = 0
            for k in range(size):
                free[n_free], linked[n_linked] = k, k
                n_free = n_free + (bend[i, k] >= 0)
                n_linked = n_linked + (joint[i, k] != 0)
            factor, factorised = _factorise(gram, bend[i], free, n_free)
            if not factorised:
                return False
            # Right-hand sides: the coupling to each t, while t is unknown, and last the
            # gradient.
            sides, lead = np.empty((n_linked * eliminating + 1, n_free)), max(n_free, 1)
            for b in range(n_free):
                sides[-1, b] = downhill[i, free[b]]
            for a in range(n_linked):
                k = linked[a]
                for b in range(n_free):
                    if eliminating:
                        sides[a, b] = joint[i, k] * gram[k, free[b]]
                    else:
                        sides[0, b] -= joint[i, k] * gram[k, free[b]] * t[slot[k]]
            dtrsm(
                (
                    LEFT,
                    UPPER,
                    TRANSPOSED,
                    PLAIN,
                    n_free,
                    len(sides),
                    1.0,
                    factor,
                    lead,
                    sides,
                    lead,
                )
            )
            if eliminating:
                explained = np.zeros((n_linked + 1, n_linked + 1))
                if n_free:
                    product(
                        1.0, strided(sides), strided(sides.T), 0.0, strided(explained)
                    )
                for a in range(n_linked):
                    k = linked[a]
                    t[slot[k]] += joint[i, k] * downhill[i, k] - explained[-1, a]
                    schur[slot[k], slot[k]] += (
                        DAMPING * gram[k, k] * joint[i, k] * joint[i, k]
                    )
                    for b in range(a + 1):
                        j = linked[b]
                        schur[slot[k], slot[j]] += (
                            joint[i, k] * joint[i, j] * gram[k, j] - explained[a, b]
                        )
            else:
                dtrsm(
                    (
                        LEFT,
                        UPPER,
                        PLAIN,
                        PLAIN,
                        n_free,
                        1,
                        1.0,
                        factor,
                        lead,
                        sides,
                        lead,
                    )
                )
                for k in range(size):
                    step[i, k] = joint[i, k] * t[slot[k]] if joint[i, k] else 0.0
                for b in range(n_free):
                    step[i, free[b]] += sides[0, b]
        if eliminating:
            dposv((UPPER, shared, 1, schur, shared, t, shared, failure))
    return bool(failure[0] == 0)

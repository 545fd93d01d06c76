"""The proximal map, where each task has a step of its own."""

import math

import numpy as np

from blocknorm.core.arguments import Array
from blocknorm.core.penalties import Penalty, is_built_in
from blocknorm.core.penalties.built_in import L2
from blocknorm.solver.kernels.rows import RowPenalty
from blocknorm.solver.kernels.updates import update_each

MOST_STEPS = 2000


def uneven_prox(
    penalty: Penalty, rows: Array, steps: Array, start: Array, tol: Array
) -> Array:
    """For each row, the b that minimises Σᵢ (bᵢ − rowᵢ)²/(2·stepᵢ) + norm(b).

    If that takes a search, it goes from `start` until task i is within about tol[i].
    """
    step = float(steps.min())
    curvatures = step / steps
    if is_built_in(penalty):
        depth = 1.0 if isinstance(penalty, L2) else penalty.depth(len(steps))
        compiled = RowPenalty(penalty.scale * step, isinstance(penalty, L2), depth)
        pull = np.ascontiguousarray((curvatures * rows).T)
        coef = np.zeros(pull.shape)
        update_each(compiled, pull, coef + curvatures[:, None], coef)
        return coef.T
    if curvatures.min() == 1:
        return penalty.prox(rows, step)

    # Accelerated proximal gradient steps.
    root = math.sqrt(curvatures.min())
    coef = ahead = start
    for _ in range(MOST_STEPS):
        previous = coef
        coef = penalty.prox(ahead + curvatures * (rows - ahead), step)
        if (np.abs(coef - ahead).mean(axis=0) <= tol * curvatures).all():
            break
        ahead = coef + (1 - root) / (1 + root) * (coef - previous)
    return coef

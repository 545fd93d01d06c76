"""The ℓ1/ℓq penalties, written as a user would write a penalty: in NumPy alone."""

import math
from dataclasses import dataclass

import numpy as np

from blocknorm.core.arguments import Array, number
from blocknorm.core.penalties.base import Penalty
from blocknorm.core.penalties.built_in import L1, L2, Linf

NAMED: dict[float, Penalty] = {1: L1(), 2: L2(), math.inf: Linf()}
TINY = 1e-300  # stands in for zero under a logarithm
LAST_STEP = 1e-8  # after a Newton step this short, the error is about its square
MAX_STEPS = 200


@dataclass(frozen=True)
class Lq(Penalty):
    """The ℓq norm of each row.

    Parameters
    ----------
    q
        From 1 to inf. At 1, 2 and inf it is "l1", "l2" and "linf". For any other q,
        as for "l2", signed recovery is not defined.

    Examples
    --------
    >>> bn.solve([[1.0]], [[3.0, -1.0]], 1.0, bn.Lq(3)).coef.round(2)
    array([[ 2.04, -0.84]])
    """

    q: float
    sign_rule = None

    def __post_init__(self) -> None:
        if self.q != math.inf:
            number("q", self.q, low=1, closed=True)

    def norm(self, rows: Array) -> Array:
        return _lq_norm(rows, self.q)

    def dual_norm(self, rows: Array) -> Array:
        dual_q = math.inf if self.q == 1 else 1 + 1 / (self.q - 1)
        return _lq_norm(rows, dual_q)

    def prox(self, rows: Array, step: float) -> Array:
        if self.q in NAMED:
            return NAMED[self.q].prox(rows, step)
        excess = self.dual_norm(rows) / step
        is_kept = excess > 1
        kept = rows[is_kept]
        sizes = _shrink(np.abs(kept) / step, excess[is_kept], self.q)
        result = np.zeros(rows.shape)
        result[is_kept] = step * np.sign(kept) * sizes
        return result


def _lq_norm(rows: Array, q: float) -> Array:
    """Each row is divided by its largest entry, so that no power overflows."""
    sizes = np.abs(rows)
    largest = sizes.max(axis=-1)
    shares = sizes / np.maximum(largest, TINY)[..., None]
    return np.asarray(largest * (shares**q).sum(axis=-1) ** (1 / q))


def _shrink(sizes: Array, dual_norms: Array, q: float) -> Array:
    """The prox, at step 1, of non-negative rows that lie outside the dual ball.

    It is length·u, where length·uᵢ + uᵢ^(q − 1) = sizeᵢ and ‖u‖ = 1. Newton's method
    finds the length. A step that leaves the bracket gives way to bisection.
    """
    log_sizes = np.log(np.maximum(sizes.T, TINY), order="C")  # a column for each row
    high = _lq_norm(sizes, q)
    low = np.zeros_like(high)
    length = high * (1 - 1 / dual_norms)  # exact for q = 2
    log_u = np.minimum(log_sizes - np.log(length), log_sizes / (q - 1))

    for _ in range(MAX_STEPS):
        log_u, decay = _direction(log_sizes, length, q, log_u)
        peak = log_u.max(axis=0)
        powers = np.exp(q * (log_u - peak))
        total = powers.sum(axis=0)
        log_norm = peak + np.log(total) / q
        change = log_norm * total / np.maximum((powers * decay).sum(axis=0), TINY)
        if np.abs(change).max(initial=0) <= LAST_STEP:
            return np.asarray(length * np.exp(log_u + (1 - decay) * change)).T

        low = np.where(log_norm > 0, length, low)
        high = np.where(log_norm > 0, high, length)
        proposed = length * (1 + np.clip(change, -2, 1e10))
        is_inside = (low <= proposed) & (proposed <= high) & (proposed > 0)
        previous = length
        length = np.where(is_inside, proposed, (low + high) / 2)
        if (np.abs(length - previous) <= 1e-15 * (1 + previous)).all():
            break
        log_u -= decay * np.log(length / previous)
    return np.asarray(previous * np.exp(log_u)).T


def _direction(
    log_sizes: Array, length: Array, q: float, log_u: Array
) -> tuple[Array, Array]:
    """Solve length·u + u^(q − 1) = size for log u. Also give −d log u/d log length.

    In logarithms the equation is convex, so Newton's method works from any start.
    """
    log_length = np.log(length)
    for _ in range(MAX_STEPS):
        log_first = log_length + log_u
        log_sum = np.logaddexp(log_first, (q - 1) * log_u)
        share = np.exp(log_first - log_sum)
        slope = share + (q - 1) * (1 - share)
        miss = log_sum - log_sizes
        log_u = log_u - miss / slope
        if np.abs(miss).max(initial=0) <= LAST_STEP * min(1, q - 1):
            break
    return log_u, share / slope

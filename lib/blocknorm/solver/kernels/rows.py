"""What the kernels ask of a penalty. No other kernel knows which one it has.

Each function works on row k of B, which is column k of these task-major arrays.
"""

from typing import NamedTuple

from blocknorm.core.arguments import Array
from blocknorm.solver.kernels import euclidean, largest
from blocknorm.solver.kernels.compiling import inlined
from blocknorm.solver.kernels.face import Face


class RowPenalty(NamedTuple):
    """λ times the Euclidean norm, or else times the sum of the largest magnitudes."""

    lam: float
    is_euclidean: bool
    depth: float  # how many magnitudes are summed


@inlined
def norm(penalty: RowPenalty, coef: Array, k: int) -> float:
    if penalty.is_euclidean:
        return euclidean.length(coef, k)
    return largest.norm(coef, k, penalty.depth)


@inlined
def dual_norm(penalty: RowPenalty, matrix: Array, k: int) -> float:
    if penalty.is_euclidean:
        return euclidean.length(matrix, k)
    return largest.dual_norm(matrix, k, penalty.depth)


@inlined
def minimise(
    penalty: RowPenalty, pull: Array, curvature: Array, k: int, best: Array
) -> None:
    """Put in `best` the b that minimises Σ (curvature·b²/2 − pull·b) + λ‖b‖.

    The pull's dual norm must be above λ. Zeros and ties are exact.
    """
    if penalty.is_euclidean:
        euclidean.minimise(pull, curvature, k, penalty.lam, best)
    else:
        largest.minimise(pull, curvature, k, penalty.lam, penalty.depth, best)


@inlined
def describe(penalty: RowPenalty, coef: Array, k: int, face: Face) -> None:
    """Fill in the row's part of a face that starts as zeros."""
    if penalty.is_euclidean:
        euclidean.describe(coef, k, face)
    else:
        largest.describe(coef, k, penalty.depth, face)


@inlined
def advance(
    penalty: RowPenalty, coef: Array, step: Array, k: int, share: float, trial: Array
) -> float:
    """Put coef + share·step in `trial`, but stop each entry at its first kink.

    Returns the share of the step at which the row meets its first kink.
    """
    if penalty.is_euclidean:
        return euclidean.advance(coef, step, k, share, trial)
    return largest.advance(coef, step, k, penalty.depth, share, trial)


@inlined
def limit_tasks(
    penalty: RowPenalty, coef: Array, step: Array, k: int, shares: Array
) -> None:
    """Lower each task's share of a step of free entries, to where it meets a kink."""
    if not penalty.is_euclidean:
        largest.limit_tasks(coef, step, k, penalty.depth, shares)

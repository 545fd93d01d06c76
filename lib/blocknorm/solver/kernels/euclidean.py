"""The Euclidean norm of a row. `rows.py` says what each function is for."""

import math

from blocknorm.core.arguments import Array
from blocknorm.solver.kernels.compiling import kernel
from blocknorm.solver.kernels.face import Face


@kernel
def length(matrix: Array, k: int) -> float:
    squares = 0.0
    for i in range(len(matrix)):
        squares += matrix[i, k] * matrix[i, k]
    return math.sqrt(squares)


@kernel
def minimise(pull: Array, curvature: Array, k: int, lam: float, best: Array) -> None:
    """The minimiser is pull/(curvature + λ/‖b‖).

    Newton's method finds ‖b‖ from below, since its equation is concave.
    """
    r = len(pull)
    steepest = flattest = curvature[0, k]
    for i in range(r):
        steepest = max(steepest, curvature[i, k])
        flattest = min(flattest, curvature[i, k])
    norm = (length(pull, k) - lam) / steepest  # exact if all tasks have one curvature

    for _ in range(60 if flattest < steepest else 0):
        squares = slope = 0.0
        for i in range(r):
            inverse = 1 / (curvature[i, k] * norm + lam)
            term = pull[i, k] * inverse * pull[i, k] * inverse
            squares += term
            slope += term * curvature[i, k] * inverse
        if squares < 1 + 2e-15:
            break
        norm += squares * (math.sqrt(squares) - 1) / slope

    for i in range(r):
        best[i, k] = pull[i, k] * norm / (curvature[i, k] * norm + lam)


@kernel
def describe(coef: Array, k: int, face: Face) -> None:
    """The norm is straight along the row itself, and curved in every other way."""
    norm = length(coef, k)
    if norm == 0:
        return
    for i in range(len(coef)):
        face.joint[i, k] = coef[i, k] / norm
        face.free[i, k] = 1.0
        face.slope[i, k] = coef[i, k] / norm
        face.bend[i, k] = 1 / norm


@kernel
def advance(coef: Array, step: Array, k: int, share: float, trial: Array) -> float:
    """The only kink is zero. A row that turns through a right angle stops there."""
    squares = along = 0.0
    for i in range(len(coef)):
        squares += coef[i, k] * coef[i, k]
        along += coef[i, k] * step[i, k]
    has_turned = squares + share * along <= 0
    for i in range(len(coef)):
        trial[i, k] = 0.0 if has_turned else coef[i, k] + share * step[i, k]
    return -squares / along if along < 0 else math.inf

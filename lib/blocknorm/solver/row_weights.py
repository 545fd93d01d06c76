"""A weight on each row's penalty, as a change of the design.

Dividing a column by w multiplies its row's penalty by w. A column of weight 0 is free:
it is projected out of the other columns and of y, and fitted last by least squares.
"""

import numpy as np
from numpy.typing import ArrayLike

from blocknorm.core.arguments import Array, Indices, real_array
from blocknorm.core.problem import Problem

BLOCK = 2**16  # entries of X prepared at a time, so that they stay in cache
DUST = 1e-12  # a column that projection shrinks by this much lay in the span


def read_row_weights(value: ArrayLike | None, p: int) -> Array | None:
    """p weights from 0 to inf, or None if they would change nothing."""
    if value is None:
        return None
    weights = real_array("penalty_weights", value)
    if weights.shape != (p,):
        raise ValueError(f"penalty_weights must have shape {(p,)}, got {weights.shape}")
    if not (weights >= 0).all():
        raise ValueError("penalty_weights must not be negative or NaN")
    return weights if (weights != 1).any() else None


def column_blocks(n: int, p: int) -> list[slice]:
    """The columns of an n×p design, a few at a time."""
    width = max(BLOCK // n, 16)
    return [slice(start, start + width) for start in range(0, p, width)]


class Reweighted:
    """`problem` has no weights, and `restore` turns its solutions into those wanted.

    With `overwrite`, the given problem's arrays are reused instead of copied.
    """

    def __init__(
        self, problem: Problem, weights: Array | None, overwrite: bool = False
    ) -> None:
        self.problem = problem
        self._weights = weights
        if weights is None:
            return
        problem.require_finite()
        if not overwrite:
            self.problem = problem._replace(
                designs={name: np.array(X) for name, X in problem.designs.items()},
                responses=problem.responses.copy(),
            )
        self._divisors = np.where(weights == 0, np.inf, weights)
        self._free = np.flatnonzero(weights == 0)
        designs = self.problem.designs.values()
        responses = np.split(self.problem.responses, len(designs))
        self._slopes = [
            _project_out(self._free, X, y[:, : len(X)].T)
            for X, y in zip(designs, responses, strict=True)
        ]
        for X in designs:
            X /= self._divisors

    def reduce(self, coef: Array | None) -> Array | None:
        """A (p, r) guess, in the units of `problem`."""
        if coef is None or self._weights is None:
            return coef
        return coef * np.where(np.isinf(self._weights), 0, self._weights)[:, None]

    def restore(self, coefs: Array) -> Array:
        """Overwrite a (solutions, p, r) stack with its values in the first units."""
        if self._weights is None:
            return coefs
        coefs /= self._divisors[:, None]
        each_design = np.split(coefs, len(self._slopes), axis=2)  # these are views
        for own, (of_X, of_y) in zip(each_design, self._slopes, strict=True):
            own[:, self._free] = of_y - of_X @ own
        return coefs


def _project_out(free: Indices, X: Array, y: Array) -> tuple[Array, Array]:
    """Overwrite X and y with their residuals on the free columns. Give the slopes."""
    if not len(free):
        return X[:0], y[:0]
    columns = X[:, free]
    lengths = np.linalg.norm(columns, axis=0)
    lengths[lengths == 0] = 1
    inverse = np.linalg.pinv(columns / lengths, rtol=DUST) / lengths[:, None]

    def clear(matrix: Array) -> Array:
        slopes = inverse @ matrix
        for part in column_blocks(*matrix.shape):
            block = matrix[:, part]
            before = np.linalg.norm(block, axis=0)
            block -= columns @ slopes[:, part]
            block[:, np.linalg.norm(block, axis=0) <= DUST * before] = 0
        return np.asarray(slopes)

    return clear(X), clear(y)

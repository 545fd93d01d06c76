"""The three constants through which a design, or a covariance, enters Theorems 1 and 2."""

import math
from typing import Any, NamedTuple

import numpy as np

from blocknorm.core.problem import Array, read_designs, read_support, require_finite


class Constants(NamedTuple):
    """A singular Gram matrix on the support gives (−inf, 0, inf)."""

    gamma: float  # 1 − max over k outside U of Σⱼ maxᵢ |Aⁱₖⱼ|, where Aⁱ regresses the other columns on the true ones
    c_min: float  # the least eigenvalue of any task's Gram matrix on U
    d_max: float  # the largest absolute row sum of any of their inverses


def _constants(columns: list[Array], rows: Any) -> Constants:
    """`columns` holds, for each task, the columns U of its p×p Gram or covariance matrix."""
    if not rows.any():
        raise ValueError("support must hold at least one row")
    stack = np.array(columns)
    grams, crosses = stack[:, rows], stack[:, ~rows]
    eigenvalues = np.linalg.eigvalsh(grams)
    if (eigenvalues[:, 0] <= 8 * np.finfo(float).eps * rows.sum() * eigenvalues[:, -1]).any():
        return Constants(-math.inf, 0.0, math.inf)
    inverses = np.linalg.inv(grams)
    leakage = np.abs(crosses @ inverses).max(axis=0).sum(axis=1).max(initial=0.0)
    return Constants(float(1 - leakage), float(eigenvalues.min()), float(np.abs(inverses).sum(axis=2).max()))


def design_constants(X: Any, support: Any) -> Constants:
    """γ, C_min and D_max of one shared design or a list of them. `support` is a mask, row numbers, or the truth."""
    designs = read_designs(X)
    for name, x in designs.items():
        require_finite(name, x)
        rows = read_support(support, x.shape[1])
    return _constants([x.T @ x[:, rows] / len(x) for x in designs.values()], rows)


def covariance_constants(covariances: Any, support: Any) -> Constants:
    """The same for one p×p covariance or a list of them."""
    matrices = read_designs(covariances, "covariances")
    for name, matrix in matrices.items():
        require_finite(name, matrix)
        if len(matrix) != len(matrix.T) or np.abs(matrix - matrix.T).max() > 1e-7 * np.abs(matrix).max():
            raise ValueError(f"{name} must be square and symmetric")
        rows = read_support(support, len(matrix))
    return _constants([matrix[:, rows] for matrix in matrices.values()], rows)

"""The three constants through which a design or a covariance enters the theorems."""

import math
from typing import NamedTuple

import numpy as np

from blocknorm.core.arguments import Array, Mask, is_symmetric, require_finite
from blocknorm.core.problem import Data, Support, read_designs, read_support


class Constants(NamedTuple):
    """γ, C_min and D_max. A singular Gram matrix on U gives (−inf, 0, inf)."""

    gamma: float  # 1 − max over k ∉ U of Σⱼ maxᵢ |Aⁱₖⱼ|, where Aⁱ regresses k on U
    c_min: float  # the least eigenvalue of any task's Gram matrix on U
    d_max: float  # the largest absolute row sum of any of their inverses


def design_constants(X: Data, support: Support) -> Constants:
    """The constants `gamma`, `c_min` and `d_max` of fixed designs, for Theorem 1.

    Parameters
    ----------
    X
        One shared design, or a list of them.
    support
        The true rows U: a mask, row numbers, or the true coefficients.

    Examples
    --------
    >>> designs = bn.coherent_designs(n=10, p=4, coherence=0.25)
    >>> np.round(bn.design_constants(designs, support=[0, 1]), 2)
    array([0.6 , 0.75, 1.33])
    """
    columns = []
    for name, design in read_designs(X).items():
        require_finite(name, design)
        inside = read_support(support, design.shape[1])
        columns.append(design.T @ design[:, inside] / len(design))
    return _constants(np.array(columns), inside)


def covariance_constants(covariances: Data, support: Support) -> Constants:
    """The constants `gamma`, `c_min` and `d_max` of Gaussian designs, for Theorem 2.

    Parameters
    ----------
    covariances
        One p×p covariance, or a list of them.
    support
        As in `design_constants`.

    Examples
    --------
    >>> bn.covariance_constants(bn.toeplitz(4, 0.25), support=[0])
    Constants(gamma=0.75, c_min=1.0, d_max=1.0)
    """
    columns = []
    for name, matrix in read_designs(covariances, "covariances").items():
        require_finite(name, matrix)
        if not is_symmetric(matrix):
            raise ValueError(f"{name} must be square and symmetric")
        inside = read_support(support, len(matrix))
        columns.append(matrix[:, inside])
    return _constants(np.array(columns), inside)


def _constants(columns: Array, inside: Mask) -> Constants:
    """`columns` holds, for each task, the columns U of its p×p Gram matrix."""
    if not inside.any():
        raise ValueError("support must hold at least one row")
    grams = columns[:, inside]
    eigenvalues = np.linalg.eigvalsh(grams)  # ascending
    rounding = 8 * np.finfo(float).eps * inside.sum() * eigenvalues[:, -1]
    if (eigenvalues[:, 0] <= rounding).any():
        return Constants(-math.inf, 0.0, math.inf)

    inverses = np.linalg.inv(grams)
    regressions = columns[:, ~inside] @ inverses  # the matrices Aⁱ
    leakage = np.abs(regressions).max(axis=0).sum(axis=1)
    return Constants(
        gamma=float(1 - leakage.max(initial=0.0)),
        c_min=float(eigenvalues.min()),
        d_max=float(np.abs(inverses).sum(axis=2).max()),
    )

"""Covariances of the features: two families, and the check of a user's own."""

import numpy as np
import scipy.linalg
from numpy.typing import ArrayLike

from blocknorm.core.arguments import (
    Array,
    is_symmetric,
    number,
    real_array,
    require_finite,
    require_room,
    whole,
)

MATRIX_GIB = 16  # the largest covariance or fixed design that is made


def _read_size(p: int) -> int:
    p = whole("p", p)
    require_room(f"a covariance of {p:.4g} features", p * p, gib=MATRIX_GIB)
    return p


def toeplitz(p: int, correlation: float) -> Array:
    """The covariance in which features j and k have correlation^|j − k|.

    Parameters
    ----------
    p
        The number of features.
    correlation
        Of neighbouring features, strictly between −1 and 1.

    Examples
    --------
    >>> bn.toeplitz(3, 0.5)
    array([[1.  , 0.5 , 0.25],
           [0.5 , 1.  , 0.5 ],
           [0.25, 0.5 , 1.  ]])
    """
    positions = np.arange(_read_size(p))
    correlation = number("correlation", correlation, -1, 1)
    return np.asarray(scipy.linalg.toeplitz(correlation**positions))


def equicorrelated(p: int, correlation: float) -> Array:
    """The covariance in which every pair of features has the same correlation.

    Parameters
    ----------
    p
        The number of features.
    correlation
        Strictly between −1/(p − 1) and 1.

    Examples
    --------
    >>> bn.equicorrelated(3, 0.5)
    array([[1. , 0.5, 0.5],
           [0.5, 1. , 0.5],
           [0.5, 0.5, 1. ]])
    """
    p = _read_size(p)
    correlation = number("correlation", correlation, -1 / max(p - 1, 1), 1)
    return correlation + (1 - correlation) * np.eye(p)


def read_covariance(covariance: ArrayLike, p: int, r: int) -> tuple[Array, Array]:
    """A checked, read-only copy of one p×p covariance, or of one for each task.

    The check factorises it, so an F with FFᵀ equal to it is returned as well.
    """
    matrices = real_array("covariance", covariance).copy()
    if matrices.shape not in ((p, p), (r, p, p)):
        raise ValueError(
            f"covariance must be one or {r} matrices of size {p}, got {matrices.shape}"
        )
    require_finite("covariance", matrices)
    factor = _factorise(matrices) if is_symmetric(matrices) else None
    if factor is None:
        raise ValueError("covariance must be symmetric and positive semi-definite")
    matrices.flags.writeable = False
    return matrices, factor


def _factorise(matrices: Array) -> Array | None:
    """Cholesky's factor is much the faster, but a singular matrix has none."""
    try:
        factor = np.linalg.cholesky(matrices)
    except np.linalg.LinAlgError:
        values, vectors = np.linalg.eigh(matrices)
        if values.min() < -1e-7 * np.abs(matrices).max():
            return None
        factor = vectors * np.sqrt(values.clip(0))[..., None, :]
    factor[np.abs(factor) < 1e-150] = 0  # products of such numbers are very slow
    return np.asarray(factor, dtype=float)


def square_root(covariance: Array) -> Array:
    """The symmetric root of a covariance, or of each of a stack."""
    values, vectors = np.linalg.eigh(covariance)
    scaled = vectors * np.sqrt(values.clip(0))[..., None, :]
    return np.asarray(scaled @ vectors.mT)

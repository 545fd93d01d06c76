"""Gaussian matrices drawn as triangles, at a cost that is free of their height."""

import numpy as np

from blocknorm.core.arguments import Array


def bartlett(
    rng: np.random.Generator, stack: tuple[int, ...], n: int, columns: int
) -> Array:
    """A stack of n×columns standard Gaussian matrices, each rotated to a triangle.

    This is the R of a QR decomposition. By Bartlett's theorem, its entries above the
    diagonal are standard normal, and diagonal entry j is the root of a χ²(n − j).
    """
    rows = min(n, columns)
    triangles = np.zeros((*stack, rows, columns))
    above_diagonal = rows * columns - rows * (rows + 1) // 2
    normals = rng.standard_normal((*stack, above_diagonal))
    start = 0
    for j in range(rows):
        stop = start + columns - j - 1
        triangles[..., j, j + 1 :] = normals[..., start:stop]
        start = stop

    diagonal = np.arange(rows)
    squares = rng.chisquare(float(n) - diagonal, (*stack, rows))
    triangles[..., diagonal, diagonal] = np.sqrt(squares)
    return triangles

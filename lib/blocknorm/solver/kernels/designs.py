"""Products with the caller's designs, read in place.

A design is a row of `table`: address, shape and strides.
"""

import math

import numpy as np

from blocknorm.core.arguments import Array
from blocknorm.solver.kernels.native import Indices, kernel, product, strided, view

BUFFER = 2**15  # entries of X copied at a time
PANEL = 96  # rows of a symmetric product computed at a time


@kernel
def design(table: Indices, d: int) -> Array:
    matrix: Array = view(
        table[d, 0], table[d, 1], table[d, 2], table[d, 3], table[d, 4]
    )
    return matrix


@kernel
def _gather(x: Array, columns: Indices, start: int) -> Array:
    """A copy of some columns of x, from row `start`, for as many rows as suit the
    cache.
    """
    size = len(columns)
    rows = min(max(BUFFER // size, 256), len(x) - start)
    by_rows = x.strides[1] == 8
    block = np.empty((rows, size) if by_rows else (size, rows))
    if by_rows:
        for j in range(rows):
            for k in range(size):
                block[j, k] = x[start + j, np.uint64(columns[k])]
    else:
        for k in range(size):
            for j in range(rows):
                block[k, j] = x[np.uint64(start + j), np.uint64(columns[k])]
    copy: Array = strided(block) if by_rows else strided(block.T)
    return copy


@kernel
def correlate(
    table: Indices,
    responses: Array,
    columns: Indices,
    coef: Array,
    residuals: Array,
    out: Array,
) -> None:
    """Set residuals = y − X[:, columns]·coef and out = Xᵀ·residuals/n."""
    r, group = len(responses), len(responses) // len(table)
    for i in range(r):
        for j in range(responses.shape[1]):
            residuals[i, j] = responses[i, j]
    for d in range(len(table)):
        x, tasks = design(table, d), slice(d * group, (d + 1) * group)
        used = np.empty(len(columns), np.int64)
        weights = np.empty((group, len(columns)))
        count = 0
        for k in range(len(columns)):
            used[count], active = columns[k], False
            for i in range(group):
                weights[i, count] = coef[d * group + i, k]
                active |= weights[i, count] != 0
            count += active
        start = 0
        while count and start < len(x):
            block = _gather(x, used[:count], start)
            part = residuals[tasks, start : start + len(block)]
            product(
                -1.0, strided(weights[:, :count]), strided(block.T), 1.0, strided(part)
            )
            start += len(block)
        product(
            1 / len(x), strided(residuals[tasks, : len(x)]), x, 0.0, strided(out[tasks])
        )


@kernel
def grow_grams(table: Indices, columns: Indices, old: Array, kept: Indices) -> Array:
    """The Gram matrices of `columns`, the first of which are rows `kept` of the `old`
    matrices.
    """
    size, known = len(columns), len(kept)
    grams = np.empty((len(table), size, size))
    for d in range(len(table)):
        x, gram = design(table, d), grams[d]
        for a in range(known):
            for b in range(known):
                gram[a, b] = old[d, np.uint64(kept[a]), np.uint64(kept[b])]
        start = 0
        while known < size and start < len(x):
            block = _gather(x, columns, start)
            for low in range(known, size, PANEL):
                high = min(low + PANEL, size)
                new, earlier = strided(block[:, low:high].T), strided(block[:, :high])
                product(
                    1 / len(x),
                    new,
                    earlier,
                    1.0 if start else 0.0,
                    strided(gram[low:high, :high]),
                )
            start += len(block)
        for low in range(known, size, 16):
            for b in range(min(low + 16, size)):
                for a in range(max(low, b + 1), min(low + 16, size)):
                    gram[b, a] = gram[a, b]
    return grams


@kernel
def scaled_columns(table: Indices, columns: Indices, longest: int) -> Array:
    """The columns over √n, as rows."""
    atoms = np.zeros((len(table), len(columns), longest))
    for d in range(len(table)):
        x = design(table, d)
        for k in range(len(columns)):
            for j in range(len(x)):
                atoms[d, k, j] = x[j, columns[k]] / math.sqrt(len(x))
    return atoms

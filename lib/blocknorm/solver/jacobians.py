"""The derivative of any penalty's prox, by central differences."""

from typing import NamedTuple

import numpy as np

from blocknorm.core.arguments import Array
from blocknorm.core.penalties import Penalty

NUDGE = 1e-5  # of a row's size
SMALLEST = 1e-3  # on a smaller row, the differences would drown in rounding


class Jacobian(NamedTuple):
    """Each row's matrix, by its eigenvalues and eigenvectors."""

    gains: Array  # (rows, r), from 0 to 1
    axes: Array  # (rows, r, r), as columns

    def matrices(self) -> Array:
        return np.asarray((self.axes * self.gains[:, None]) @ self.axes.mT)


def differentiate_prox(penalty: Penalty, targets: Array, rows: Array) -> Jacobian:
    """The Jacobian at each of the `targets`, whose proxes at step 1 are the `rows`.

    It is (I + H)⁻¹, where H is the norm's Hessian at the row. Stretching a row by s
    divides H by s, so a small row is stretched, and its gains are converted back.
    """
    r = rows.shape[1]
    sizes = np.abs(rows).max(axis=1, keepdims=True)
    stretch = np.maximum(SMALLEST / sizes, 1)
    stretched = targets + (stretch - 1) * rows
    largest = np.abs(stretched).max(axis=1, keepdims=True)
    nudges = np.maximum(NUDGE * stretch * sizes, 1e-13 * largest)

    offsets = nudges[..., None] * np.concatenate([np.eye(r), -np.eye(r)])
    nudged = (stretched[:, None] + offsets).reshape(-1, r)
    images = np.reshape(penalty.prox(nudged, 1.0), offsets.shape)
    slopes = (images[:, :r] - images[:, r:]) / (2 * nudges[..., None])
    gains, axes = np.linalg.eigh((slopes + slopes.mT) / 2)

    noise = 2e-15 * largest / nudges
    gains[gains < noise] = 0
    gains[gains > 1 - noise] = 1
    return Jacobian(gains / (gains + stretch * (1 - gains)), axes)

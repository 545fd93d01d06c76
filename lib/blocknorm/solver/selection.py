"""Which rows deserve a place in the working set."""

import math

import numpy as np

from blocknorm.core.arguments import Array, Indices
from blocknorm.solver.kernels.margins import NEAR

ROOM = 0.5  # for rows not in use, as a share of those in use
FARTHEST = 0.5  # on a path, rows with this much promise may come in at a later λ


def choose_rows(promise: Array, in_use: Indices, is_last: bool) -> Indices:
    """The rows in use, and the most promising others, in order.

    A row's promise is its dual norm over λ. That of the rows in use is set to inf.
    """
    promise[in_use] = math.inf
    (wanted,) = (promise > (NEAR if is_last else FARTHEST)).nonzero()
    room = max(16, 2 * math.sqrt(len(promise)), ROOM * len(in_use))
    size = len(in_use) + int(room)
    if len(wanted) > size:
        wanted = wanted[promise[wanted].argpartition(-size)[-size:]]
        wanted.sort()
    return wanted if len(wanted) else np.array([promise.argmax()])

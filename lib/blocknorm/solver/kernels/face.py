"""The moves that keep every zero, sign and tie. Along them the objective is smooth."""

from typing import NamedTuple

from blocknorm.core.arguments import Array


class Face(NamedTuple):
    """Such a move is joint·t + f, with one t for each row and one f for each entry.

    Each array is (r, rows).
    """

    joint: Array
    free: Array  # 1 where f may be other than 0, and else 0
    slope: Array  # the norm's gradient
    bend: Array  # its curvature along f

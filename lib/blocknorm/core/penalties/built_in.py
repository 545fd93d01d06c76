"""The four penalties that have names, and for which there is compiled code."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from blocknorm.core.arguments import Array, number
from blocknorm.core.penalties.base import Penalty


@dataclass(frozen=True)
class L2(Penalty):
    """A row's Euclidean length."""

    sign_rule = None
    scale = 1.0

    def __str__(self) -> str:
        return "l2"

    def norm(self, rows: Array) -> Array:
        return np.asarray(np.sqrt(np.einsum("...i,...i->...", rows, rows)))

    def dual_norm(self, rows: Array) -> Array:
        return self.norm(rows)

    def prox(self, rows: Array, step: float) -> Array:
        lengths = self.norm(rows)[..., None]
        return rows * (1 - step / np.maximum(lengths, step))


class LargestEntries(Penalty):
    """`scale` times the sum of a row's `depth` largest magnitudes.

    The dual ball is a cube of half-width `scale`, with its corners cut off.
    """

    @property
    def scale(self) -> float:
        return 1.0

    @abstractmethod
    def depth(self, r: int) -> float:
        """How many of a row's entries count. The last may count in part.

        Parameters
        ----------
        r
            The number of tasks.

        Examples
        --------
        >>> bn.Dirty(0.4).depth(3)
        2.5
        """

    def norm(self, rows: Array) -> Array:
        r = np.shape(rows)[-1]
        shares = np.clip(self.depth(r) - np.arange(r), 0, 1)
        return np.asarray(np.sort(np.abs(rows)) @ (self.scale * shares[::-1]))

    def dual_norm(self, rows: Array) -> Array:
        sizes = np.abs(rows)
        total = sizes.sum(axis=-1) / self.depth(sizes.shape[-1])
        return np.asarray(np.maximum(total, sizes.max(axis=-1)) / self.scale)

    def prox(self, rows: Array, step: float) -> Array:
        # Entries are cut down to one level, but none by more than step·scale.
        sizes = np.abs(rows)
        most = step * self.scale
        level = _level(sizes, most, total=most * self.depth(sizes.shape[-1]))
        return np.asarray(np.sign(rows) * np.clip(level, sizes - most, sizes) + 0.0)


def _level(sizes: Array, most: float, total: float) -> Array:
    """The least τ ≥ 0 at which the cuts min(most, (size − τ)₊) sum to at most `total`.

    As τ falls, that sum bends up at each size, and bends back `most` below it.
    """
    knots = np.concatenate([sizes, np.maximum(sizes - most, 0)], axis=-1)
    order = np.argsort(-knots, kind="stable")
    knots = np.take_along_axis(knots, order, axis=-1)
    slopes = np.cumsum(np.where(order < sizes.shape[-1], 1, -1), axis=-1)[..., :-1]
    cuts = np.cumsum(-np.diff(knots) * slopes, axis=-1)  # at each knot but the first

    is_past = cuts > total
    first = is_past.argmax(axis=-1, keepdims=True)
    levels = knots[..., 1:] + (cuts - total) / np.maximum(slopes, 1)
    level = np.take_along_axis(levels, first, axis=-1)
    return np.where(is_past.any(axis=-1, keepdims=True), level, 0.0)


@dataclass(frozen=True)
class Linf(LargestEntries):
    """A row's largest magnitude: the paper's penalty."""

    sign_rule = "dual"

    def __str__(self) -> str:
        return "linf"

    def depth(self, r: int) -> float:
        return 1.0

    def norm(self, rows: Array) -> Array:
        return np.asarray(np.abs(rows).max(axis=-1))

    def dual_norm(self, rows: Array) -> Array:
        return np.asarray(np.abs(rows).sum(axis=-1))


@dataclass(frozen=True)
class L1(LargestEntries):
    """The sum of a row's magnitudes: a Lasso for each task."""

    def __str__(self) -> str:
        return "l1"

    def depth(self, r: int) -> float:
        return float(r)

    def norm(self, rows: Array) -> Array:
        return Linf().dual_norm(rows)

    def dual_norm(self, rows: Array) -> Array:
        return Linf().norm(rows)

    def prox(self, rows: Array, step: float) -> Array:
        return np.asarray(rows - np.clip(rows, -step, step))


@dataclass(frozen=True)
class Dirty(LargestEntries):
    """The dirty model: a row b costs the least ‖c‖∞ + ratio·‖d‖₁ over b = c + d.

    Parameters
    ----------
    ratio
        From 1/r, which gives the Lasso, to 1, which gives "linf". The penalty
        "dirty" takes 1/√r.

    Examples
    --------
    >>> bn.lambda_max([[1.0]], [[3.0, 0.0]], bn.Dirty(0.75))
    4.0
    """

    ratio: float

    def __post_init__(self) -> None:
        if number("ratio", self.ratio) > 1:
            raise ValueError(f"ratio must lie in [1/r, 1], got {self.ratio}")

    def __str__(self) -> str:
        return f"dirty (ratio {self.ratio:.3g})"

    @property
    def scale(self) -> float:
        return float(self.ratio)

    def depth(self, r: int) -> float:
        depth = round(1 / self.scale, 14)  # so that a ratio of 1/3 counts exactly three
        return min(depth, float(r))


type BuiltIn = L2 | LargestEntries

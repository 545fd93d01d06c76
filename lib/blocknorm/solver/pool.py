"""The working set of a wide design, whose rows come and go."""

import math

import numpy as np

from blocknorm.core.arguments import Array, Indices
from blocknorm.core.penalties import Penalty
from blocknorm.core.problem import Problem
from blocknorm.solver.kernels.margins import FEW_ROWS
from blocknorm.solver.kernels.subproblem import Subproblem
from blocknorm.solver.working_sets import (
    BLOCK,
    Checked,
    WithColumns,
    gram_root,
)


class Pool(WithColumns):
    """The rows in use and those likely to be, with a copy of their columns.

    A row keeps its slot while it stays, so that its Gram entries are computed once.
    """

    def __init__(self, problem: Problem, penalty: Penalty) -> None:
        super().__init__(problem, penalty, np.empty(0, np.int64))
        self.grams: Array | None = None

    def begin(self, start: Array | None, lams: Array) -> Checked:
        if start is not None:
            in_use = np.flatnonzero(start.any(axis=1))
            self._seat(in_use, self._grow(len(in_use)))
        return super().begin(start, lams)

    def subproblem(self, latest: Checked) -> Subproblem:
        if self.grams is None:
            return super().subproblem(latest)
        correlations = latest.correlations[0].take(self.rows, axis=1)
        return Subproblem(True, self.grams, correlations, self.coef)

    def narrowest_columns(self) -> Array:
        if self.grams is None or self.n <= len(self.rows):
            return self.columns
        return gram_root(self.grams, self.n)

    def admit(self, wanted: Indices, promise: Array, in_use: int) -> None:
        """Hold all the `wanted` rows. They take the slots of the least promising."""
        new, slots = self._find_slots(wanted, promise)
        by_gram = in_use <= gram_limit(self.n)
        if not by_gram:
            self.grams = None
        if len(slots) < len(new):
            slots = np.concatenate([slots, self._grow(len(new) - len(slots))])
        self._seat(new, slots)
        if by_gram:
            self._update_grams(slots)

    def _find_slots(self, wanted: Indices, promise: Array) -> tuple[Indices, Indices]:
        """The wanted rows that are new, and as many slots for them as can be spared."""
        if not len(self.rows):
            return wanted, self.rows
        is_held = np.zeros(self.p, bool)
        is_held[self.rows] = True
        new = wanted[~is_held[wanted]]
        is_held[wanted] = False
        (spare,) = is_held[self.rows].nonzero()
        return new, spare[promise[self.rows[spare]].argsort()[: len(new)]]

    def _grow(self, extra: int) -> Indices:
        """Add some empty slots."""
        designs, size, n = self.columns.shape
        larger = size + extra
        self.rows = np.concatenate([self.rows, np.zeros(extra, np.int64)])
        self.coef = _padded(self.coef, (self.r, larger))
        self.trend = _padded(self.trend, (self.r, larger))
        self.columns = _padded(self.columns, (designs, larger, n))
        if self.grams is not None:
            self.grams = _padded(self.grams, (designs, larger, larger))
        return np.arange(size, larger)

    def _seat(self, rows: Indices, slots: Indices) -> None:
        self.rows[slots] = rows
        self.trend[:, slots] = 0
        for X, columns in zip(self.designs, self.columns, strict=True):
            gathered = X.T[rows] if X.flags.f_contiguous else X.take(rows, axis=1).T
            gathered *= len(X) ** -0.5
            columns[slots, : len(X)] = gathered

    def _update_grams(self, slots: Indices) -> None:
        designs, size, n = self.columns.shape
        is_mostly_new = self.grams is None or 2 * len(slots) > size
        if is_mostly_new and designs * size * size * n <= 2 * BLOCK:
            self.grams = self.columns @ self.columns.mT
            return
        if self.grams is None:
            self.grams = np.empty((designs, size, size))
            slots = np.arange(size)
        height = math.ceil(BLOCK / (size * n))
        for columns, gram in zip(self.columns, self.grams, strict=True):
            for start in range(0, len(slots), height):
                some = slots[start : start + height]
                products = columns[some] @ columns.T
                gram[some] = products
                gram[:, some] = products.T


def gram_limit(n: int) -> float:
    """With more rows in use than this, a sweep is faster on the columns."""
    return max(1.6 * n, FEW_ROWS)


def _padded(array: Array, shape: tuple[int, ...]) -> Array:
    padded = np.zeros(shape)
    if array.size:
        padded[tuple(map(slice, array.shape))] = array
    return padded

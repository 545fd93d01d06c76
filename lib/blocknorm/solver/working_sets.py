"""The rows that a solve works on, and the way from them to the whole of X.

Arrays are task-major, as in the kernels. Columns and residuals are kept over √n.
"""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from blocknorm.core.arguments import Array, Indices
from blocknorm.core.problem import Problem
from blocknorm.solver.kernels.subproblem import Subproblem
from blocknorm.solver.products import by_design, times

BLOCK = 5e9  # multiplications in one call of BLAS, for which Ctrl-C must wait


class Checked(NamedTuple):
    """What the data say of a stack of solutions."""

    correlations: Array  # Xᵀ(y − XB)/n, as (solutions, r, p)
    losses: Array
    residuals: Array | None  # (solutions, r, n), if they were formed


class WorkingSet(ABC):
    """Some rows of B, with their coefficients. All other rows are zero."""

    rows: Indices
    coef: Array  # (r, rows)
    trend: Array  # dB/dλ, as last seen

    def __init__(self, problem: Problem) -> None:
        self.designs = list(problem.designs.values())
        self.p = problem.p
        self.r = problem.r
        self.n = problem.responses.shape[1]
        self.root_ns = np.sqrt([[len(X)] for X in self.designs])
        self.responses = problem.responses / self.root_ns
        self.at_zero = float(np.vdot(self.responses, self.responses)) / 2

    @abstractmethod
    def check(self, coefs: Array) -> Checked:
        """Hold a (solutions, r, rows) stack against every column of X."""

    @abstractmethod
    def subproblem(self, checked: Checked, index: int) -> Subproblem:
        """The problem on the set, given that `coef` is that solution of the stack."""

    @abstractmethod
    def check_work(self) -> float:
        """Roughly the nanoseconds that `check` takes for one solution."""

    def correlate(self, residuals: Array) -> Array:
        """One pass over X, in place, for a whole (..., r, n) stack."""
        correlations = np.empty((*residuals.shape[:-1], self.p))
        sides = by_design(residuals / self.root_ns, len(self.designs))
        products = by_design(correlations, len(self.designs))
        for design, X in enumerate(self.designs):
            np.matmul(sides[design, :, : len(X)], X, out=products[design])
        return correlations


class WholeGram(WorkingSet):
    """Every row, with the whole Gram matrix. After that, X has no more to tell."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.rows = np.arange(self.p)
        self.coef = np.zeros((self.r, self.p))
        self.trend = np.zeros((self.r, self.p))
        self.first_correlations = self.correlate(self.responses)
        self.grams = np.empty((len(self.designs), self.p, self.p))
        height = math.ceil(2 * BLOCK / self.p**2)
        for X, gram in zip(self.designs, self.grams, strict=True):
            np.matmul(X[:height].T, X[:height], out=gram)
            for start in range(height, len(X), height):
                block = X[start : start + height]
                gram += block.T @ block
            gram *= 1 / len(X)

    def check(self, coefs: Array) -> Checked:
        correlations = self.first_correlations - times(coefs, self.grams)
        halfway = (self.first_correlations + correlations) / 2
        losses = self.at_zero - np.einsum("aik,aik->a", coefs, halfway)
        return Checked(correlations, losses, residuals=None)

    def subproblem(self, checked: Checked, index: int) -> Subproblem:
        state = checked.correlations[index].copy()
        return Subproblem(True, self.grams, state, self.coef)

    def check_work(self) -> float:
        return 0.0


class Pool(WorkingSet):
    """The rows in use and those likely to be, with a copy of their columns.

    A row keeps its slot while it stays, so that its Gram entries are computed once.
    """

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.rows = np.empty(0, np.int64)
        self.coef = np.empty((self.r, 0))
        self.trend = np.empty((self.r, 0))
        self.columns = np.empty((len(self.designs), 0, self.n))
        self.grams: Array | None = None

    def check(self, coefs: Array) -> Checked:
        residuals = self.responses - times(coefs, self.columns)
        losses = np.einsum("aij,aij->a", residuals, residuals) / 2
        return Checked(self.correlate(residuals), losses, residuals)

    def subproblem(self, checked: Checked, index: int) -> Subproblem:
        if self.grams is None:
            assert checked.residuals is not None
            state = checked.residuals[index].copy()
            return Subproblem(False, self.columns, state, self.coef)
        state = checked.correlations[index].take(self.rows, axis=1)
        return Subproblem(True, self.grams, state, self.coef)

    def check_work(self) -> float:
        return self.n * self.p * (0.25 * len(self.designs) + 0.02 * self.r)

    def admit(self, wanted: Indices, promise: Array, by_gram: bool) -> None:
        """Hold all the `wanted` rows. They take the slots of the least promising."""
        is_held = np.zeros(self.p, bool)
        is_held[self.rows] = True
        new = wanted[~is_held[wanted]]
        is_held[wanted] = False
        spare = np.flatnonzero(is_held[self.rows])
        slots = spare[promise[self.rows[spare]].argsort()[: len(new)]]
        if not by_gram:
            self.grams = None
        if len(slots) < len(new):
            slots = np.concatenate([slots, self._grow(len(new) - len(slots))])

        self.rows[slots] = new
        self.trend[:, slots] = 0
        for X, columns in zip(self.designs, self.columns, strict=True):
            gathered = X.T[new] if X.flags.f_contiguous else X.take(new, axis=1).T
            gathered *= len(X) ** -0.5
            columns[slots, : len(X)] = gathered
        if by_gram:
            self._update_grams(slots)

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

    def _update_grams(self, slots: Indices) -> None:
        designs, size, n = self.columns.shape
        if self.grams is None and designs * size * size * n <= 2 * BLOCK:
            self.grams = self.columns @ self.columns.mT
            return
        if self.grams is None:
            self.grams = np.empty((designs, size, size))
            slots = np.arange(size)
        height = math.ceil(BLOCK / (size * n))
        for columns, gram in zip(self.columns, self.grams, strict=True):
            for start in range(0, len(slots), height):
                some = slots[start : start + height]
                products = columns @ columns[some].T
                gram[:, some] = products
                gram[some] = products.T


def _padded(array: Array, shape: tuple[int, ...]) -> Array:
    padded = np.zeros(shape)
    padded[tuple(map(slice, array.shape))] = array
    return padded

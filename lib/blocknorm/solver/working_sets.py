"""The rows that a solve works on, and the way from them to the whole of X.

Arrays are task-major, as in the kernels. Columns and residuals are kept over √n.
"""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from blocknorm.core.arguments import Array, Indices
from blocknorm.core.penalties import Penalty
from blocknorm.core.problem import Problem
from blocknorm.solver.kernels.subproblem import Subproblem
from blocknorm.solver.products import by_design, of_each_row, times

BLOCK = 5e9  # multiplications in one call of BLAS, for which Ctrl-C must wait
SMALL = 2e6  # multiplications that cost less than a few rounds of the outer loop
FEW_ROWS = 320  # their Gram matrix stays in cache


class NotFinite(Exception):
    """The data, or their squares, are NaN or inf."""


class Checked(NamedTuple):
    """What the data say of a stack of solutions. Each field has an entry for each."""

    lams: Array
    coefs: Array  # (solutions, r, rows)
    state: Array  # the residuals, or the correlations if no residuals were formed
    correlations: Array  # Xᵀ(y − XB)/n, as (solutions, r, p)
    losses: Array
    scores: Array  # the dual norm of each row's correlations, over λ
    excess: list[float]  # the largest score
    outside: list[float]  # the largest outside the working set

    def since(self, index: int) -> "Checked":
        return Checked._make(field[index:] for field in self) if index else self


class WorkingSet(ABC):
    """Some rows of B, with their coefficients. All other rows are zero."""

    def __init__(self, problem: Problem, penalty: Penalty, rows: Indices) -> None:
        self.designs = list(problem.designs.values())
        self.penalty = penalty
        self.p = problem.p
        self.r, self.n = problem.responses.shape
        self.root_ns = np.sqrt([[len(X)] for X in self.designs])
        self.responses = problem.responses / self.root_ns
        self.at_zero = float(np.vdot(self.responses, self.responses)) / 2
        self.rows = rows
        self.coef = np.zeros((self.r, len(rows)))
        self.trend = np.zeros((self.r, len(rows)))  # dB/dλ, as last seen

    def begin(self, start: Array | None, lams: Array) -> Checked:
        """Take up a (p, r) guess, if there is one. For y = 0, none beats B = 0."""
        if start is not None and self.at_zero:
            self._make_room(start)
            self.coef[:] = start[self.rows].T
        return self.check(self.coef[None], lams)

    @abstractmethod
    def _make_room(self, start: Array) -> None:
        """Hold the rows that a guess uses."""

    @abstractmethod
    def check(self, coefs: Array, lams: Array) -> Checked:
        """Hold a (solutions, r, rows) stack against every column of X."""

    @abstractmethod
    def check_work(self) -> float:
        """Roughly the nanoseconds that `check` takes for one solution."""

    @abstractmethod
    def subproblem(self, latest: Checked) -> Subproblem:
        """The problem on the set, given that `coef` is the first of these solutions."""

    @abstractmethod
    def narrowest_columns(self) -> Array:
        """(designs, rows, width) columns that have the set's Gram matrices."""

    def correlate(self, residuals: Array) -> Array:
        """One pass over X, in place, for a whole (..., r, n) stack."""
        correlations = np.empty((*residuals.shape[:-1], self.p))
        sides = by_design(residuals / self.root_ns, len(self.designs))
        products = by_design(correlations, len(self.designs))
        for design, X in enumerate(self.designs):
            np.matmul(sides[design, :, : len(X)], X, out=products[design])
        return correlations

    def _score(
        self,
        lams: Array,
        coefs: Array,
        state: Array,
        correlations: Array,
        losses: Array,
    ) -> Checked:
        scores = of_each_row(self.penalty.dual_norm, correlations) / lams[:, None]
        excess = scores.max(axis=1).tolist()
        if not math.isfinite(sum(excess) + losses[-1]):
            raise NotFinite
        outside = [0.0] * len(lams)
        if len(self.rows) < self.p:
            others = scores.copy()
            others[:, self.rows] = 0
            outside = others.max(axis=1).tolist()
        return Checked(
            lams, coefs, state, correlations, losses, scores, excess, outside
        )


class WholeGram(WorkingSet):
    """Every row, with the whole Gram matrix. After that, X has no more to tell."""

    def __init__(self, problem: Problem, penalty: Penalty) -> None:
        super().__init__(problem, penalty, np.arange(problem.p))
        self.first_correlations = self.correlate(self.responses)
        self.grams = np.empty((len(self.designs), self.p, self.p))
        height = math.ceil(2 * BLOCK / self.p**2)
        for X, gram in zip(self.designs, self.grams, strict=True):
            np.matmul(X[:height].T, X[:height], out=gram)
            for start in range(height, len(X), height):
                block = X[start : start + height]
                gram += block.T @ block
            gram *= 1 / len(X)

    def _make_room(self, start: Array) -> None:
        """All are held already."""

    def check(self, coefs: Array, lams: Array) -> Checked:
        correlations = self.first_correlations - times(coefs, self.grams)
        both = self.first_correlations + correlations
        losses = self.at_zero - np.einsum("aik,aik->a", coefs, both) / 2
        return self._score(lams, coefs, correlations, correlations, losses)

    def check_work(self) -> float:
        return 0.0

    def subproblem(self, latest: Checked) -> Subproblem:
        return Subproblem(True, self.grams, latest.state[0].copy(), self.coef)

    def narrowest_columns(self) -> Array:
        return _root(self.grams, self.n)


class Pool(WorkingSet):
    """The rows in use and those likely to be, with a copy of their columns.

    A row keeps its slot while it stays, so that its Gram entries are computed once.
    """

    def __init__(self, problem: Problem, penalty: Penalty) -> None:
        super().__init__(problem, penalty, np.empty(0, np.int64))
        self.columns = np.empty((len(self.designs), 0, self.n))
        self.grams: Array | None = None

    def _make_room(self, start: Array) -> None:
        in_use = np.flatnonzero(start.any(axis=1))
        self._seat(in_use, self._grow(len(in_use)))

    def check(self, coefs: Array, lams: Array) -> Checked:
        residuals = self.responses - times(coefs, self.columns)
        losses = np.einsum("aij,aij->a", residuals, residuals) / 2
        return self._score(lams, coefs, residuals, self.correlate(residuals), losses)

    def check_work(self) -> float:
        return float(self.n * self.p * (0.25 * len(self.designs) + 0.02 * self.r))

    def subproblem(self, latest: Checked) -> Subproblem:
        if self.grams is None:
            return Subproblem(False, self.columns, latest.state[0].copy(), self.coef)
        correlations = latest.correlations[0].take(self.rows, axis=1)
        return Subproblem(True, self.grams, correlations, self.coef)

    def narrowest_columns(self) -> Array:
        if self.grams is None or self.n <= len(self.rows):
            return self.columns
        return _root(self.grams, self.n)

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


def working_set_for(problem: Problem, penalty: Penalty, lam_count: int) -> WorkingSet:
    """The whole Gram matrix pays on a small design, and on a path over a tall one."""
    n, p = problem.responses.shape[1], problem.p
    multiplications = len(problem.designs) * n * p * p
    is_small = multiplications <= SMALL * min(lam_count, 50) and p <= 400
    is_tall = n >= 2 * p and p <= max(256, 20 * lam_count)
    kind = WholeGram if is_small or is_tall else Pool
    return kind(problem, penalty)


def _padded(array: Array, shape: tuple[int, ...]) -> Array:
    padded = np.zeros(shape)
    if array.size:
        padded[tuple(map(slice, array.shape))] = array
    return padded


def _root(grams: Array, rank: int) -> Array:
    """Columns C with CCᵀ = the Gram matrix. They are found at unit length, so that
    short ones lose no digits.
    """
    lengths = np.sqrt(np.einsum("dkk->dk", grams))[..., None]
    lengths[lengths == 0] = 1
    values, vectors = np.linalg.eigh(grams / lengths / lengths.mT)
    return np.asarray(vectors * lengths * np.sqrt(values.clip(0))[:, None])[..., -rank:]

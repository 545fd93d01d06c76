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
            self.coef[:] = start[self.rows].T
        return self.check(self.coef[None], lams)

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


class WithColumns(WorkingSet):
    """A set that keeps a copy of its rows' columns, and so can form the residuals."""

    def __init__(self, problem: Problem, penalty: Penalty, rows: Indices) -> None:
        super().__init__(problem, penalty, rows)
        self.columns = np.zeros((len(self.designs), len(rows), self.n))

    def check(self, coefs: Array, lams: Array) -> Checked:
        residuals = self.responses - times(coefs, self.columns)
        losses = np.einsum("aij,aij->a", residuals, residuals) / 2
        return self._score(lams, coefs, residuals, self.correlate(residuals), losses)

    def check_work(self) -> float:
        return float(self.n * self.p * (0.25 * len(self.designs) + 0.02 * self.r))

    def subproblem(self, latest: Checked) -> Subproblem:
        return Subproblem(False, self.columns, latest.state[0].copy(), self.coef)

    def narrowest_columns(self) -> Array:
        return self.columns


def gram_root(grams: Array, rank: int) -> Array:
    """Columns C with CCᵀ = the Gram matrix. They are found at unit length, so that
    short ones lose no digits.
    """
    lengths = np.sqrt(np.einsum("dkk->dk", grams))[..., None]
    lengths[lengths == 0] = 1
    values, vectors = np.linalg.eigh(grams / lengths / lengths.mT)
    return np.asarray(vectors * lengths * np.sqrt(values.clip(0))[:, None])[..., -rank:]

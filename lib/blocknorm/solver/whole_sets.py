"""Working sets that hold every row, so that the kernels can do a whole solve."""

import math

import numpy as np

from blocknorm.core.arguments import Array
from blocknorm.core.penalties import Penalty
from blocknorm.core.problem import Problem
from blocknorm.solver.kernels.subproblem import Subproblem
from blocknorm.solver.products import times
from blocknorm.solver.working_sets import (
    BLOCK,
    Checked,
    WithColumns,
    WorkingSet,
    gram_root,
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
        return gram_root(self.grams, self.n)


class WholeColumns(WithColumns):
    """Every row, with a copy of a small design."""

    def __init__(self, problem: Problem, penalty: Penalty) -> None:
        super().__init__(problem, penalty, np.arange(problem.p))
        for X, columns in zip(self.designs, self.columns, strict=True):
            np.multiply(X.T, len(X) ** -0.5, out=columns[:, : len(X)])

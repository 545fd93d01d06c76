"""Reducing a regression with intercepts and weights to program (6), which has neither."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blocknorm.core.problem import Array

Rows = NDArray[np.intp]
BLOCK = 2**16  # entries of X prepared at a time, so that the one copy is made within the cache
DUST = 1e-12  # a column that shrinks by this factor under projection lies in the span of the unpenalised ones


@dataclass(frozen=True)
class Sample:
    """Checked data. With a shared design, all rows have task 0 and `y` has a column for each response."""

    X: NDArray[Any]
    y: Array  # always 2-D
    weights: Array
    task: Rows
    labels: list[Any] | None  # None for a shared design
    penalty_weights: Array
    intercept: bool
    equal_tasks: bool

    def by_task(self, rows: Rows) -> list[Rows]:
        """Those of `rows` that carry weight, for each design."""
        rows = rows[self.weights[rows] > 0]
        return [rows] if self.labels is None else [rows[self.task[rows] == i] for i in range(len(self.labels))]

    def name(self, index: int) -> str:
        return "the data" if self.labels is None else f"task {self.labels[index]!r}"


class _Task:
    """One design with its responses: centred, weighted, and with the unpenalised columns projected out."""

    def __init__(self, sample: Sample, rows: Rows, total_weight: float) -> None:
        X, weights, self.intercept = sample.X, sample.weights[rows], sample.intercept
        self.shares, self.roots = weights / weights.sum(), np.sqrt(weights / total_weight * len(rows))[:, None]
        self.weighted = bool((weights != total_weight / len(rows)).any())
        free = sample.penalty_weights == 0
        self.free, free_means = self._centre(X[np.ix_(rows, np.flatnonzero(free))])
        lengths = np.linalg.norm(self.free, axis=0)
        lengths[lengths == 0] = 1
        self.inverse = np.linalg.pinv(self.free / lengths, rtol=DUST) / lengths[:, None]
        self.y, self.y_means, self.y_loadings = self._residual(sample.y[rows])

        p, whole = X.shape[1], np.array_equal(rows, np.arange(len(X)))
        self.X, self.means, self.loadings = X, np.zeros(p), np.zeros((len(free_means), p))
        rescaled = (sample.penalty_weights != 1).any()
        if whole and not (self.intercept or self.weighted or rescaled) and X.dtype == np.float64:
            return  # the solver reads X in place
        self.X, width = np.empty((len(rows), p), order="F"), max(BLOCK // len(rows), 16)
        for start in range(0, p, width):
            part = slice(start, start + width)
            block = X.T[part].take(rows, axis=1).T if X.flags.f_contiguous else X[rows, part]
            self.X[:, part], self.means[part], self.loadings[:, part] = self._residual(block)
        if rescaled:
            self.X /= np.where(free, np.inf, sample.penalty_weights)

    def _centre(self, block: NDArray[Any]) -> tuple[Array, Array]:
        """Centre and weight a block that is ours to overwrite; also return its means."""
        block, means = block.astype(np.float64, copy=False), np.zeros(block.shape[1])
        if self.intercept:
            first = block[0].copy()
            block -= first  # so that a constant column becomes exactly zero
            means = self.shares @ block
            block -= means
            means += first
        if self.weighted:
            block *= self.roots
        return block, means

    def _residual(self, block: NDArray[Any]) -> tuple[Array, Array, Array]:
        """What least squares on the intercept and unpenalised columns leaves of a block; its means and slopes."""
        block, means = self._centre(block)
        loadings = self.inverse @ block
        if loadings.size:
            before = np.linalg.norm(block, axis=0)
            block -= self.free @ loadings
            block[:, np.linalg.norm(block, axis=0) <= DUST * before] = 0
        return block, means, loadings


class Reduction:
    """`X` and `y` for the solver, made from some rows of a sample, and the way back to the sample's own units."""

    def __init__(self, sample: Sample, rows: Rows | None = None, where: str = "") -> None:
        groups = sample.by_task(np.arange(len(sample.X)) if rows is None else rows)
        for index, group in enumerate(groups):
            if not len(group):
                raise ValueError(f"{sample.name(index)} has no row of non-zero weight to fit{where}")
        totals = np.array([sample.weights[group].sum() for group in groups])
        totals = totals if sample.equal_tasks else np.full(len(groups), totals.mean())
        self.tasks = [_Task(sample, group, total) for group, total in zip(groups, totals, strict=True)]
        self.penalty_weights, shared = sample.penalty_weights, sample.labels is None
        self.X = self.tasks[0].X if shared else [task.X for task in self.tasks]
        self.y = self.tasks[0].y if shared else [task.y[:, 0] for task in self.tasks]
        self.shape = (sample.X.shape[1], len(groups) * sample.y.shape[1])

    def restore(self, coefs: Array) -> tuple[Rows, Array, Array]:
        """From solutions (count, p, r): the features in use, their slopes (r, count, used), intercepts (r, count)."""
        free = self.penalty_weights == 0
        used = np.flatnonzero(np.any(np.any(coefs, axis=0), axis=1) | free)
        slopes = np.ascontiguousarray(coefs[:, used].transpose(2, 0, 1))
        slopes /= np.where(free, np.inf, self.penalty_weights)[used]
        intercepts = []
        for task, own in zip(self.tasks, np.split(slopes, len(self.tasks)), strict=True):
            own[:, :, free[used]] = task.y_loadings.T[:, None] - own @ task.loadings[:, used].T
            intercepts.append(task.y_means[:, None] - own @ task.means[used])
        return used, slopes, np.concatenate(intercepts)

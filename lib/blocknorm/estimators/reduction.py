"""Reducing a regression with intercepts and weights to program (6), which has none."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from blocknorm.core.arguments import Array
from blocknorm.core.problem import read_problem
from blocknorm.estimators.sample import Rows, Sample
from blocknorm.solver.row_weights import Reweighted, column_blocks


class _Centred(NamedTuple):
    values: Array
    means: Array


class _Task:
    """One design and its responses, centred and weighted."""

    def __init__(self, sample: Sample, rows: Rows, total_weight: float) -> None:
        weights = sample.weights[rows]
        self.intercept = sample.intercept
        self.shares = weights / weights.sum()
        self.row_scales = np.sqrt(weights / total_weight * len(rows))[:, None]
        self.is_weighted = bool((weights != total_weight / len(rows)).any())
        self.y = self._centre(sample.y[rows])
        self.X = self._prepare_design(sample, rows)

    def _prepare_design(self, sample: Sample, rows: Rows) -> _Centred:
        X = sample.X
        n, p = len(rows), X.shape[1]
        means = np.zeros(p)
        is_rescaled = sample.penalty_weights is not None
        is_changed = self.intercept or self.is_weighted or is_rescaled
        is_whole = np.array_equal(rows, np.arange(len(X)))
        if is_whole and not is_changed and X.dtype == np.float64:
            return _Centred(X, means)  # the solver reads X in place

        values = np.empty((n, p), order="F")
        for part in column_blocks(n, p):
            values[:, part], means[part] = self._centre(_copy_block(X, rows, part))
        return _Centred(values, means)

    def _centre(self, block: NDArray[Any]) -> _Centred:
        """Centre and weight a block that is ours to overwrite."""
        block = block.astype(np.float64, copy=False)
        means = np.zeros(block.shape[1])
        if self.intercept:
            first = block[0].copy()
            block -= first  # so that a constant column becomes exactly zero
            means = self.shares @ block
            block -= means
            means += first
        if self.is_weighted:
            block *= self.row_scales
        return _Centred(block, means)


def _copy_block(X: NDArray[Any], rows: Rows, columns: slice) -> NDArray[Any]:
    if X.flags.f_contiguous:  # then copy column by column, which is faster
        return X.T[columns].take(rows, axis=1).T
    return X[rows, columns]


class Restored(NamedTuple):
    """Some solutions in the sample's own units, on the features that any uses."""

    features: Rows
    slopes: Array  # (r, solutions, features)
    intercepts: Array  # (r, solutions)


class Reduction(Reweighted):
    """The solver's `problem` for some rows of a sample, and the way back."""

    def __init__(self, sample: Sample, rows: Rows | None = None) -> None:
        groups = sample.by_task(np.arange(len(sample.X)) if rows is None else rows)
        for index, group in enumerate(groups):
            if not len(group):
                where = "" if rows is None else " in one of the folds"
                raise ValueError(
                    f"{sample.name(index)} has no row of non-zero weight to fit{where}"
                )
        totals = np.array([sample.weights[group].sum() for group in groups])
        if not sample.equal_tasks:
            totals[:] = totals.mean()

        pairs = zip(groups, totals, strict=True)
        self._tasks = [_Task(sample, group, total) for group, total in pairs]
        designs = [task.X.values for task in self._tasks]
        responses = [task.y.values for task in self._tasks]
        if sample.labels is None:
            centred = read_problem(designs[0], responses[0])
        else:
            centred = read_problem(designs, [y[:, 0] for y in responses])
        super().__init__(centred, sample.penalty_weights, overwrite=True)

    def models(self, coefs: Array) -> Restored:
        """Undo the reduction for a stack of (p, r) solutions, which it overwrites."""
        coefs = self.restore(coefs)
        ever_used = np.any(coefs, axis=0)
        features = np.flatnonzero(np.any(ever_used, axis=1))
        slopes = np.ascontiguousarray(coefs[:, features].transpose(2, 0, 1))
        each_task = zip(self._tasks, np.split(slopes, len(self._tasks)), strict=True)
        intercepts = [
            task.y.means[:, None] - own @ task.X.means[features]
            for task, own in each_task
        ]
        return Restored(features, slopes, np.concatenate(intercepts))

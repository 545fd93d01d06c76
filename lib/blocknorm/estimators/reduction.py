"""Reducing a regression with intercepts and weights to program (6), which has none."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from blocknorm.core.arguments import Array
from blocknorm.core.problem import Data
from blocknorm.estimators.sample import Rows, Sample

BLOCK = 2**16  # entries of X prepared at a time, so that its one copy stays in cache
DUST = 1e-12  # a column that projection shrinks by this much lay in the span


class _Cleared(NamedTuple):
    """Columns after least squares on the intercept and the unpenalised columns."""

    residuals: Array
    means: Array
    loadings: Array  # their slopes on the unpenalised columns


class _Task:
    """One design and its responses: centred, weighted, and clear of free columns."""

    def __init__(self, sample: Sample, rows: Rows, total_weight: float) -> None:
        weights = sample.weights[rows]
        self.intercept = sample.intercept
        self.shares = weights / weights.sum()
        self.row_scales = np.sqrt(weights / total_weight * len(rows))[:, None]
        self.is_weighted = bool((weights != total_weight / len(rows)).any())

        free = np.flatnonzero(sample.penalty_weights == 0)
        self.free_columns, _ = self._centre(sample.X[np.ix_(rows, free)])
        lengths = np.linalg.norm(self.free_columns, axis=0)
        lengths[lengths == 0] = 1
        unit_inverse = np.linalg.pinv(self.free_columns / lengths, rtol=DUST)
        self.free_inverse = unit_inverse / lengths[:, None]

        self.y = self._clear(sample.y[rows])
        self.X = self._prepare_design(sample, rows)

    def _prepare_design(self, sample: Sample, rows: Rows) -> _Cleared:
        X = sample.X
        p = X.shape[1]
        means = np.zeros(p)
        loadings = np.zeros((len(self.free_inverse), p))
        is_rescaled = (sample.penalty_weights != 1).any()
        is_changed = self.intercept or self.is_weighted or is_rescaled
        is_whole = np.array_equal(rows, np.arange(len(X)))
        if is_whole and not is_changed and X.dtype == np.float64:
            return _Cleared(X, means, loadings)  # the solver reads X in place

        residuals = np.empty((len(rows), p), order="F")
        width = max(BLOCK // len(rows), 16)
        for start in range(0, p, width):
            part = slice(start, start + width)
            cleared = self._clear(_copy_block(X, rows, part))
            residuals[:, part] = cleared.residuals
            means[part] = cleared.means
            loadings[:, part] = cleared.loadings
        if is_rescaled:
            residuals /= _divisors(sample.penalty_weights)
        return _Cleared(residuals, means, loadings)

    def _centre(self, block: NDArray[Any]) -> tuple[Array, Array]:
        """Centre and weight a block that is ours to overwrite. Also give its means."""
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
        return block, means

    def _clear(self, block: NDArray[Any]) -> _Cleared:
        block, means = self._centre(block)
        loadings = self.free_inverse @ block
        if loadings.size:
            before = np.linalg.norm(block, axis=0)
            block -= self.free_columns @ loadings
            block[:, np.linalg.norm(block, axis=0) <= DUST * before] = 0
        return _Cleared(block, means, loadings)


def _copy_block(X: NDArray[Any], rows: Rows, columns: slice) -> NDArray[Any]:
    if X.flags.f_contiguous:  # then copy column by column, which is faster
        return X.T[columns].take(rows, axis=1).T
    return X[rows, columns]


def _divisors(penalty_weights: Array) -> Array:
    """Dividing a column by its weight multiplies its penalty. A free one becomes 0."""
    return np.where(penalty_weights == 0, np.inf, penalty_weights)


class Restored(NamedTuple):
    """Some solutions in the sample's own units, on the features that any uses."""

    features: Rows
    slopes: Array  # (r, solutions, features)
    intercepts: Array  # (r, solutions)


class Reduction:
    """`X` and `y` for the solver, from some rows of a sample, and the way back."""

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
        self.designs = [task.X.residuals for task in self._tasks]
        self.penalty_weights = sample.penalty_weights
        self.p = sample.X.shape[1]
        self.r = sample.r
        self.X: Data = self.designs[0]
        self.y: Data = self._tasks[0].y.residuals
        if sample.labels is not None:
            self.X = self.designs
            self.y = [task.y.residuals[:, 0] for task in self._tasks]

    def restore(self, coefs: Array) -> Restored:
        """Undo the reduction for a stack of (p, r) solutions."""
        free = self.penalty_weights == 0
        ever_used = np.any(coefs, axis=0)
        features = np.flatnonzero(np.any(ever_used, axis=1) | free)
        slopes = np.ascontiguousarray(coefs[:, features].transpose(2, 0, 1))
        slopes /= _divisors(self.penalty_weights)[features]

        intercepts = []
        each_task = np.split(slopes, len(self._tasks))  # views, so `slopes` is updated
        for task, own in zip(self._tasks, each_task, strict=True):
            explained = own @ task.X.loadings[:, features].T
            own[:, :, free[features]] = task.y.loadings.T[:, None] - explained
            intercepts.append(task.y.means[:, None] - own @ task.X.means[features])
        return Restored(features, slopes, np.concatenate(intercepts))

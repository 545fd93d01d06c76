"""Imputing, standardising and fitting, with some training rows alone."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from blocknorm.comparison.data import Data, root_mean_square
from blocknorm.core.arguments import Array, number
from blocknorm.core.penalties import PenaltyLike, read_penalty
from blocknorm.core.problem import Problem
from blocknorm.estimators.cross_validation import ROUGH_TOL, BlockLassoCV, Rule
from blocknorm.estimators.folds import Fold
from blocknorm.estimators.reduction import Reduction
from blocknorm.estimators.regressor import BlockLasso
from blocknorm.estimators.sample import Rows
from blocknorm.solver.driver import MAX_SWEEPS, solve_each
from blocknorm.solver.effort import Stopping
from blocknorm.solver.row_weights import Reweighted

EXACT = Stopping(tol=1e-8, max_sweeps=MAX_SWEEPS)


class _CoarseSearch(BlockLassoCV):
    """A study makes some fifty searches, so each takes five alphas to a decade."""

    _usual_count = 16


class _Arranged(NamedTuple):
    """The training rows as the estimators take them."""

    X: Array
    y: Array
    task: Rows | None
    source: Rows  # the table's row that each came from


class Training:
    """Some rows, centred within their labels and scaled, as `X` and `Y`.

    Slopes are on that scale, in an array of shape (labels, features, responses).
    """

    def __init__(self, data: Data, rows: Rows, standardise: bool) -> None:
        self.data = data
        self.rows = rows
        self.codes = data.codes[rows]
        self.x_means = _or_overall(data.means(data.X, rows))
        self.y_means = data.means(data.Y, rows)
        centred_X = data.X[rows] - self.x_means[self.codes]
        centred_Y = data.Y[rows] - self.y_means[self.codes]
        self.x_scale = _scale(centred_X, standardise)
        self.y_scale = _scale(centred_Y, standardise)
        self.X = self._as_features(centred_X)
        self.Y: Array = centred_Y / self.y_scale
        tasks = (~np.isnan(self.y_means)).sum()
        self.rows_per_task = float((~np.isnan(self.Y)).sum() / max(1, tasks))

    def _as_features(self, centred: Array) -> Array:
        """Zero is the label's mean, and so stands in for a missing value."""
        is_unused = np.isnan(centred) | self.data.is_counter
        return np.where(is_unused, 0, centred / self.x_scale)

    def no_slopes(self) -> Array:
        """The model that predicts each task's mean."""
        return np.zeros((len(self.y_means), self.X.shape[1], self.Y.shape[1]))

    def _arranged(self) -> _Arranged:
        if not self.data.is_stacked:
            return _Arranged(self.X, self.Y, None, self.rows)
        row, response = np.nonzero(~np.isnan(self.Y))
        task = self.codes[row] * self.Y.shape[1] + response
        return _Arranged(self.X[row], self.Y[row, response], task, self.rows[row])

    def choose_alpha(
        self, penalty: PenaltyLike, folds: list[Fold], grid: int | None, rule: Rule
    ) -> float:
        X, y, task, source = self._arranged()
        cv = [
            [np.flatnonzero(np.isin(source, rows)) for rows in fold] for fold in folds
        ]
        search = _CoarseSearch(
            penalty,
            alphas=grid,
            cv=[(train, test) for train, test in cv if len(train) and len(test)],
            rule=rule,
            tol=ROUGH_TOL,  # the fit at the best alpha has full accuracy
        )
        return search.choose_alpha(X, y, task=task)

    @cached_property
    def _problem(self) -> Problem:
        """Program (6) for the tasks that have rows. One serves many solves."""
        X, y, task, _ = self._arranged()
        return Reduction(BlockLasso()._read(X, y, None, task)).problem

    def solve(
        self, penalty: PenaltyLike, alpha: float, weights: Array | None = None
    ) -> Array:
        """The slopes. Those of a task with no training row are zero."""
        reweighted = Reweighted(self._problem, weights)
        problem = reweighted.problem
        lams = np.array([number("alpha", alpha)])
        solutions = solve_each(problem, read_penalty(penalty, problem.r), lams, EXACT)
        (coef,) = reweighted.restore(solutions.coefs)

        slopes = self.no_slopes()
        label, response = np.nonzero(~np.isnan(self.y_means))
        slopes[label, :, response] = coef.T
        return slopes

    @cached_property
    def curvatures(self) -> Array:
        """The loss's second derivative in each slope."""
        is_known = ~np.isnan(self.Y)
        each_label = (self.codes == code for code in range(len(self.y_means)))
        sums = [(self.X[own] ** 2).T @ is_known[own] for own in each_label]
        return np.asarray(np.array(sums) / self.rows_per_task)

    def predict(self, slopes: Array, rows: Rows) -> Array:
        """For any rows, in the table's units; NaN for a task with no training row."""
        codes = self.data.codes[rows]
        X = self._as_features(self.data.X[rows] - self.x_means[codes])
        offsets = self._offsets(slopes)
        scaled = _by_label(X, slopes, codes) + offsets[codes]
        return np.asarray(self.y_means[codes] + scaled * self.y_scale)

    def _offsets(self, slopes: Array) -> Array:
        """The intercepts, which are zero unless a task lacks some of its rows."""
        residuals = np.full(self.data.Y.shape, np.nan)
        residuals[self.rows] = self.Y - _by_label(self.X, slopes, self.codes)
        return self.data.means(residuals, self.rows)

    def in_table_units(self, slopes: Array) -> tuple[Array, Array]:
        """The (p, r) coefficients of the raw columns, and the r intercepts."""
        coef = slopes * self.y_scale / self.x_scale[:, None] + 0.0  # not −0
        at_the_means = self.y_means + self._offsets(slopes) * self.y_scale
        intercepts = at_the_means - np.einsum("lp,lpm->lm", self.x_means, coef)
        return by_task(coef), intercepts.ravel()


def by_task(slopes: Array) -> Array:
    """Slopes as a matrix, with a row for each feature and a column for each task."""
    return np.hstack(list(slopes))


def _or_overall(means: Array) -> Array:
    """A label with no value of a feature takes the mean of the other labels' means."""
    known = ~np.isnan(means)
    overall = np.nansum(means, axis=0) / np.maximum(1, known.sum(axis=0))
    return np.where(known, means, overall)


def _scale(centred: Array, standardise: bool) -> Array:
    spread = root_mean_square(centred)
    return np.where(standardise & (spread > 0), spread, 1.0)


def _by_label(X: Array, slopes: Array, codes: Rows) -> Array:
    """Each row times its own label's slopes."""
    product = np.empty((len(X), slopes.shape[2]))
    for code in np.unique(codes):
        own = codes == code
        product[own] = X[own] @ slopes[code]
    return product

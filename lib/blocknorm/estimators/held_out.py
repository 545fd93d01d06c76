"""The errors on each fold's held-out rows, at a growing list of falling alphas."""

from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed

from blocknorm.core.arguments import Array, Mask
from blocknorm.core.penalties import Penalty
from blocknorm.core.progress import Progress
from blocknorm.estimators.folds import Fold
from blocknorm.estimators.reduction import Reduction, Restored
from blocknorm.estimators.sample import Rows, Sample
from blocknorm.solver.driver import solve_each
from blocknorm.solver.effort import Stopping


class _Stage(NamedTuple):
    """One fold at some alphas."""

    squares: Array  # (designs, alphas): weighted sums of squared held-out errors
    weights: Array  # (designs,): the weight behind them
    last_coef: Array  # in the solver's units
    last_training_error: float
    features: Rows  # those used at any of the alphas


class Curve:
    """The cross-validation curve, as far as it has been followed."""

    def __init__(
        self,
        sample: Sample,
        folds: list[Fold],
        penalty: Penalty,
        stopping: Stopping,
        parallel: Parallel,
        progress: Progress,
    ) -> None:
        self.alphas: Array = np.empty(0)
        self.errors: Array = np.empty((0, len(folds)))
        self.training_error = np.inf  # at the last alpha, in the mean over folds
        self.was_used: Mask = np.zeros(sample.X.shape[1], bool)  # for each feature
        self._is_idle = _idle_features(sample)
        self.sample = sample
        self._folds = folds
        self._penalty = penalty
        self._stopping = stopping
        self._parallel = parallel
        self._progress = progress
        self._starts: list[Array | None] = [None] * len(folds)

    @property
    def has_used_all(self) -> bool:
        """Whether every feature that can enter a fit has done so."""
        return bool((self.was_used | self._is_idle).all())

    def extend(self, alphas: Array) -> None:
        """Go on to these alphas. Each fold starts from its last solution."""
        self._progress.note = f"alpha {alphas[0]:.3g} to {alphas[-1]:.3g}"
        stages = self._parallel(
            delayed(self._run_fold)(fold, alphas, start)
            for fold, start in zip(self._folds, self._starts, strict=True)
        )
        errors = _mean_squared_errors(stages, self.sample.equal_tasks)
        self.alphas = np.concatenate([self.alphas, alphas])
        self.errors = np.concatenate([self.errors, errors])
        self.training_error = np.mean([stage.last_training_error for stage in stages])
        self._starts = [stage.last_coef for stage in stages]
        for stage in stages:
            self.was_used[stage.features] = True

    def _run_fold(self, fold: Fold, alphas: Array, start: Array | None) -> _Stage:
        # The reduction is made anew, so that only running folds hold a copy of X.
        reduction = Reduction(self.sample, fold.train)
        coefs, certificates, _ = solve_each(
            reduction.problem,
            self._penalty,
            alphas,
            self._stopping,
            start,
            self._progress,
        )
        last_coef = coefs[-1].copy()
        training_error = 2 * certificates[-1].loss / self.sample.r
        models = reduction.models(coefs)
        squares, weights = _score(self.sample, fold.test, models)
        return _Stage(squares, weights, last_coef, training_error, models.features)


def _idle_features(sample: Sample) -> Mask:
    """Those that are constant within every task, and so left to the intercepts."""
    is_idle = np.full(sample.X.shape[1], sample.intercept)
    for rows in sample.by_task(np.arange(len(sample.X))):
        # Most features differ in a task's first two rows, which spares a copy of X.
        for compared in (rows[:2], rows):
            block = sample.X[np.ix_(compared, np.flatnonzero(is_idle))]
            is_idle[is_idle] = (block == block[:1]).all(axis=0)
    return is_idle


def _score(sample: Sample, test: Rows, models: Restored) -> tuple[Array, Array]:
    """A stage's `squares` and `weights`."""
    groups = sample.by_task(test)
    responses = sample.y.shape[1]
    squares = np.zeros((len(groups), models.intercepts.shape[1]))
    for design, rows in enumerate(groups):
        features = sample.X[np.ix_(rows, models.features)].T
        for column in range(responses):
            task = design + column  # there is one design, or one response
            misses = models.slopes[task] @ features
            misses += models.intercepts[task, :, None] - sample.y[rows, column]
            np.square(misses, out=misses)
            squares[design] += misses @ sample.weights[rows] / responses
    return squares, np.array([sample.weights[rows].sum() for rows in groups])


def _mean_squared_errors(folds: list[_Stage], equal_tasks: bool) -> Array:
    """The error at each alpha in each fold."""
    squares = np.array([fold.squares for fold in folds])
    weights = np.array([fold.weights for fold in folds])
    if equal_tasks:  # a task that some folds lack counts for more in the others
        presence = (weights > 0).mean(axis=0)
        weights = weights * presence * np.count_nonzero(presence)
    else:
        weights = weights.sum(axis=1, keepdims=True)
    shares = squares / np.where(weights > 0, weights, 1)[:, :, None]
    return np.asarray(shares.sum(axis=1).T)

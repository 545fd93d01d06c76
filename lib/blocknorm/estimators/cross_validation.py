"""Choosing λ by cross-validation."""

from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed
from sklearn import model_selection as splitting

from blocknorm.core.penalties import Dirty
from blocknorm.core.problem import Array, number, real_array, whole
from blocknorm.estimators.reduction import Reduction, Rows, Sample
from blocknorm.estimators.regressor import BlockRegressor
from blocknorm.solver.program import MAX_SWEEPS, lambda_max, path


def split_within_tasks(cv: Any, X: Any, y: Any, task: Rows, labels: Any, groups: Any = None) -> list[tuple[Rows, Rows]]:
    """Training and test rows, with each task split on its own. `task` holds positions in `labels`.

    Splits that speak of the whole table are taken whole: lists of rows, groups, PredefinedSplit and leave-out ones.
    """
    splitter, everything = splitting.check_cv(cv), np.arange(len(X))
    listed = np.iterable(cv) and not hasattr(cv, "split")
    unsplittable = isinstance(cv, splitting.PredefinedSplit | splitting.LeaveOneOut | splitting.LeavePOut)
    stratified = splitting.StratifiedKFold, splitting.StratifiedShuffleSplit, splitting.StratifiedGroupKFold
    if labels is not None and isinstance(cv, (*stratified, splitting.RepeatedStratifiedKFold)):
        y = task
    if labels is None or listed or unsplittable or groups is not None:
        return [(everything[train], everything[test]) for train, test in splitter.split(X, y, groups)]
    own_folds = []
    for index, label in enumerate(labels):
        rows = everything[task == index]
        try:
            own_folds.append([(rows[train], rows[test]) for train, test in splitter.split(X[rows], y[rows])])
        except ValueError as error:
            raise ValueError(f"task {label!r}, with {len(rows)} rows, cannot be split: {error}") from None
        if len(own_folds[-1]) != len(own_folds[0]):
            raise ValueError(f"cv gives tasks {labels[0]!r} and {label!r} different numbers of folds")
    folds = (zip(*fold, strict=True) for fold in zip(*own_folds, strict=True))
    return [(np.concatenate(trains), np.concatenate(tests)) for trains, tests in folds]


class BlockLassoCV(BlockRegressor):
    """`BlockLasso` with `alpha` chosen by cross-validation within each task.

    `alphas` is a list, or the length of a geometric grid from λ_max down to `eps`·λ_max. `rule` is "min" for the least
    held-out error, or "1se" for the largest alpha within one standard error of it. `fit` also leaves `alpha_`,
    `alphas_`, and `mse_path_` (alphas, folds). Folds run in `n_jobs` threads.
    """

    __metadata_request__fit = {"task": True, "groups": True}

    def __init__(
        self, penalty: str | Dirty = "linf", *, alphas: Any = 100, eps: float | None = None, cv: Any = 5,
        rule: str = "min", fit_intercept: bool = True, task_weight: str = "rows", penalty_weights: Any = None,
        tol: float = 1e-8, max_sweeps: int = MAX_SWEEPS, n_jobs: int | None = None,
    ) -> None:  # fmt: skip
        self.penalty, self.alphas, self.eps, self.cv, self.rule = penalty, alphas, eps, cv, rule
        self.fit_intercept, self.task_weight, self.penalty_weights = fit_intercept, task_weight, penalty_weights
        self.tol, self.max_sweeps, self.n_jobs = tol, max_sweeps, n_jobs

    def _grid(self, reduction: Reduction) -> Array:
        if np.ndim(self.alphas):
            alphas = real_array("alphas", self.alphas)
            if alphas.ndim > 1 or not alphas.size or not (np.isfinite(alphas) & (alphas > 0)).all():
                raise ValueError("alphas must be a count, or a list of positive numbers")
            return np.sort(alphas)[::-1]
        eps = 1e-3 if self.eps is None else number("eps", self.eps, high=1)
        if self.eps is None and all(len(task.X) > task.X.shape[1] for task in reduction.tasks):
            lengths = np.sqrt(sum(np.einsum("jk,jk->k", task.X, task.X) for task in reduction.tasks))
            if lengths.any():  # columns in small units enter late, so the grid must go further to reach them
                eps *= np.clip(10 * lengths[lengths > 0].min() / lengths.max(), 1e-4, 1)
        largest = lambda_max(reduction.X, reduction.y, self.penalty) or 1.0
        return largest * np.geomspace(1, eps, whole("alphas", self.alphas))

    def _errors(self, sample: Sample, alphas: Array, train: Rows, test: Rows) -> tuple[Array, Array]:
        """For each design, the weighted sum of squared held-out errors at each alpha, and the weight behind it."""
        reduction = Reduction(sample, train, " in one of the folds")
        coefs = path(reduction.X, reduction.y, alphas, self.penalty, self.tol, max_sweeps=self.max_sweeps).coefs
        used, slopes, intercepts = reduction.restore(coefs)
        groups, responses = sample.by_task(test), sample.y.shape[1]
        errors = np.zeros((len(groups), len(alphas)))
        for design, rows in enumerate(groups):
            held_out = sample.X[np.ix_(rows, used)].T
            for column in range(responses):
                misses = slopes[design + column] @ held_out
                misses += intercepts[design + column, :, None] - sample.y[rows, column]
                errors[design] += np.square(misses, out=misses) @ sample.weights[rows] / responses
        return errors, np.array([sample.weights[rows].sum() for rows in groups])

    def fit(self, X: Any, y: Any, sample_weight: Any = None, task: Any = None, groups: Any = None) -> Self:
        """As `BlockLasso.fit`. Rows with the same value of `groups` stay together, in GroupKFold if `cv` is a count."""
        if self.rule not in ("min", "1se"):
            raise ValueError(f"rule must be 'min' or '1se', got {self.rule!r}")
        sample = self._read(X, y, sample_weight, task)
        cv = splitting.GroupKFold(self.cv) if groups is not None and isinstance(self.cv, int | np.integer) else self.cv
        y = sample.y[:, 0] if self._flat else sample.y
        folds = split_within_tasks(cv, sample.X, y, sample.task, sample.labels, groups)
        alphas = self._grid(Reduction(sample))  # made again below, so that no fold holds two copies of X
        folds = [(train, test) for train, test in folds if sample.weights[test].any()]
        if len(folds) < 1 + (self.rule == "1se"):
            raise ValueError(f"cv gave {len(folds)} folds with rows to score, too few for rule={self.rule!r}")
        run = Parallel(self.n_jobs, require="sharedmem")
        results = run(delayed(self._errors)(sample, alphas, *fold) for fold in folds)
        errors, weights = (np.array(part) for part in zip(*results, strict=True))
        if sample.equal_tasks:  # a task that some folds lack counts for more in the others
            presence = (weights > 0).mean(axis=0)
            weights = weights * presence * np.count_nonzero(presence)
        else:
            weights = weights.sum(axis=1, keepdims=True)
        self.mse_path_ = (errors / np.where(weights > 0, weights, 1)[:, :, None]).sum(axis=1).T
        means = self.mse_path_.mean(axis=1)
        best = means.argmin()
        if self.rule == "1se":
            best = np.argmax(means <= means[best] + self.mse_path_[best].std(ddof=1) / np.sqrt(len(folds)))
        self.alphas_, self.alpha_ = alphas, float(alphas[best])
        return self._solve(Reduction(sample), self.alpha_)

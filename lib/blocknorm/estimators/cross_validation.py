"""Choosing λ by cross-validation."""

import math
from typing import Literal, Self

import numpy as np
from joblib import Parallel
from numpy.typing import ArrayLike
from sklearn.model_selection import GroupKFold

from blocknorm.core.arguments import Array, number, real_array, require_choice, whole
from blocknorm.core.penalties import Penalty, PenaltyLike, read_penalty
from blocknorm.core.progress import track
from blocknorm.estimators.base import BlockRegressor, TaskWeight
from blocknorm.estimators.folds import Fold, Splits, split_within_tasks
from blocknorm.estimators.held_out import Curve
from blocknorm.estimators.reduction import Reduction
from blocknorm.estimators.sample import Sample, read_labels
from blocknorm.estimators.search import USUAL_COUNT, USUAL_EPS, is_costly, search
from blocknorm.solver.driver import MAX_SWEEPS, find_lambda_max, read_stopping

type Rule = Literal["min", "1se"]

USUAL_FOLDS = 5
ROUGH_TOL = 0.01  # as if alpha were 1% off, which is well within a step of any grid


class BlockLassoCV(BlockRegressor):
    """`BlockLasso`, with `alpha` chosen by cross-validation within each task.

    Parameters
    ----------
    alphas
        A list, or the length of a geometric grid from λ_max down to `eps`·λ_max.
        Either is searched whole. The default is 100, and may end early: once the
        held-out error has turned up, and no late feature can bring it down.
    eps
        Where the grid ends. The default is 1e-3, but the search then goes on, at the
        same spacing and down to 1e-7 at most, if the error is lower there.
    cv
        A number of folds, any scikit-learn splitter, or a list of (train, test) rows.
        A task that is too small to split stays in the training rows.
    rule
        "min" takes the least held-out error, and "1se" the largest alpha within one
        standard error of it.
    n_jobs
        The threads in which the folds run.
    progress
        Whether to show a bar while slow work runs.
    penalty, fit_intercept, task_weight, penalty_weights, tol, max_sweeps
        As in `BlockLasso`.

    Attributes
    ----------
    alpha_, alphas_
        The chosen alpha, and those searched. Other attributes are `BlockLasso`'s.
    mse_path_
        The held-out errors, of shape (alphas, folds).

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(100, 4))
    >>> Y = X[:, :2] @ [[1, 1], [2, -2]] + rng.normal(size=(100, 2))
    >>> model = bn.BlockLassoCV(rule="1se").fit(X, Y)
    >>> model.mse_path_.shape, model.support_[:2]
    ((100, 5), array([ True,  True]))
    """

    alpha_: float
    alphas_: Array
    mse_path_: Array

    _usual_count = USUAL_COUNT
    __metadata_request__fit = {"task": True, "groups": True}

    def __init__(
        self,
        penalty: PenaltyLike = "linf",
        *,
        alphas: ArrayLike | None = None,
        eps: float | None = None,
        cv: Splits = USUAL_FOLDS,
        rule: Rule = "min",
        fit_intercept: bool = True,
        task_weight: TaskWeight = "rows",
        penalty_weights: ArrayLike | None = None,
        tol: float = 1e-8,
        max_sweeps: int = MAX_SWEEPS,
        n_jobs: int | None = None,
        progress: bool = True,
    ) -> None:
        self.penalty = penalty
        self.alphas = alphas
        self.eps = eps
        self.cv = cv
        self.rule = rule
        self.fit_intercept = fit_intercept
        self.task_weight = task_weight
        self.penalty_weights = penalty_weights
        self.tol = tol
        self.max_sweeps = max_sweeps
        self.n_jobs = n_jobs
        self.progress = progress

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        task: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Choose alpha, and then fit all the rows with it.

        Parameters
        ----------
        X, y, sample_weight, task
            As in `BlockLasso.fit`.
        groups
            Rows with the same value stay together: in GroupKFold, if `cv` is a number
            or None. Any other `cv` that parts them is refused.

        Examples
        --------
        >>> X = np.arange(12.0).reshape(-1, 1)
        >>> model = bn.BlockLassoCV(cv=3).fit(X, 2 * X[:, 0], groups=np.arange(12) % 3)
        >>> model.coef_.round(1)
        array([2.])
        """
        sample = self._read(X, y, sample_weight, task)
        self._search(sample, groups)
        return self._solve(Reduction(sample), self.alpha_)

    def choose_alpha(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        task: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> float:
        """Search without the final fit: set `alpha_`, `alphas_` and `mse_path_`.

        Parameters
        ----------
        X, y, sample_weight, task, groups
            As in `fit`.

        Examples
        --------
        >>> X = np.arange(12.0).reshape(-1, 1)
        >>> bn.BlockLassoCV(alphas=[10, 0.1]).choose_alpha(X, 2 * X[:, 0])
        0.1
        """
        vars(self).pop("coef_", None)  # an earlier fit is no longer this search's
        self._search(self._read(X, y, sample_weight, task), groups)
        return self.alpha_

    def _search(self, sample: Sample, groups: ArrayLike | None) -> None:
        require_choice("rule", self.rule, ("min", "1se"))
        folds = self._folds(sample, groups)
        penalty = read_penalty(self.penalty, sample.r)
        alphas = self._grid(sample, penalty)
        fewest = 2 if self.rule == "1se" else 1
        if len(folds) < fewest:
            raise ValueError(
                f"cv gave {len(folds)} folds with rows to score, "
                f"too few for rule={self.rule!r}"
            )

        has_an_end = self.eps is not None or _is_list(self.alphas)
        may_end_early = self.alphas is None and not has_an_end and is_costly(sample)
        stopping = read_stopping(self.tol, self.max_sweeps)
        if may_end_early:  # half the digits are plenty for ranking alphas
            rough = min(math.sqrt(stopping.tol), ROUGH_TOL)
            stopping = stopping._replace(tol=max(stopping.tol, rough))

        solves = len(folds) * len(alphas) * sample.r if has_an_end else None
        with (
            track("cross-validation", solves, self.progress) as bar,
            Parallel(self.n_jobs, require="sharedmem") as parallel,
        ):
            curve = Curve(sample, folds, penalty, stopping, parallel, bar)
            if has_an_end:
                curve.extend(alphas)
            kept = len(alphas) if has_an_end else search(curve, alphas, may_end_early)
        self.alphas_ = curve.alphas[:kept]
        self.mse_path_ = curve.errors[:kept]
        self.alpha_ = float(self.alphas_[_best_index(self.mse_path_, self.rule)])

    def _folds(self, sample: Sample, groups: ArrayLike | None) -> list[Fold]:
        """The folds that have some weight to score."""
        cv = USUAL_FOLDS if self.cv is None else self.cv
        group = None
        if groups is not None:
            group = read_labels("groups", groups, len(sample.X)).positions
            if isinstance(cv, int | np.integer):
                cv = GroupKFold(cv)
        y = sample.y[:, 0] if self._y_is_flat else sample.y
        folds = split_within_tasks(cv, sample.X, y, sample.task, sample.labels, group)
        return [fold for fold in folds if sample.weights[fold.test].any()]

    def _grid(self, sample: Sample, penalty: Penalty) -> Array:
        if _is_list(self.alphas):
            alphas = real_array("alphas", self.alphas)
            is_positive = np.isfinite(alphas) & (alphas > 0)
            if alphas.ndim > 1 or not alphas.size or not is_positive.all():
                raise ValueError(
                    "alphas must be a count, or a list of positive numbers"
                )
            return np.sort(alphas)[::-1]

        count = (
            self._usual_count if self.alphas is None else whole("alphas", self.alphas)
        )
        eps = USUAL_EPS if self.eps is None else number("eps", self.eps, high=1)
        largest = find_lambda_max(Reduction(sample).problem, penalty) or 1.0
        return largest * np.geomspace(1, eps, count)


def _is_list(alphas: ArrayLike | None) -> bool:
    return alphas is not None and np.ndim(alphas) > 0


def _best_index(errors: Array, rule: Rule) -> int:
    """The position of the chosen alpha, on a grid that runs from large to small."""
    means = errors.mean(axis=1)
    best = int(means.argmin())
    if rule == "min":
        return best
    standard_error = errors[best].std(ddof=1) / np.sqrt(errors.shape[1])
    return int(np.argmax(means <= means[best] + standard_error))

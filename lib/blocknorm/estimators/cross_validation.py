"""Choosing λ by cross-validation."""

from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from sklearn.model_selection import GroupKFold

from blocknorm.core.arguments import Array, number, real_array, require_choice, whole
from blocknorm.core.penalties import PenaltyLike, read_penalty
from blocknorm.core.problem import read_problem
from blocknorm.core.progress import Progress, track
from blocknorm.estimators.base import BlockRegressor, TaskWeight
from blocknorm.estimators.folds import Fold, Splits, split_within_tasks
from blocknorm.estimators.reduction import Reduction, Restored
from blocknorm.estimators.sample import Rows, Sample
from blocknorm.solver.driver import MAX_SWEEPS, read_stopping, solve_each
from blocknorm.solver.program import lambda_max

Rule: TypeAlias = Literal["min", "1se"]

USUAL_EPS = 1e-3


class _HeldOut(NamedTuple):
    """One fold's test rows, with a row for each design."""

    squares: Array  # the weighted sum of squared errors, at each alpha
    weights: Array  # the weight behind it


class BlockLassoCV(BlockRegressor):
    """`BlockLasso`, with `alpha` chosen by cross-validation within each task.

    Parameters
    ----------
    alphas
        A list, or the length of a geometric grid from λ_max down to `eps`·λ_max.
    eps
        The default is 1e-3. It goes down to 1e-7 if every task has more rows than
        features, and the columns differ much in scale.
    cv
        A number of folds, any scikit-learn splitter, or a list of (train, test) rows.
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
        The chosen alpha, and the grid. The other attributes are `BlockLasso`'s.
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

    __metadata_request__fit = {"task": True, "groups": True}

    def __init__(
        self,
        penalty: PenaltyLike = "linf",
        *,
        alphas: ArrayLike = 100,
        eps: float | None = None,
        cv: Splits = 5,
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
            Rows with the same value stay together: in GroupKFold, if `cv` is a number.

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
        # The reduction is not kept, so that no fold holds a second copy of X.
        alphas = self._grid(Reduction(sample))
        fewest = 2 if self.rule == "1se" else 1
        if len(folds) < fewest:
            raise ValueError(
                f"cv gave {len(folds)} folds with rows to score, "
                f"too few for rule={self.rule!r}"
            )

        solves = len(folds) * len(alphas) * sample.r
        with track("cross-validation", solves, self.progress) as bar:
            held_out = Parallel(self.n_jobs, require="sharedmem")(
                delayed(self._run_fold)(sample, alphas, fold, bar) for fold in folds
            )
        self.alphas_ = alphas
        self.mse_path_ = _mean_squared_errors(held_out, sample.equal_tasks)
        self.alpha_ = float(alphas[_best_index(self.mse_path_, self.rule)])

    def _folds(self, sample: Sample, groups: ArrayLike | None) -> list[Fold]:
        """The folds that have some weight to score."""
        cv = self.cv
        if groups is not None and isinstance(cv, int | np.integer):
            cv = GroupKFold(cv)
        y = sample.y[:, 0] if self._y_is_flat else sample.y
        folds = split_within_tasks(cv, sample.X, y, sample.task, sample.labels, groups)
        return [fold for fold in folds if sample.weights[fold.test].any()]

    def _grid(self, reduction: Reduction) -> Array:
        if np.ndim(self.alphas):
            alphas = real_array("alphas", self.alphas)
            is_positive = np.isfinite(alphas) & (alphas > 0)
            if alphas.ndim > 1 or not alphas.size or not is_positive.all():
                raise ValueError(
                    "alphas must be a count, or a list of positive numbers"
                )
            return np.sort(alphas)[::-1]

        if self.eps is None:
            eps = _default_eps(reduction.designs)
        else:
            eps = number("eps", self.eps, high=1)
        largest = lambda_max(reduction.X, reduction.y, self.penalty) or 1.0
        return largest * np.geomspace(1, eps, whole("alphas", self.alphas))

    def _run_fold(
        self, sample: Sample, alphas: Array, fold: Fold, bar: Progress
    ) -> _HeldOut:
        reduction = Reduction(sample, fold.train)
        solutions = solve_each(
            read_problem(reduction.X, reduction.y),
            read_penalty(self.penalty, reduction.r),
            alphas,
            read_stopping(self.tol, self.max_sweeps),
            progress=bar,
        )
        return _score(sample, fold.test, reduction.restore(solutions.coefs))


def _default_eps(designs: list[Array]) -> float:
    """Columns in small units enter late, so on tall designs the grid goes further."""
    if any(len(X) <= X.shape[1] for X in designs):
        return USUAL_EPS
    lengths = np.sqrt(sum(np.einsum("jk,jk->k", X, X) for X in designs))
    if not lengths.any():
        return USUAL_EPS
    shortest = lengths[lengths > 0].min() / lengths.max()
    return USUAL_EPS * float(np.clip(10 * shortest, 1e-4, 1))


def _score(sample: Sample, test: Rows, models: Restored) -> _HeldOut:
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
    weights = np.array([sample.weights[rows].sum() for rows in groups])
    return _HeldOut(squares, weights)


def _mean_squared_errors(folds: list[_HeldOut], equal_tasks: bool) -> Array:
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


def _best_index(errors: Array, rule: Rule) -> int:
    """The position of the chosen alpha, on a grid that runs from large to small."""
    means = errors.mean(axis=1)
    best = int(means.argmin())
    if rule == "min":
        return best
    standard_error = errors[best].std(ddof=1) / np.sqrt(errors.shape[1])
    return int(np.argmax(means <= means[best] + standard_error))

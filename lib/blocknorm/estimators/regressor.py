"""The estimator at one value of λ, and what it shares with its cross-validated form."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, validate_data

from blocknorm.core.penalties import Dirty
from blocknorm.core.problem import Array, number, real_array
from blocknorm.estimators.reduction import Reduction, Rows, Sample
from blocknorm.solver.program import MAX_SWEEPS, solve


def _read_weights(name: str, value: Any, count: int) -> Array:
    weights = np.ones(count) if value is None else real_array(name, np.asarray(value))
    if weights.shape != (count,):
        raise ValueError(f"{name} must have shape {(count,)}, got {weights.shape}")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError(f"{name} must be finite and not negative")
    return weights


def _read_labels(task: Any, count: int) -> tuple[Any, Rows]:
    """The distinct labels in order, and each row's position among them."""
    task = np.asarray(task, dtype=object)  # so that NumPy does not turn a NaN among strings into text
    if task.shape != (count,):
        raise ValueError(f"task must hold one label for each of the {count} rows, got shape {task.shape}")
    try:
        labels = sorted(set(task))
        if any(label is None or label != label for label in labels):
            raise TypeError
    except TypeError:
        raise ValueError("task has a missing label, or labels of kinds that cannot be sorted together") from None
    positions = {label: index for index, label in enumerate(labels)}
    return np.array(labels), np.array([positions[label] for label in task])


class BlockRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Reading the data, keeping a solution, and predicting from it."""

    coef_: Any
    intercept_: Any
    tasks_: Any

    __metadata_request__fit = {"task": True}
    __metadata_request__predict = {"task": True}
    __metadata_request__score = {"task": True}

    def _read(self, X: Any, y: Any, sample_weight: Any, task: Any) -> Sample:
        if self.task_weight not in ("rows", "equal"):
            raise ValueError(f"task_weight must be 'rows' or 'equal', got {self.task_weight!r}")
        if not isinstance(self.fit_intercept, bool | np.bool_):
            raise ValueError(f"fit_intercept must be True or False, got {self.fit_intercept!r}")
        rules = {"dtype": [np.float64, np.float32]}, {"dtype": np.float64, "ensure_2d": False}
        X, y = validate_data(self, X, y, validate_separately=rules)
        check_consistent_length(X, y)
        self._flat = y.ndim == 1
        if task is not None and y.size != len(y):
            raise ValueError(f"with task, y must hold one response for each row, got shape {y.shape}")
        self.tasks_, codes = (None, np.zeros(len(X), np.intp)) if task is None else _read_labels(task, len(X))
        return Sample(
            X, y.reshape(len(y), -1), _read_weights("sample_weight", sample_weight, len(X)), codes,
            None if self.tasks_ is None else self.tasks_.tolist(),
            _read_weights("penalty_weights", self.penalty_weights, X.shape[1]),
            bool(self.fit_intercept), self.task_weight == "equal",
        )  # fmt: skip

    def _solve(self, reduction: Reduction, alpha: float, start: Array | None = None) -> Self:
        fit = solve(reduction.X, reduction.y, alpha, self.penalty, self.tol, start=start, max_sweeps=self.max_sweeps)
        used, slopes, intercepts = reduction.restore(fit.coef[None])
        coef = np.zeros(reduction.shape[::-1])
        coef[:, used] = slopes[:, 0]
        self.support_, self.dual_gap_ = coef.any(axis=0), fit.duality_gap
        single = self._flat and self.tasks_ is None
        self.coef_, self.intercept_ = (coef[0], intercepts[0, 0]) if single else (coef, intercepts[:, 0])
        return self

    def _task_codes(self, task: Any, count: int) -> Rows:
        if task is None:
            raise ValueError(
                "this model has a task for each row, so pass task=. Inside a Pipeline or a search, call "
                "sklearn.set_config(enable_metadata_routing=True) and leave scoring=None"
            )
        labels, codes = _read_labels(task, count)
        known = {label: index for index, label in enumerate(self.tasks_.tolist())}
        if unseen := [label for label in labels.tolist() if label not in known]:
            raise ValueError(f"task {', '.join(map(repr, unseen[:10]))} was not seen in fit")
        return np.array([known[label] for label in labels.tolist()])[codes]

    def predict(self, X: Any, task: Any = None) -> Array:
        """Every response for each row of X; or, after a fit with `task`, the response of each row's own task."""
        check_is_fitted(self, "coef_")
        X = validate_data(self, X, reset=False, dtype=[np.float64, np.float32])
        if self.tasks_ is None:
            if task is not None:
                raise ValueError("task was given, but this model was fitted without it")
            return np.asarray(X @ self.coef_.T + self.intercept_)
        codes, used = self._task_codes(task, len(X)), self.support_
        predictions = np.einsum("jk,jk->j", X[:, used], self.coef_[:, used][codes]) + self.intercept_[codes]
        return np.asarray(predictions if self._flat else predictions[:, None])

    def score(self, X: Any, y: Any, sample_weight: Any = None, task: Any = None) -> float:
        """R², with rows weighted as in `fit`."""
        predictions = self.predict(X, task)
        weights = _read_weights("sample_weight", sample_weight, len(predictions))
        if task is not None and self.task_weight == "equal":
            codes = self._task_codes(task, len(weights))
            weights = weights / np.where(weights > 0, np.bincount(codes, weights)[codes], 1)
        return float(r2_score(check_array(y, ensure_2d=False), predictions, sample_weight=weights))


class BlockLasso(BlockRegressor):
    """Several regressions that select features together, under the penalty "linf", "l1", "l2" or "dirty".

    `alpha` is the paper's λ. Every row counts alike; `task_weight="equal"` makes every task count alike, as in `solve`.
    `penalty_weights` multiplies each feature's penalty, and zero leaves it unpenalised. After `fit`, `coef_` is (r, p),
    `intercept_` is (r,), `tasks_` holds the label of each row of `coef_`, and `support_` marks the features in use.
    """

    def __init__(
        self, alpha: float = 1.0, penalty: str | Dirty = "linf", *, fit_intercept: bool = True,
        task_weight: str = "rows", penalty_weights: Any = None, warm_start: bool = False, tol: float = 1e-8,
        max_sweeps: int = MAX_SWEEPS,
    ) -> None:  # fmt: skip
        self.alpha, self.penalty, self.fit_intercept = alpha, penalty, fit_intercept
        self.task_weight, self.penalty_weights, self.warm_start = task_weight, penalty_weights, warm_start
        self.tol, self.max_sweeps = tol, max_sweeps

    def fit(self, X: Any, y: Any, sample_weight: Any = None, task: Any = None) -> Self:
        """Fit a shared design with y (n, r) or (n,), or a long table with y (n,) and a `task` label for each row."""
        alpha, reduction = number("alpha", self.alpha), Reduction(self._read(X, y, sample_weight, task))
        previous = np.atleast_2d(getattr(self, "coef_", [])).T
        usable = self.warm_start and previous.shape == reduction.shape
        return self._solve(reduction, alpha, previous * reduction.penalty_weights[:, None] if usable else None)

"""What both estimators share: reading the data, keeping a solution, and predicting."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import get_config
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    validate_data,
)

from blocknorm.core.arguments import Array, Mask, require_choice, require_unmasked
from blocknorm.core.penalties import PenaltyLike, read_penalty
from blocknorm.core.printing import some
from blocknorm.estimators.reduction import Reduction
from blocknorm.estimators.sample import Rows, Sample, read_labels, read_sample_weights
from blocknorm.solver.driver import read_stopping, solve_each
from blocknorm.solver.row_weights import read_row_weights

type TaskWeight = Literal["rows", "equal"]

FLOATS = [np.float64, np.float32]

# scikit-learn has no types, and mypy lets a class with an untyped base have any
# attribute. So mypy alone, for which this name is always true, sees a typed base.
MYPY = False
if MYPY:

    class _Regressor:
        n_features_in_: int
        feature_names_in_: NDArray[np.object_]

        def get_params(self, deep: bool = True) -> dict[str, Any]: ...
        def set_params(self, **params: Any) -> Self: ...
        def get_metadata_routing(self) -> Any: ...
        def set_fit_request(self, **requests: bool | str | None) -> Self: ...
        def set_predict_request(self, **requests: bool | str | None) -> Self: ...
        def set_score_request(self, **requests: bool | str | None) -> Self: ...

else:

    class _Regressor(MultiOutputMixin, RegressorMixin, BaseEstimator):
        pass


class BlockRegressor(_Regressor):
    """The base of `BlockLasso` and `BlockLassoCV`."""

    penalty: PenaltyLike
    fit_intercept: bool
    task_weight: TaskWeight
    penalty_weights: ArrayLike | None
    tol: float
    max_sweeps: int

    coef_: Array
    intercept_: Array | float
    tasks_: NDArray[Any] | None
    support_: Mask
    dual_gap_: float

    __metadata_request__fit = {"task": True}
    __metadata_request__predict = {"task": True}
    __metadata_request__score = {"task": True}

    def _read(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None,
        task: ArrayLike | None,
    ) -> Sample:
        require_choice("task_weight", self.task_weight, ("rows", "equal"))
        if not isinstance(self.fit_intercept, bool | np.bool_):
            raise ValueError(
                f"fit_intercept must be True or False, got {self.fit_intercept!r}"
            )
        require_unmasked("X", X)
        require_unmasked("y", y)
        rules = ({"dtype": FLOATS}, {"dtype": np.float64, "ensure_2d": False})
        design, responses = validate_data(self, X, y, validate_separately=rules)
        check_consistent_length(design, responses)
        n, p = design.shape
        self._y_is_flat = responses.ndim == 1

        self.tasks_ = None
        positions = np.zeros(n, np.intp)
        if task is not None:
            if responses.size != n:
                raise ValueError(
                    "with task, y must hold one response for each row, "
                    f"got shape {responses.shape}"
                )
            self.tasks_, positions = read_labels("task", task, n)
        return Sample(
            X=design,
            y=responses.reshape(n, -1),
            weights=read_sample_weights(sample_weight, n),
            task=positions,
            labels=None if self.tasks_ is None else self.tasks_.tolist(),
            penalty_weights=read_row_weights(self.penalty_weights, p),
            intercept=bool(self.fit_intercept),
            equal_tasks=self.task_weight == "equal",
        )

    def _solve(
        self, reduction: Reduction, alpha: float, start: Array | None = None
    ) -> Self:
        problem = reduction.problem
        coefs, certificates, _ = solve_each(
            problem,
            read_penalty(self.penalty, problem.r),
            np.array([alpha]),
            read_stopping(self.tol, self.max_sweeps),
            reduction.reduce(start),
        )
        restored = reduction.models(coefs)
        self.coef_ = np.zeros((problem.r, problem.p))
        self.coef_[:, restored.features] = restored.slopes[:, 0]
        self.intercept_ = restored.intercepts[:, 0]
        self.support_ = np.asarray(self.coef_.any(axis=0))
        self.dual_gap_ = certificates[0].gap
        if self._y_is_flat and self.tasks_ is None:  # shaped as in scikit-learn's Lasso
            self.coef_ = self.coef_[0]
            self.intercept_ = self.intercept_[0]
        return self

    def _task_positions(self, task: ArrayLike | None, count: int) -> Rows:
        """Each row's position in `tasks_`."""
        if self.tasks_ is None:
            raise ValueError("task was given, but this model was fitted without it")
        if task is None:
            raise ValueError(_no_task_message())
        given = read_labels("task", task, count)
        labels = given.distinct.tolist()
        known = {label: index for index, label in enumerate(self.tasks_.tolist())}
        if unseen := [label for label in labels if label not in known]:
            raise ValueError(f"task {some(unseen)} was not seen in fit")
        return np.array([known[label] for label in labels])[given.positions]

    def predict(self, X: ArrayLike, task: ArrayLike | None = None) -> Array:
        """Every response for each row; or, after a fit with `task`, the row's own.

        Parameters
        ----------
        X
            The (n, p) features.
        task
            Each row's label, if `fit` had labels.

        Examples
        --------
        >>> X, Y = [[0], [1], [2]], [[0, 0], [1, -2], [2, -4]]
        >>> bn.BlockLasso(alpha=1e-6).fit(X, Y).predict([[3]]).round(3)
        array([[ 3., -6.]])
        """
        check_is_fitted(self, "coef_")
        require_unmasked("X", X)
        design = validate_data(self, X, reset=False, dtype=FLOATS)
        if self.tasks_ is None and task is None:
            return np.asarray(design @ self.coef_.T + self.intercept_)

        positions = self._task_positions(task, len(design))
        own_slopes = self.coef_[:, self.support_][positions]
        predictions = np.einsum("jk,jk->j", design[:, self.support_], own_slopes)
        predictions += np.take(self.intercept_, positions)
        return np.asarray(predictions if self._y_is_flat else predictions[:, None])

    def score(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        task: ArrayLike | None = None,
    ) -> float:
        """R², with the rows weighted as in `fit`.

        Parameters
        ----------
        X, y, sample_weight, task
            As in `fit`.

        Examples
        --------
        >>> X, Y = [[0], [1], [2]], [[0, 0], [1, -2], [2, -4]]
        >>> round(bn.BlockLasso(alpha=1e-6).fit(X, Y).score(X, Y), 3)
        1.0
        """
        predictions = self.predict(X, task)
        weights = read_sample_weights(sample_weight, len(predictions))
        if task is not None and self.task_weight == "equal":
            positions = self._task_positions(task, len(weights))
            task_totals = np.bincount(positions, weights)[positions]
            weights = weights / np.where(weights > 0, task_totals, 1)
        require_unmasked("y", y)
        truth = check_array(y, ensure_2d=False)
        return float(r2_score(truth, predictions, sample_weight=weights))


def _no_task_message() -> str:
    """Why `task` may not have reached `predict`, and what to do."""
    message = "this model has a task for each row, so pass task=. "
    if not get_config()["enable_metadata_routing"]:
        message += (
            "Inside a Pipeline or a search, "
            "call sklearn.set_config(enable_metadata_routing=True). "
        )
    return message + (
        "scikit-learn's named scorers and cross_val_predict never pass it on. For the "
        "first, leave scoring=None. For the second, loop over the folds: "
        "model.fit(X[train], y[train], task=task[train]).predict(X[test], task[test])"
    )

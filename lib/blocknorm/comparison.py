"""Comparing the penalties on a user's table, with every choice made on training rows alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.model_selection import GroupKFold, KFold

from blocknorm.core.penalties import PENALTIES
from blocknorm.core.problem import Array, whole
from blocknorm.estimators import BlockLasso, BlockLassoCV
from blocknorm.estimators.cross_validation import split_within_tasks
from blocknorm.estimators.reduction import Rows
from blocknorm.tables import Table, TableError, some

BASELINE = "mean"  # the model with no features: each task's own mean
MAX_TASKS, MAX_COEFFICIENTS = 200, 20_000
SEARCH_TOL = 1e-3  # enough to rank values of alpha; the fit at the chosen one has the solver's full accuracy
STABLE = 0.9  # the share of halves that must select a coefficient for it to count towards the overlap


@dataclass(frozen=True)
class Fitted:
    """A model in the table's own units, with a column for each task. `alpha` is on the scale it was fitted on."""

    coef: pd.DataFrame
    intercept: pd.Series
    alpha: float
    predictions: Array  # for every row of the table, as the estimator made them


class Study:
    """A table and the way to fit and split it. Each pair of a task label and a response is one task."""

    def __init__(
        self, table: Table, *, folds: int = 10, standardise: bool = True, shuffle: bool = False, grid: int = 30,
        seed: int = 0,
    ) -> None:  # fmt: skip
        self.table, self.standardise, self.shuffle, self.grid, self.seed = table, standardise, shuffle, grid, seed
        self.X, self.Y, self.rows = table.X.to_numpy(float), table.Y.to_numpy(float), np.arange(len(table.X))
        self.codes, labels = pd.factorize(pd.Series("", self.rows) if table.task is None else table.task)
        self.groups = None if table.group is None else pd.factorize(table.group)[0]
        self.labels = None if table.task is None else [str(label) for label in labels]
        self.names = np.array([[f"{y} [{label}]" if self.labels else y for y in table.Y] for label in labels])
        if self.names.size > MAX_TASKS or self.names.size * self.X.shape[1] > MAX_COEFFICIENTS:
            raise TableError(
                f"{self.names.size} tasks with {self.X.shape[1]} features pass the limit of {MAX_TASKS} tasks or "
                f"{MAX_COEFFICIENTS:,} coefficients: check `task` and `ignore`, or use BlockLassoCV"
            )
        if not (varies := self.spread(self.Y) > 0).all():
            raise TableError(f"the response {table.Y.columns[~varies][0]!r} is constant, or is so within every task")
        folds = whole("folds", folds, 3)
        try:
            self.folds = split_within_tasks(self._splitter(folds), self.X, self.Y, self.codes, self.labels, self.groups)
        except ValueError as error:
            raise TableError(f"{error} Lower `folds` (3 at least), or check `task` and `group`") from None

    def _splitter(self, folds: int) -> Any:
        seed = self.seed % 2**32 if self.shuffle else None
        return (KFold if self.groups is None else GroupKFold)(folds, shuffle=self.shuffle, random_state=seed)

    def within_tasks(self, values: Array, rows: Any = slice(None)) -> Array:
        """Some rows of `values`, less their task's mean; exactly zero where a column is constant."""
        frame = pd.DataFrame(values[rows])
        for centre in ("first", "mean"):
            frame = frame - frame.groupby(self.codes[rows]).transform(centre)
        return np.asarray(frame)

    def spread(self, values: Array, rows: Any = slice(None)) -> Array:
        """Each column's standard deviation within tasks."""
        return np.asarray(self.within_tasks(values, rows).std(axis=0))

    def cautions(self) -> list[str]:
        """What a reader should know about this table before trusting the comparison."""
        found, features, spread = [], self.table.X.columns, self.spread(self.X)
        if self.names.size == 1:
            found.append("With one task, all four penalties are the Lasso. Name a task column or more responses.")
        if not spread.all():
            found.append(f"Constant within every task, so left to the intercepts: {some(features[spread == 0])}.")
        X, Y = self.within_tasks(self.X) / np.where(spread > 0, spread, 1), self.within_tasks(self.Y)
        if (twins := (abs(X.T @ Y) > 0.95 * len(X) * Y.std(axis=0)).any(axis=1)).any():
            found.append(f"Correlated above 0.95 with a response: {some(features[twins])}. Ignore restatements.")
        if len(Y) >= 50 and self.groups is None and ((Y[1:] * Y[:-1]).mean(axis=0) > 0.5 * Y.var(axis=0)).any():
            found.append(
                "Neighbouring rows have similar responses, so the errors below may be too good. Do not shuffle a "
                "time series. If a column other than the task marks rows that belong together, name it as group."
            )
        return found

    def _choose_alpha(self, penalty: str, rule: str, rows: Rows, data: dict[str, Any]) -> float:
        """Cross-validate down to λ_max/100. Smaller values are slow, so they are tried only if that end is best."""
        smallest = np.bincount(self.codes[rows]).min()
        cv = self._splitter(max(2, min(5, smallest if self.groups is None else len(set(self.groups[rows])))))
        search = BlockLassoCV(penalty, alphas=self.grid, eps=0.01, cv=cv, rule=rule, tol=SEARCH_TOL).fit(**data)
        if search.mse_path_.mean(axis=1).argmin() == self.grid - 1 and smallest > self.X.shape[1]:
            search.set_params(eps=None).fit(**data)
        return float(search.alpha_)

    def fit(self, penalty: str, rows: Rows | None = None, alpha: float | None = None, rule: str = "min") -> Fitted:
        """Standardise, choose alpha by cross-validation unless it is given, and fit, all on `rows` alone."""
        rows, responses = self.rows if rows is None else rows, self.Y.shape[1]
        spreads = (self.spread(values, rows) * self.standardise for values in (self.X, self.Y))
        x_scale, y_scale = (np.where(spread > 0, spread, 1) for spread in spreads)
        X, y, task, groups, used = self.X / x_scale, self.Y / y_scale, None, self.groups, rows
        if self.labels:  # one long table, with a copy of each row for each response
            X, y, task = X.repeat(responses, axis=0), y.ravel(), self.names[self.codes].ravel()
            groups = None if groups is None else groups.repeat(responses)
            used = (rows[:, None] * responses + np.arange(responses)).ravel()
        data = {"X": X[used], "y": y[used], "task": None if task is None else task[used]}
        try:
            if alpha is None:
                grouping = {"groups": None if groups is None else groups[used]}
                alpha = self._choose_alpha(penalty, rule, rows, data | grouping)
            model = BlockLasso(alpha, penalty).fit(**data)
            predictions = model.predict(X, task).reshape(self.Y.shape) * y_scale
        except ValueError as error:
            raise TableError(f"{error}. Check `task` and `group`: every task needs rows in every fit") from None
        names, y_scales = self.names.ravel(), np.tile(y_scale, len(self.names))
        order = slice(None) if task is None else np.searchsorted(model.tasks_, names)
        coef = pd.DataFrame(model.coef_[order].T * y_scales / x_scale[:, None] + 0.0, self.table.X.columns, names)
        return Fitted(coef, pd.Series(model.intercept_[order] * y_scales, names), alpha, predictions)

    def held_out_errors(self, penalties: Sequence[str] = PENALTIES) -> pd.DataFrame:
        """A row for each fold, a column for each model: squared error as a share of the baseline's, over responses."""
        errors = np.empty((len(self.folds), len(penalties) + 1, self.Y.shape[1]))
        for fold, (train, test) in enumerate(self.folds):
            guesses = [self.fit(penalty, train).predictions[test] for penalty in penalties]
            guesses.append(pd.DataFrame(self.Y[train]).groupby(self.codes[train]).mean().to_numpy()[self.codes[test]])
            errors[fold] = np.mean((np.array(guesses) - self.Y[test]) ** 2, axis=1)
        return pd.DataFrame((errors / errors[:, -1].mean(axis=0)).mean(axis=2), columns=[*penalties, BASELINE])

    def selections(self, penalty: str, draws: int) -> Array:
        """Which coefficients (draws, p, r) are selected on random halves of each task.

        The alpha that predicts best admits much noise, so this takes the one-standard-error alpha, times √2 for size.
        """
        alpha = 2**0.5 * self.fit(penalty, rule="1se").alpha
        rng, units = np.random.default_rng(self.seed), self.rows if self.groups is None else self.groups

        def half(code: int) -> Any:
            own = np.unique(units[self.codes == code])
            return (self.codes == code) & np.isin(units, rng.permutation(own)[: (len(own) + 1) // 2])

        halves = (np.any([half(code) for code in range(len(self.names))], axis=0) for _ in range(draws))
        fits = (self.fit(penalty, self.rows[chosen], alpha) for chosen in halves)
        return np.array([fit.coef.to_numpy() != 0 for fit in fits])


def overlap(support: Any) -> float:
    """The share of one task's features that another has too, for a (p, r) support; NaN if it is empty or r is 1."""
    counts, others = np.sum(support, axis=1), np.shape(support)[1] - 1
    return float(counts @ (counts - 1) / (others * counts.sum())) if others and counts.any() else np.nan


def excess_errors(errors: pd.DataFrame, held_out_share: float | None = None) -> pd.DataFrame:
    """Each column's mean error, and its excess over the best with a 95% interval that covers all pairs at once.

    Rows are splits of one data set, so their variance takes Nadeau and Bengio's correction. They are folds, unless
    `held_out_share` is given.
    """
    splits, models = errors.shape
    share = held_out_share or 1 / splits
    excess = errors.sub(errors[errors.mean().idxmin()], axis=0)
    quantile = stats.t.isf(0.05 / (models * (models - 1)), splits - 1)
    mean, margin = excess.mean(), quantile * excess.std() * np.sqrt(1 / splits + share / (1 - share))
    return pd.DataFrame({"error": errors.mean(), "excess": mean, "low": mean - margin, "high": mean + margin})


def advice(summary: pd.DataFrame, names: dict[str, str]) -> str:
    """Which penalty to use, or that the data cannot tell, from the `excess_errors` of a study."""
    close = summary.index[summary["low"] <= 1e-6]  # differences below the solver's accuracy are none
    rivals = [names[name] for name in summary.loc[close, "error"].sort_values().index if name != BASELINE]
    beaten = ", ".join(names[name] for name in PENALTIES if name not in close)
    if BASELINE in close:
        return "**The data cannot tell.** No penalty clearly beats predicting the mean."
    if len(rivals) == 1:
        return f"**Use {rivals[0]}.** It clearly beats the other penalties, and predicting the mean."
    tail = f" It clearly beats {beaten}." if beaten else ""
    return f"**The data cannot tell** between {', '.join(rivals)}. {rivals[0]} has the least error.{tail}"

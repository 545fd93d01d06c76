"""Fitting and splitting a user's table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold, KFold

from blocknorm.comparison.findings import BASELINE
from blocknorm.core.arguments import Array, Mask, whole
from blocknorm.core.penalties import PENALTIES, PenaltyLike
from blocknorm.core.printing import some, summary
from blocknorm.core.progress import track
from blocknorm.estimators.cross_validation import BlockLassoCV, Rule
from blocknorm.estimators.folds import Fold, Splitter, split_within_tasks
from blocknorm.estimators.regressor import BlockLasso
from blocknorm.estimators.sample import Rows
from blocknorm.tables import Table, TableError

MAX_TASKS = 200
MAX_COEFFICIENTS = 20_000
INNER_FOLDS = 5
# Enough to rank the alphas, and about three times as fast as full accuracy on dozens of
# tasks. The fit at the best alpha has full accuracy.
SEARCH_TOL = 1e-3
# On wide tables, going lower takes three to seven times as long. So the search goes on
# only if the smallest alpha is the best.
FIRST_EPS = 0.01


@dataclass(frozen=True, repr=False)
class Fitted:
    """A model in the table's own units, from `Study.fit`.

    Attributes
    ----------
    coef, intercept
        With a row for each feature and a column for each task; and one for each task.
    alpha
        The penalty's weight, on the scale on which the model was fitted.
    predictions
        For every row of the table.

    Examples
    --------
    >>> comparison.Study(datasets.diabetes()).fit("linf", alpha=0.4)
    Fitted at alpha = 0.4, for 2 tasks
      features in use (4 of 9): 'bmi', 'bp', 's3', 's5'
    """

    coef: pd.DataFrame
    intercept: "pd.Series[float]"
    alpha: float
    predictions: Array

    def __repr__(self) -> str:
        p, r = self.coef.shape
        used = self.coef.index[self.coef.any(axis=1)]
        return summary(
            f"Fitted at alpha = {self.alpha:.4g}, for {r} tasks",
            f"features in use ({len(used)} of {p}): {some(used) or 'none'}",
        )


class _Arranged(NamedTuple):
    """Some rows as the estimators take them."""

    X: Array
    y: Array
    task: NDArray[np.str_] | None
    groups: Rows | None


class Study:
    """A table, and the way to fit and split it.

    Parameters
    ----------
    table
        From `tables.read_table`. Each pair of a task label and a response is a task.
    folds
        The number of held-out parts.
    standardise
        Whether to divide each column by its standard deviation within tasks.
    shuffle
        Whether to hold out random rows, instead of blocks of neighbouring rows.
    grid
        The number of alphas that each search tries.
    seed
        Of the shuffling, and of the random halves.

    Examples
    --------
    >>> comparison.Study(datasets.diabetes(), folds=5)
    Study of 442 rows, 9 features and 2 tasks, in 5 folds
    """

    def __init__(
        self,
        table: Table,
        *,
        folds: int = 10,
        standardise: bool = True,
        shuffle: bool = False,
        grid: int = 30,
        seed: int = 0,
    ) -> None:
        self.table = table
        self.standardise = standardise
        self.shuffle = shuffle
        self.grid = grid
        self.seed = seed
        self.X: Array = table.X.to_numpy(float)
        self.Y: Array = table.Y.to_numpy(float)
        self.rows: Rows = np.arange(len(table.X))
        self.groups = None if table.group is None else pd.factorize(table.group)[0]

        # `codes` has each row's label, and `names` a task for each label and response.
        self.codes: Rows = np.zeros_like(self.rows)
        self.labels = None
        self.names: NDArray[Any] = np.array([list(table.Y)])
        if table.task is not None:
            self.codes, labels = pd.factorize(table.task)
            self.labels = [str(label) for label in labels]
            self.names = np.array(
                [[f"{y} [{label}]" for y in table.Y] for label in self.labels]
            )
        self._require_usable()
        self.folds = self._outer_folds(whole("folds", folds, low=3))

    def __repr__(self) -> str:
        n, p = self.X.shape
        return (
            f"Study of {n} rows, {p} features and {self.names.size} tasks, "
            f"in {len(self.folds)} folds"
        )

    def _require_usable(self) -> None:
        p = self.X.shape[1]
        r = self.names.size
        if r > MAX_TASKS or r * p > MAX_COEFFICIENTS:
            raise TableError(
                f"{r} tasks with {p} features pass the limit of {MAX_TASKS} tasks or "
                f"{MAX_COEFFICIENTS:,} coefficients: check `task` and `ignore`, "
                "or use BlockLassoCV"
            )
        constant = self.table.Y.columns[~(self.spread(self.Y) > 0)]
        if len(constant):
            raise TableError(
                f"the response {constant[0]!r} is constant, or is so within every task"
            )

    def _splitter(self, folds: int) -> Splitter:
        kind = KFold if self.groups is None else GroupKFold
        seed = self.seed % 2**32 if self.shuffle else None
        splitter: Splitter = kind(folds, shuffle=self.shuffle, random_state=seed)
        return splitter

    def _outer_folds(self, count: int) -> list[Fold]:
        cv = self._splitter(count)
        try:
            return split_within_tasks(
                cv, self.X, self.Y, self.codes, self.labels, self.groups
            )
        except ValueError as error:
            raise TableError(
                f"{error} Lower `folds` (3 at least), or check `task` and `group`"
            ) from None

    def _within_tasks(self, values: Array, rows: Rows) -> Array:
        """Some rows of `values`, less their task's mean."""
        frame = pd.DataFrame(values[rows])
        # Taking off the first row first makes a constant column exactly zero.
        frame = frame - frame.groupby(self.codes[rows]).transform("first")
        frame = frame - frame.groupby(self.codes[rows]).transform("mean")
        return np.asarray(frame)

    def spread(self, values: Array, rows: Rows | None = None) -> Array:
        """Each column's standard deviation within tasks.

        Parameters
        ----------
        values
            A matrix with the table's rows, such as the study's `X` or `Y`.
        rows
            Those to use. The default is all.

        Examples
        --------
        >>> study = comparison.Study(datasets.diabetes())
        >>> study.spread(study.Y).round()
        array([77.])
        """
        centred = self._within_tasks(values, self.rows if rows is None else rows)
        return np.asarray(centred.std(axis=0))

    def cautions(self) -> list[str]:
        """What a reader should know about this table before trusting the comparison.

        Examples
        --------
        >>> comparison.Study(datasets.diabetes()).cautions()
        []
        """
        X = self._within_tasks(self.X, self.rows)
        Y = self._within_tasks(self.Y, self.rows)
        features = self.table.X.columns
        constant = features[X.std(axis=0) == 0]
        covariances = X.T @ Y / len(X)
        if_perfectly_correlated = np.outer(X.std(axis=0), Y.std(axis=0))
        is_twin = abs(covariances) > 0.95 * if_perfectly_correlated
        twins = features[is_twin.any(axis=1)]
        with_next_row = (Y[1:] * Y[:-1]).mean(axis=0)  # each response's covariance
        drifts = (with_next_row > 0.5 * Y.var(axis=0)).any()

        found = []
        if self.names.size == 1:
            found.append(
                "With one task, all four penalties are the Lasso. "
                "Name a task column or more responses."
            )
        if len(constant):
            found.append(
                "Constant within every task, so left to the intercepts: "
                f"{some(constant)}."
            )
        if len(twins):
            found.append(
                f"Correlated above 0.95 with a response: {some(twins)}. "
                "Ignore restatements."
            )
        if drifts and len(Y) >= 50 and self.groups is None:
            found.append(
                "Neighbouring rows have similar responses, so the errors below may be "
                "too good. Do not shuffle a time series. If a column other than the "
                "task marks rows that belong together, name it as group."
            )
        return found

    def fit(
        self,
        penalty: PenaltyLike,
        rows: Rows | None = None,
        alpha: float | None = None,
        rule: Rule = "min",
    ) -> Fitted:
        """Standardise, choose alpha and fit, all on some rows alone.

        Parameters
        ----------
        penalty, rule
            As in `BlockLassoCV`.
        rows
            The positions of the training rows. The default is all.
        alpha
            The penalty's weight. By default, cross-validation chooses it.

        Examples
        --------
        >>> comparison.Study(datasets.diabetes()).fit("linf").coef.columns.tolist()
        ['progression [sex 2]', 'progression [sex 1]']
        """
        rows = self.rows if rows is None else rows
        x_scale = self._scale(self.X, rows)
        y_scale = self._scale(self.Y, rows)
        X = self.X / x_scale
        Y = self.Y / y_scale
        training = self._arrange(X, Y, rows)
        everything = self._arrange(X, Y, self.rows)
        try:
            if alpha is None:
                alpha = self._choose_alpha(penalty, rule, rows, training)
            model = BlockLasso(alpha, penalty)
            model.fit(training.X, training.y, task=training.task)
            predictions = model.predict(everything.X, everything.task)
        except ValueError as error:
            raise TableError(
                f"{error}. Check `task` and `group`: every task needs rows in every fit"
            ) from None

        names = self.names.ravel()
        order = np.arange(len(names))  # the estimator sorts its tasks by name
        if model.tasks_ is not None:
            order = np.searchsorted(model.tasks_, names)
        task_scale = np.tile(y_scale, len(self.names))
        coef = model.coef_[order].T * task_scale / x_scale[:, None] + 0.0  # not −0
        return Fitted(
            coef=pd.DataFrame(coef, self.table.X.columns, names),
            intercept=pd.Series(np.take(model.intercept_, order) * task_scale, names),
            alpha=alpha,
            predictions=predictions.reshape(self.Y.shape) * y_scale,
        )

    def _scale(self, values: Array, rows: Rows) -> Array:
        if not self.standardise:
            return np.ones(values.shape[1])
        spread = self.spread(values, rows)
        return np.where(spread > 0, spread, 1)

    def _arrange(self, X: Array, Y: Array, rows: Rows) -> _Arranged:
        """With task labels, a long table that has a copy of each row a response."""
        copies = rows if self.labels is None else rows.repeat(Y.shape[1])
        groups = None if self.groups is None else self.groups[copies]
        if self.labels is None:
            return _Arranged(X[rows], Y[rows], None, groups)
        task = self.names[self.codes[rows]].ravel()
        return _Arranged(X[copies], Y[rows].ravel(), task, groups)

    def _choose_alpha(
        self, penalty: PenaltyLike, rule: Rule, rows: Rows, data: _Arranged
    ) -> float:
        smallest_task = int(np.bincount(self.codes[rows]).min())
        units = smallest_task if self.groups is None else len(set(self.groups[rows]))
        cv = self._splitter(max(2, min(INNER_FOLDS, units)))
        search = BlockLassoCV(
            penalty, alphas=self.grid, eps=FIRST_EPS, cv=cv, rule=rule, tol=SEARCH_TOL
        )
        search.choose_alpha(data.X, data.y, task=data.task, groups=data.groups)
        last_is_best = search.mse_path_.mean(axis=1).argmin() == self.grid - 1
        if last_is_best:
            search.set_params(eps=None)
            search.choose_alpha(data.X, data.y, task=data.task, groups=data.groups)
        return search.alpha_

    def held_out_errors(
        self, penalties: Sequence[PenaltyLike] = PENALTIES, *, progress: bool = True
    ) -> pd.DataFrame:
        """Nested cross-validation: a row for each fold, and a column for each model.

        An entry is the squared error as a share of the baseline's, which predicts each
        task's mean. It is averaged over the responses.

        Parameters
        ----------
        penalties
            The models to compare with the baseline, whose column is "mean".
        progress
            Whether to show a bar while slow work runs.

        Examples
        --------
        >>> study = comparison.Study(datasets.diabetes(), folds=3)
        >>> study.held_out_errors(["l1"]).mean().round(1).to_dict()
        {'l1': 0.5, 'mean': 1.0}
        """
        squares = []  # (folds, models, responses)
        fits = len(self.folds) * len(penalties)
        with track("cross-validation", fits, progress) as bar:
            for train, test in self.folds:
                guesses = []
                for penalty in penalties:
                    guesses.append(self.fit(penalty, train).predictions[test])
                    bar.advance()
                guesses.append(self._task_means(train)[self.codes[test]])
                squares.append(np.mean((np.array(guesses) - self.Y[test]) ** 2, axis=1))
        baseline = np.mean(squares, axis=0)[-1]
        shares = np.mean(squares / baseline, axis=2)
        return pd.DataFrame(shares, columns=[*penalties, BASELINE])

    def _task_means(self, rows: Rows) -> Array:
        by_label = pd.DataFrame(self.Y[rows]).groupby(self.codes[rows])
        return by_label.mean().to_numpy()

    def selections(
        self, penalty: PenaltyLike, draws: int, *, progress: bool = True
    ) -> Mask:
        """Which of the (p, r) coefficients are selected, on each of many random halves.

        The alpha that predicts best admits much noise. So this takes the
        one-standard-error alpha, times √2 because a half has half the rows.

        Parameters
        ----------
        penalty
            As in `BlockLasso`.
        draws
            The number of halves.
        progress
            Whether to show a bar while slow work runs.

        Examples
        --------
        >>> comparison.Study(datasets.diabetes()).selections("l1", draws=5).shape
        (5, 9, 2)
        """
        rng = np.random.default_rng(self.seed)
        selected = []
        with track("selections", draws, progress) as bar:
            alpha = 2**0.5 * self.fit(penalty, rule="1se").alpha
            for _ in range(draws):
                fitted = self.fit(penalty, self._random_half(rng), alpha)
                selected.append(fitted.coef.to_numpy() != 0)
                bar.advance()
        return np.array(selected)

    def _random_half(self, rng: np.random.Generator) -> Rows:
        """Half of each label's groups, or of its rows if there are no groups."""
        units = self.rows if self.groups is None else self.groups
        chosen = np.zeros(len(self.rows), dtype=bool)
        for code in range(len(self.names)):
            has_label = self.codes == code
            own_units = np.unique(units[has_label])
            half = rng.permutation(own_units)[: (len(own_units) + 1) // 2]
            chosen |= has_label & np.isin(units, half)
        return self.rows[chosen]

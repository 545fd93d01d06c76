"""A user's table, with the way to split it, fit it and score the fits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Literal

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed

from blocknorm.comparison import cautions
from blocknorm.comparison.data import Data
from blocknorm.comparison.drift import drifts, errors_wander, only_follows
from blocknorm.comparison.findings import BASELINE, MERE_DRIFT, POOLED
from blocknorm.comparison.pooled import pooled_slopes
from blocknorm.comparison.splits import Splits
from blocknorm.comparison.stability import Halves, select
from blocknorm.comparison.training import Training
from blocknorm.core.arguments import Array, Mask, whole
from blocknorm.core.penalties import PENALTIES, PenaltyLike
from blocknorm.core.printing import some, summary
from blocknorm.core.progress import Progress, track
from blocknorm.core.threads import limit_blas_threads
from blocknorm.estimators.cross_validation import Rule
from blocknorm.estimators.folds import Fold
from blocknorm.estimators.sample import Rows
from blocknorm.tables import Table, TableError

type Model = PenaltyLike | Literal["pooled", "mean"]

MODELS: tuple[Model, ...] = (*PENALTIES, POOLED)
FEWEST_FOLDS = 3
MOST_THREADS = 4  # each holds its own copies of the table


@dataclass(frozen=True, repr=False)
class Fitted:
    """A model in the table's own units, from `Study.fit`.

    Attributes
    ----------
    coef, intercept
        With a row for each feature and a column for each task; and one for each task.
    alpha
        The penalty's weight, on the scale on which the model was fitted. It is NaN for
        the pooled regression.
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


class Study:
    """A table, and the way to fit and split it.

    Parameters
    ----------
    table
        From `tables.read_table`. Each pair of a task label and a response is a task.
    folds
        The number of held-out parts, if there is room for so many.
    standardise
        Whether to divide each column by its standard deviation within tasks.
    shuffle
        Whether to hold out random rows, instead of blocks of neighbouring rows. It
        also turns off the guard against fits that only follow a drift.
    grid
        The number of alphas that each search tries. The default is 16, of which the
        last are skipped if they cannot help.
    seed
        Of the shuffling, and of the random halves.

    Attributes
    ----------
    folds
        The positions of each fold's training and test rows.
    held_out, question
        In words, what the folds hold out, and what their errors therefore measure.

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
        grid: int | None = None,
        seed: int = 0,
    ) -> None:
        if shuffle and table.time is not None:
            raise TableError("`time` holds out later rows, so `shuffle` must be off")
        self.table = table
        self.standardise = standardise
        self.grid = grid
        self.seed = seed
        self._data = Data(table)
        self.X = self._data.X
        self.Y = self._data.Y
        self.rows = self._data.rows
        self.codes = self._data.codes  # each row's label, as a number
        self.names = self._data.names  # a task for each label and response

        self._splits = Splits(self._data, shuffle, seed)
        self._folds_wanted = whole("folds", folds, low=FEWEST_FOLDS)
        self.folds = self._splits.outer(self._folds_wanted)
        if len(self.folds) < FEWEST_FOLDS:
            raise self._too_few_rows()
        self._selected: dict[tuple[str, int], Mask] = {}  # kept by `stability`
        self.held_out = self._splits.held_out()
        self.question = self._splits.question()

    def __repr__(self) -> str:
        n, p = self.X.shape
        return (
            f"Study of {n} rows, {p} features and {self.names.size} tasks, "
            f"in {len(self.folds)} folds"
        )

    @cached_property
    def _errors_wander(self) -> bool:
        """To ask for `shuffle` is to say that the rows' order means nothing."""
        return not self._splits.shuffle and errors_wander(self._data)

    def _too_few_rows(self) -> TableError:
        needs = {
            "`task` needs three rows in most tasks": self.table.task,
            "`group` needs three groups, which cut across the tasks": self.table.group,
            "`time` needs tasks with both earlier and later rows": self.table.time,
        }
        set_here = [need for need, column in needs.items() if column is not None]
        advice = "; ".join(set_here) + ". Name such a column in `ignore` instead"
        return TableError(
            "there are too few rows both to hold some out and to choose λ on the rest: "
            + (advice if set_here else "add rows")
        )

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
        return self._data.spread(values, self.rows if rows is None else rows)

    def cautions(self) -> list[str]:
        """What a reader should know about this table before trusting the comparison.

        Examples
        --------
        >>> comparison.Study(datasets.diabetes()).cautions()
        []
        """
        return [
            *cautions.about_columns(self.table, self._data),
            *cautions.about_rows(self._data, self.folds, self._folds_wanted),
            *cautions.about_order(self._data, self._splits.shuffle),
        ]

    def fit(
        self,
        penalty: Model,
        rows: Rows | None = None,
        alpha: float | None = None,
        rule: Rule = "min",
    ) -> Fitted:
        """Impute, standardise, choose alpha and fit, all on some rows alone.

        Parameters
        ----------
        penalty, rule
            As in `BlockLassoCV`. The penalty may also be "pooled", for one ridge
            regression.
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
        training = Training(self._data, rows, self.standardise)
        has_a_choice = alpha is None or penalty == POOLED
        folds = self._splits.inner(rows) if has_a_choice else []
        slopes, alpha = self._slopes(training, folds, penalty, alpha, rule)
        coef, intercepts = training.in_table_units(slopes)
        return Fitted(
            coef=pd.DataFrame(coef, self.table.X.columns, self.names.ravel()),
            intercept=pd.Series(intercepts, self.names.ravel()),
            alpha=alpha,
            predictions=training.predict(slopes, self.rows),
        )

    def _slopes(
        self,
        training: Training,
        folds: list[Fold],
        model: Model,
        alpha: float | None = None,
        rule: Rule = "min",
    ) -> tuple[Array, float]:
        """A model's slopes and alpha. An alpha that is not given is chosen in folds."""
        if model == "mean":
            return training.no_slopes(), np.inf
        if model == "pooled":
            folds = self._splits.whole_tiny_tasks(training.rows) or folds
            return pooled_slopes(training, self._required(folds)), np.nan
        if alpha is None:
            alpha = training.choose_alpha(model, self._required(folds), self.grid, rule)
        return training.solve(model, alpha), alpha

    def _required(self, folds: list[Fold]) -> list[Fold]:
        if not folds:
            raise self._too_few_rows()
        return folds

    def held_out_errors(
        self, penalties: Sequence[Model] = MODELS, *, progress: bool = True
    ) -> pd.DataFrame:
        """Nested cross-validation: a row for each fold, and a column for each model.

        An entry is the squared error as a share of the baseline's, which predicts each
        task's mean. It is averaged over the responses. The study's `question` says what
        it measures. The frame's `attrs` name the models that only follow a drift.

        Parameters
        ----------
        penalties
            The models to compare with the baseline, whose column is "mean". The default
            is the four penalties and "pooled".
        progress
            Whether to show a bar while slow work runs.

        Examples
        --------
        >>> study = comparison.Study(datasets.diabetes(), folds=3)
        >>> study.held_out_errors(["l1"]).mean().round(1).to_dict()
        {'l1': 0.5, 'mean': 1.0}
        """
        models: list[Model] = [*penalties, BASELINE]
        guesses = np.full((len(models), *self.Y.shape), np.nan)
        # Folds that are held out by time can have the same training rows.
        by_training_rows = groupby(self.folds, key=lambda fold: fold.train.tobytes())
        rounds = [list(folds) for _, folds in by_training_rows]

        def fill_in(folds: list[Fold], bar: Progress) -> None:
            training = Training(self._data, folds[0].train, self.standardise)
            inner = self._splits.inner(training.rows)
            test = np.concatenate([fold.test for fold in folds])
            for index, model in enumerate(models):
                slopes, _ = self._slopes(training, inner, model)
                guesses[index, test] = training.predict(slopes, test)
                bar.advance()

        parallel = Parallel(min(cpu_count(), MOST_THREADS), require="sharedmem")
        fits = len(rounds) * len(models)
        with track("cross-validation", fits, progress) as bar, limit_blas_threads():
            parallel(delayed(fill_in)(folds, bar) for folds in rounds)

        errors = pd.DataFrame(self._shares_of_baseline(guesses), columns=models)
        may_drift = drifts(self._data, self.Y) and self._errors_wander
        errors.attrs[MERE_DRIFT] = [
            model
            for model, own in zip(penalties, guesses, strict=False)
            if may_drift and only_follows(self._data, own, self.Y - own)
        ]
        return errors

    def _shares_of_baseline(self, guesses: Array) -> Array:
        """(folds, models) errors, from (models, rows, responses) held-out guesses.

        A fold's error is a sum, so that every scored cell counts alike.
        """
        squares = (guesses - self.Y) ** 2
        sums = np.array([np.nansum(squares[:, test], axis=1) for _, test in self.folds])
        baseline = sums[:, -1].mean(axis=0)
        is_scored = baseline > 0
        if not is_scored.any():
            raise self._too_few_rows()
        return np.asarray((sums[:, :, is_scored] / baseline[is_scored]).mean(axis=2))

    def selections(
        self, penalty: PenaltyLike, draws: int, *, progress: bool = True
    ) -> Mask:
        """Which of the (p, r) coefficients are selected, on each of many random halves.

        The alpha that predicts best admits much noise. So this takes one that a useless
        feature seldom passes, in any task, however many tasks there are. A feature that
        only drifts alongside the responses never counts as selected.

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
        if isinstance(penalty, str) and (penalty, draws) in self._selected:
            return self._selected[penalty, draws].copy()
        return self._select([penalty], draws, progress)[0]

    def _select(
        self, penalties: Sequence[PenaltyLike], draws: int, progress: bool
    ) -> list[Mask]:
        """Each penalty's selections. They share the work of preparing a half."""
        halves = Halves(self._data, self.standardise, self.seed)
        found = []  # (draws, penalties, p, r)
        with track("selections", whole("draws", draws), progress) as bar:
            settings = [(penalty, halves.alpha(penalty)) for penalty in penalties]
            for half in halves.draw(draws):
                found.append([select(half, *setting) for setting in settings])
                bar.advance()
        by_penalty = list(np.swapaxes(found, 0, 1))
        if self._errors_wander:
            for setting, selected in zip(settings, by_penalty, strict=True):
                selected[:, halves.drifting_features(*setting)] = False
        return by_penalty

    def stability(self, draws: int = 100, *, progress: bool = True) -> pd.DataFrame:
        """The share of halves on which each penalty selects each feature, for any task.

        The most stable features come first.

        Parameters
        ----------
        draws, progress
            As in `selections`.

        Examples
        --------
        >>> comparison.Study(datasets.diabetes()).stability(10).loc["bmi"].to_dict()
        {'l1': 1.0, 'linf': 1.0, 'l2': 1.0, 'dirty': 1.0}
        """
        by_penalty = self._select(PENALTIES, draws, progress)
        shares = pd.DataFrame(index=self.table.X.columns.rename("feature"))
        for penalty, selected in zip(PENALTIES, by_penalty, strict=True):
            self._selected[penalty, draws] = selected
            shares[penalty] = selected.any(axis=2).mean(axis=0)
        order = np.lexsort((-shares.mean(axis=1), -shares.max(axis=1)))
        return shares.iloc[order]

"""A table as arrays, and the means and spreads of its columns within tasks."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from blocknorm.core.arguments import Array
from blocknorm.estimators.sample import Rows
from blocknorm.tables import Table, TableError
from blocknorm.tables.columns import counters

MAX_TASKS = 200
MAX_COEFFICIENTS = 250_000
MAX_STACKED_CELLS = 50_000_000


class Data:
    """A task is a pair of a label and a response. With no labels, all rows have one.

    `codes` has each row's label as a number, and `names` a row of tasks for each label.
    """

    def __init__(self, table: Table) -> None:
        self.X: Array = table.X.to_numpy(float, na_value=np.nan)
        self.Y: Array = table.Y.to_numpy(float, na_value=np.nan)
        self.rows: Rows = np.arange(len(self.X))
        self.groups = None if table.group is None else _numbered(table.group, "group")
        self.time = None if table.time is None else table.time.to_numpy(float)

        self.codes: Rows = np.zeros_like(self.rows)
        self.labels: list[str] | None = None
        self.names: NDArray[Any] = np.array([list(table.Y)])
        if table.task is not None:
            self.codes = _numbered(table.task, "task")
            self.labels = [str(label) for label in table.task.unique()]
            self.names = np.array(
                [[f"{y} [{label}]" for y in table.Y] for label in self.labels]
            )
        # The rows label by label, and in the order of time, or else of the file.
        when = self.rows if self.time is None else self.time
        self.order: Rows = np.lexsort((when, self.codes))
        # Whether each task needs its own copy of its rows.
        self.is_stacked = self.labels is not None or bool(np.isnan(self.Y).any())

        time = [] if table.time is None else [table.time.name]
        self.counters = [name for name in counters(table.X) if name not in time]
        self.is_counter = table.X.columns.isin(self.counters)
        self._require_within_limits()
        self._require_values(table)

    def _require_within_limits(self) -> None:
        p = self.X.shape[1]
        r = self.names.size
        if r > MAX_TASKS or r * p > MAX_COEFFICIENTS:
            raise TableError(
                f"{r:,} tasks with {p:,} features pass the limit of {MAX_TASKS} tasks "
                f"or {MAX_COEFFICIENTS:,} coefficients: check `task` and `ignore`, "
                "or use BlockLassoCV"
            )
        if self.is_stacked and self.Y.size * p > MAX_STACKED_CELLS:
            raise TableError(
                "with task labels or missing responses, the limit of rows × responses "
                f"× features is {MAX_STACKED_CELLS:,}: name fewer responses"
            )

    def _require_values(self, table: Table) -> None:
        if np.isinf(self.X).any() or np.isinf(self.Y).any():
            raise TableError("the table has an infinite value: correct it, or use NaN")
        if self.time is not None and not np.isfinite(self.time).all():
            raise TableError("every row needs a time")
        constant = table.Y.columns[~(self.spread(self.Y, self.rows) > 0)]
        if len(constant):
            raise TableError(
                f"the response {constant[0]!r} is constant, or is so within every task"
            )

    def means(self, values: Array, rows: Rows) -> Array:
        """Each label's means over some rows, with NaN where it has no value there."""
        codes = self.codes[rows]
        frame = pd.DataFrame(values[rows], copy=False)
        every_label = range(len(self.names))
        # Taking off a first value makes the mean of a constant column exact.
        first = frame.groupby(codes).first().reindex(every_label).to_numpy()
        rest = (frame - first[codes]).groupby(codes).mean().reindex(every_label)
        return np.asarray(first + rest.to_numpy())

    def centred(self, values: Array, rows: Rows) -> Array:
        """Some rows of `values`, less their label's mean."""
        return np.asarray(values[rows] - self.means(values, rows)[self.codes[rows]])

    def spread(self, values: Array, rows: Rows) -> Array:
        return root_mean_square(self.centred(values, rows))

    def steps(self, values: Array) -> Array:
        """The change from each row to the next with its label, unless in its group."""
        is_step = np.diff(self.codes[self.order]) == 0
        if self.groups is not None:
            is_step &= np.diff(self.groups[self.order]) != 0
        return np.asarray(np.diff(values[self.order], axis=0)[is_step])


def root_mean_square(values: Array) -> Array:
    """Of each column, passing over NaN. A column with no value gives zero."""
    count = np.maximum(1, (~np.isnan(values)).sum(axis=0))
    return np.asarray(np.sqrt(np.nansum(values**2, axis=0) / count))


def _numbered(labels: "pd.Series[Any]", role: str) -> Rows:
    if labels.isna().any():
        raise TableError(f"every row needs a `{role}` label")
    return pd.factorize(labels)[0]

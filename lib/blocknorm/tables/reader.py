"""The table reader: from a file, through its header and its cells, to a `Table`."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from blocknorm.core.printing import some
from blocknorm.tables import columns, workbooks
from blocknorm.tables.cells import (
    MISSING_NUMBER,
    are_among,
    read_labels,
    refuse_stand_ins,
)
from blocknorm.tables.csv_files import read_csv
from blocknorm.tables.header import key, repeated
from blocknorm.tables.layout import lay_out
from blocknorm.tables.numbers import read_numbers
from blocknorm.tables.sheet import require_readable
from blocknorm.tables.table import Table, TableError
from blocknorm.tables.times import read_times

SUMMARY_WORDS = {"total", "totals", "grand total", "sum", "mean", "average"}


def read_table(
    file: str | PathLike[str],
    response: str | Sequence[str],
    task: str | None = None,
    ignore: str | Sequence[str] = (),
    *,
    group: str | None = None,
    time: str | None = None,
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Table:
    """Read a CSV or .xlsx file. Every column that is given no other role is a feature.

    The header is the first row with the named columns, whatever their letter case and
    spacing. Categories become indicator columns, and missing cells NaN. The table's
    `notes` list all that was left out or changed. A file that cannot be read beyond
    doubt raises a `TableError`.

    Parameters
    ----------
    file
        Its path.
    response
        The column or columns to predict.
    task
        A column of labels. Each pair of a label and a response is a task.
    ignore
        Columns to leave out.
    group
        A column whose values must not straddle a split, such as the patient.
    time
        A column of numbers or dates, by which later rows are held out. It is a feature
        too, unless it is also in `ignore`.
    separator
        By default the first of comma, semicolon, tab, bar and space to give a header.
    decimal
        The decimal mark. It is asked for if a number has two readings.
    encoding
        Of a CSV file. It is never guessed.
    sheet
        Of a workbook. It is asked for if several have the named columns.

    Examples
    --------
    >>> with open("trial.csv", "w") as file:
    ...     print("site;dose;score", "Bern;0,5;1", "Oslo;1,5;2", sep="\\n", file=file)
    >>> tables.read_table("trial.csv", response="score", task="site")
    Table of 2 rows
      features (1): 'dose'
      responses (1): 'score'
      task labels (2): 'Bern', 'Oslo'
    """
    path = Path(file).expanduser()
    responses = _as_list(response)
    labels = [name for name in (task, group) if name]
    times = [time] if time else []
    ignored = [name for name in _as_list(ignore) if key(name) not in map(key, times)]
    time_is_ignored = len(ignored) < len(_as_list(ignore))
    named = responses + labels + times
    require_readable(path)
    _require_one_role_each(responses, named + ignored)

    if path.suffix.lower() in workbooks.SUFFIXES:
        contents = workbooks.read_workbook(path, named, sheet)
    else:
        contents = read_csv(path, named, separator, encoding)
    notes = contents.notes
    cells, ends_early = lay_out(contents, named, ignored, notes)
    responses = _as_spelt(cells, responses)
    labels = _as_spelt(cells, labels)
    times = _as_spelt(cells, times)

    refuse_stand_ins(cells)
    cells = _with_a_response(cells, responses, notes)
    _require_whole_rows(ends_early[cells.index])
    numbers = read_numbers(cells.drop(columns=labels), decimal, contents.separator)
    _refuse_summary_row(cells, numbers)

    features = numbers.columns.drop(responses + times)
    X = columns.read_features(cells[features], numbers[features], notes)
    Y = columns.read_responses(cells[responses], numbers[responses])
    X = _without_idle_columns(X, notes)
    when = read_times(cells[times], numbers[times[0]], notes) if time else None
    if when is not None and not time_is_ignored:
        X = pd.concat([X, when], axis=1)
    if X.columns.empty:
        raise TableError("the table needs at least one column that is a feature")
    _note_gaps(X, Y, notes)
    task_labels = read_labels(cells, labels[0]) if task else None
    group_labels = read_labels(cells, labels[-1]) if group else None
    return Table(X, Y, task_labels, group_labels, tuple(notes), when)


def _as_list(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _require_one_role_each(responses: list[str], every_name: list[str]) -> None:
    if not responses:
        raise TableError("set `response` to the column or columns to predict")
    if twice := repeated(every_name):
        raise TableError(
            f"{some(twice)} is named twice among `response`, `task`, `group`, `time` "
            "and `ignore`"
        )


def _as_spelt(cells: pd.DataFrame, names: list[str]) -> list[str]:
    """The names as the file spells them."""
    spelling = {key(name): name for name in cells.columns}
    return [spelling[key(name)] for name in names]


def _with_a_response(
    cells: pd.DataFrame, responses: list[str], notes: list[str]
) -> pd.DataFrame:
    is_missing = pd.DataFrame(
        are_among(cells[responses], MISSING_NUMBER), cells.index, responses
    )
    for name in responses:
        if is_missing[name].all():
            raise TableError(f"the response {name!r} has no values: choose another")
    has_none = is_missing.all(axis=1)
    if has_none.any():
        rows = some(cells.index[has_none].tolist())
        notes.append(f"Rows with no response are left out: {rows}.")
    return cells.loc[~has_none]


def _require_whole_rows(ends_early: "pd.Series[bool]") -> None:
    """A short row does not say which of its cells is missing."""
    if ends_early.any():
        raise TableError(
            f"row {ends_early.idxmax()} has fewer cells than the header. Add a "
            "separator for each cell that is missing, or delete the row"
        )


def _refuse_summary_row(cells: pd.DataFrame, numbers: pd.DataFrame) -> None:
    """Refuse a last row that is called a total or a mean, or whose numbers are."""
    if len(cells) <= 3:
        return
    filled = numbers.loc[:, numbers.iloc[-1].notna()]
    last = filled.iloc[-1]
    above = filled.iloc[:-1]
    is_sum = last.any() and np.allclose(above.sum(), last, rtol=1e-3, atol=0)
    is_mean = len(last) > 2 and (abs(above.mean() - last) < above.std() / 100).all()
    has_the_word = cells.loc[:, are_among(cells.tail(1), SUMMARY_WORDS)[0]]
    is_called_one = (are_among(has_the_word, SUMMARY_WORDS).sum(axis=0) == 1).any()
    if is_sum or is_mean or is_called_one:
        raise TableError(
            f"row {cells.index[-1]} is the total or the mean of the rows above it: "
            "delete it"
        )


def _without_idle_columns(X: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """The features less those that are empty, or that only number the rows."""
    empty = X.columns[X.isna().all()].tolist()
    if empty:
        notes.append(f"Columns with no values are left out: {some(empty, 30)}.")
    counters = columns.counters(X)
    if counters:
        notes.append(
            f"A row counter is not a feature, and is left out: {some(counters)}. "
            "If it is the time, name it as `time`."
        )
    X = X.drop(columns=empty + counters)
    columns.refuse_ids(X)
    return X


def _note_gaps(X: pd.DataFrame, Y: pd.DataFrame, notes: list[str]) -> None:
    remedies = (
        (X, "features are imputed, by their task's mean in the training rows"),
        (Y, "responses leave their row out of that task only"),
    )
    for values, remedy in remedies:
        gaps = values.isna().sum()
        if gaps.any():
            where = some(gaps.index[gaps > 0])
            notes.append(f"Missing {remedy}: {gaps.sum():,} in {where}.")

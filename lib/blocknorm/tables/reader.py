"""The table reader: from a file, through its header and its cells, to a `Table`."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from blocknorm.core.printing import some
from blocknorm.tables import files
from blocknorm.tables.cells import read_labels, read_numbers, refuse
from blocknorm.tables.header import find_header, key, repeated, tidy
from blocknorm.tables.table import Table, TableError


def read_table(
    file: str | PathLike[str],
    response: str | Sequence[str],
    task: str | None = None,
    ignore: str | Sequence[str] = (),
    *,
    group: str | None = None,
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Table:
    """Read a CSV or .xlsx file. Every column that is given no other role is a feature.

    The header is the first row with the named columns, whatever their letter case and
    spacing. A file that cannot be read beyond doubt raises a `TableError`.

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
    separator
        The default is the first of comma, semicolon, tab and bar that gives a header.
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
    ignored = _as_list(ignore)
    label_columns = [name for name in (task, group) if name]
    named = responses + label_columns
    files.require_readable(path)
    _require_one_role_each(responses, named + ignored)

    notes = []
    if path.suffix.lower() in files.WORKBOOK_SUFFIXES:
        contents = files.read_workbook(path, named, sheet, decimal or ".")
        notes.append(f"Only the sheet {contents.sheet!r} is read.")
    else:
        contents = files.read_csv(path, named, separator, encoding)
    cells = _from_header_on(contents.cells, named, notes)
    cells = _without_ignored(cells, ignored, notes)
    cells = _complete_body(cells, named)

    labels = _as_spelt(cells, label_columns)
    numbers = read_numbers(cells.drop(columns=labels), decimal, contents.separator)
    _refuse_totals(numbers)
    responses = _as_spelt(cells, responses)
    return Table(
        X=numbers.drop(columns=responses),
        Y=numbers[responses],
        task=read_labels(cells, labels[0]) if task else None,
        group=read_labels(cells, labels[-1]) if group else None,
        notes=tuple(notes),
    )


def _as_list(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _require_one_role_each(responses: list[str], every_name: list[str]) -> None:
    if not responses:
        raise TableError("set `response` to the column or columns to predict")
    if twice := repeated(every_name):
        raise TableError(
            f"{some(twice)} is named twice among `response`, `task`, `group` "
            "and `ignore`"
        )


def _as_spelt(cells: pd.DataFrame, names: list[str]) -> list[str]:
    """The names as the file spells them."""
    spelling = {key(name): name for name in cells.columns}
    return [spelling[key(name)] for name in names]


def _from_header_on(
    cells: pd.DataFrame, names: list[str], notes: list[str]
) -> pd.DataFrame:
    """The header and the rows under it, with named columns and the file's numbers."""
    header = find_header(cells, names) or 0
    if header:
        notes.append(f"The header is row {header + 1}; the rows above it are not used.")
    cells = cells.fillna("").map(str.strip).set_axis(range(1, len(cells) + 1))
    cells = cells.iloc[header:]
    cells = cells.loc[:, (cells != "").any()]  # no name and no cell: not a column

    headings = zip(cells.columns.astype(int), cells.iloc[0], strict=True)
    columns = [tidy(text) or f"column {position + 1}" for position, text in headings]
    if twice := repeated(columns):
        raise TableError(f"more than one column is called {some(twice)}: rename them")
    cells = cells.set_axis(columns, axis=1)

    blank = (cells == "").all(axis=1)
    if blank.any():
        notes.append(f"Blank rows are skipped: {some(cells.index[blank])}.")
    return cells[~blank]


def _without_ignored(
    cells: pd.DataFrame, ignored: list[str], notes: list[str]
) -> pd.DataFrame:
    known = set(map(key, cells.columns))
    if unknown := [name for name in ignored if key(name) not in known]:
        raise TableError(
            f"`ignore` has {some(unknown)}, "
            f"but the columns are {some(cells.columns, 30)}"
        )
    columns = _as_spelt(cells, ignored)
    if columns:
        notes.append(f"Ignored columns: {some(columns, len(columns))}.")
    return cells.drop(columns=columns)


def _complete_body(cells: pd.DataFrame, named: list[str]) -> pd.DataFrame:
    """The rows under the header. Each cell must be filled, and have a heading."""
    has_no_heading = (cells.iloc[0] == "").to_numpy()
    body = cells.iloc[1:]
    is_empty = (body == "").to_numpy()
    refuse(
        body,
        ~is_empty & has_no_heading,
        "has no heading. Give it one, name it in `ignore`, "
        "or check the row for a stray separator",
    )
    if not len(body) or body.shape[1] == len(named):
        raise TableError(
            "the table needs rows under its header, "
            "and at least one column that is a feature"
        )
    problem = "is empty. Fill it, delete its row, or name its column in `ignore`"
    refuse(body, is_empty, problem)
    return body


def _refuse_totals(numbers: pd.DataFrame) -> None:
    last = numbers.iloc[-1]
    totals = numbers.iloc[:-1].sum()
    if len(numbers) > 3 and last.any() and np.allclose(totals, last, rtol=1e-3, atol=0):
        raise TableError(
            f"row {numbers.index[-1]} is the total of the rows above it: delete it"
        )

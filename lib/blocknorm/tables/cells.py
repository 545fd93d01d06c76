"""Blank cells, broken cells and labels. A bad cell is named by row and column."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from blocknorm.core.arguments import Mask
from blocknorm.core.printing import some
from blocknorm.tables.header import key, tidy
from blocknorm.tables.sheet import NO_SAVED_VALUE
from blocknorm.tables.table import TableError

MISSING = {"", "na", "n/a", "#n/a", "#na", "<na>", "nan", "null", "?"}
# Among words, these could be a category's name.
MISSING_NUMBER = MISSING | {"none", "missing", "n.a.", ".", "..", "-", "--", "–", "—"}
FORMULA_ERRORS = {"#div/0!", "#name?", "#null!", "#num!", "#ref!", "#value!"}
DITTO_MARKS = {'"', "''", "“", "”", "″", "〃", "ditto"}
LONGEST_QUOTE = 30  # characters of a cell that a message shows


def are_among(cells: pd.DataFrame, words: Collection[str]) -> Mask:
    """Which cells are one of some lower-case words, in any letter case."""
    codes, distinct = pd.factorize(cells.to_numpy().ravel())
    found = np.array([str(cell).lower() in words for cell in distinct], dtype=bool)
    return found[codes].reshape(cells.shape)


def refuse(cells: pd.DataFrame, flags: ArrayLike, problem: str) -> None:
    """Name the first of the flagged cells, if there is one."""
    bad = np.asarray(flags, dtype=bool).reshape(cells.shape)
    if not bad.any():
        return
    row, column = np.argwhere(bad)[0]
    where = f"row {cells.index[row]}, column {cells.columns[column]!r}"
    if bad.sum() > 1:
        columns = cells.columns[np.flatnonzero(bad.any(axis=0))]
        where += f" ({bad.sum()} such cells, in {some(columns)})"
    cell = str(cells.iat[row, column])
    is_blank = cell in ("", NO_SAVED_VALUE)
    quoted = "the cell" if is_blank else repr(cell[:LONGEST_QUOTE])
    raise TableError(f"{where}: {quoted} {problem}")


def refuse_stand_ins(cells: pd.DataFrame) -> None:
    """Refuse the cells that stand for a value which the file does not hold."""
    problems = {
        "is a formula with no saved value. Open the workbook in Excel or LibreOffice, "
        "and save it": {NO_SAVED_VALUE},
        "is a formula's error. Mend it, or empty the cell": FORMULA_ERRORS,
        "is a ditto mark. Write out what it stands for": DITTO_MARKS,
    }
    if are_among(cells, set().union(*problems.values())).any():
        for problem, words in problems.items():
            refuse(cells, are_among(cells, words), problem)


def read_labels(cells: pd.DataFrame, name: str) -> "pd.Series[Any]":
    """A column of labels, each of which must be there, and be spelt in one way."""
    refuse(cells[[name]], cells[name] == "", "is empty. Fill it, or delete its row")
    labels = cells[name].map(tidy)
    first_spelling = labels.groupby(labels.map(key)).transform("first")
    problem = "differs from an earlier label only in letter case: spell them alike"
    refuse(cells[[name]], labels != first_spelling, problem)
    return labels

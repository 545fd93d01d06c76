"""From cells of text to numbers and labels. A bad cell is named by row and column."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from blocknorm.core.printing import some
from blocknorm.tables.header import key, tidy
from blocknorm.tables.table import TableError

Texts: TypeAlias = "pd.Series[str]"
Flags: TypeAlias = "pd.Series[bool]"

PLAIN_NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
OTHER_MARK = {".": ",", ",": "."}
AMBIGUOUS = "has two readings: set `decimal` to . or ,"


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
    cell = cells.iat[row, column]
    raise TableError(f"{where}: {repr(cell) if cell else 'the cell'} {problem}")


def read_numbers(
    cells: pd.DataFrame, decimal: str | None, separator: str | None
) -> pd.DataFrame:
    """Cells as floats. Whether a mark is for decimals or thousands is never guessed."""
    text = pd.Series(cells.to_numpy().ravel(), dtype=str).str.replace("\u2212", "-")
    if decimal is None:
        decimal = _proven_decimal(cells, text, separator)
    elif decimal not in OTHER_MARK:
        raise TableError(f"`decimal` must be . or , got {decimal!r}")

    thousands = OTHER_MARK[decimal]
    text = text.mask(_has_thousands(text, thousands), text.str.replace(thousands, ""))
    readable = ~text.str.contains(thousands, regex=False)
    text = text.str.replace(decimal, ".")
    readable &= text.str.fullmatch(PLAIN_NUMBER)
    values = text.where(readable, "nan").astype(float).to_numpy().reshape(cells.shape)
    problem = "is not a number. Correct it, or name its column in `ignore`"
    refuse(cells, ~np.isfinite(values), problem)
    return pd.DataFrame(values, cells.index, cells.columns)


def _has_thousands(text: Texts, mark: str) -> Flags:
    """Which cells could use this mark between thousands, as 1,234 or 1,234.5 do."""
    decimals = rf"(?:[^{mark}\d]\d*)?"
    return text.str.fullmatch(rf"[+-]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+{decimals}")


def _has_decimals(text: Texts, mark: str) -> Flags:
    """Which cells could use this mark before decimals, and use no other."""
    return text.str.fullmatch(rf"[+-]?\d*[{mark}]\d+(?:[eE][+-]?\d+)?")


def _proven_decimal(cells: pd.DataFrame, text: Texts, separator: str | None) -> str:
    """The decimal mark that the cells prove. A cell left in doubt is refused."""
    decimals = {mark: _has_decimals(text, mark) for mark in ".,"}
    thousands = {mark: _has_thousands(text, mark) for mark in ".,"}
    both = text.str.contains(",", regex=False) & text.str.contains(".", regex=False)

    def is_proven(mark: str) -> bool:
        only_reading = decimals[mark] & ~thousands[mark]  # as in 0.5
        after_thousands = both & thousands[OTHER_MARK[mark]]  # as in 1,234.5
        return bool((only_reading | after_thousands).any())

    decimal = "," if is_proven(",") and not is_proven(".") else "."
    other = OTHER_MARK[decimal]
    refuse(cells, ~both & (decimals[other] | thousands[other]), AMBIGUOUS)
    if separator not in (",", None) and not is_proven("."):  # it may be a European file
        refuse(cells, decimals["."], AMBIGUOUS)
    return decimal


def read_labels(cells: pd.DataFrame, name: str) -> "pd.Series[Any]":
    """A column of labels, each of which must be spelt in one way."""
    labels = cells[name].map(tidy)
    first_spelling = labels.groupby(labels.map(key)).transform("first")
    problem = "differs from an earlier label only in letter case: spell them alike"
    refuse(cells[[name]], labels != first_spelling, problem)
    return labels

"""From cells to numbers. Whether a mark is for decimals or thousands is not guessed."""

import math
import re

import numpy as np
import pandas as pd

from blocknorm.core.arguments import Array
from blocknorm.tables.cells import refuse
from blocknorm.tables.sheet import Cell
from blocknorm.tables.table import TableError

OTHER_MARK = {".": ",", ",": "."}
SPACES = " \u00a0\u202f'’"  # which some countries put between thousands
AMBIGUOUS = "has two readings: set `decimal` to . or ,"


def _spelling(decimal: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{OTHER_MARK[decimal]}{SPACES}]\d{{3}})+"
    size = rf"(?:\d+|{grouped})(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return re.compile(rf"[+\u2212-]?(?:{size})(?:[eE][+-]?\d+)?", re.ASCII)


def _read_with(decimal: str, cells: list[Cell]) -> Array:
    """Each cell's value if this is the decimal mark, or else NaN."""
    spelling = _spelling(decimal)
    to_python = str.maketrans(f"{decimal}\u2212", ".-", OTHER_MARK[decimal] + SPACES)

    def read(cell: Cell) -> float:
        if isinstance(cell, float):
            return cell
        return (
            float(cell.translate(to_python)) if spelling.fullmatch(cell) else math.nan
        )

    values = np.fromiter(map(read, cells), float, len(cells))
    return np.where(np.isfinite(values), values, np.nan)


def read_numbers(
    cells: pd.DataFrame, decimal: str | None, separator: str | None
) -> pd.DataFrame:
    """The cells as floats, with NaN for each that is not a number."""
    if decimal is not None and decimal not in OTHER_MARK:
        raise TableError(f"`decimal` must be . or , got {decimal!r}")
    codes, distinct = pd.factorize(cells.to_numpy().ravel())
    readings = {
        mark: _read_with(mark, distinct.tolist())[codes].reshape(cells.shape)
        for mark in OTHER_MARK
    }
    decimal = decimal or _proven_decimal(cells, readings, separator)

    values = readings[decimal]
    other = OTHER_MARK[decimal]
    refuse(
        cells,
        np.isnan(values) & ~np.isnan(readings[other]),
        f"is not a number, as the decimal mark is {decimal!r}. Correct it, "
        "or name its column in `ignore`",
    )
    return pd.DataFrame(values, cells.index, cells.columns)


def _proven_decimal(
    cells: pd.DataFrame, readings: dict[str, Array], separator: str | None
) -> str:
    """The mark that most cells prove, as 0.5 does. A cell left in doubt is refused."""
    is_number = {mark: ~np.isnan(values) for mark, values in readings.items()}
    proofs = {
        mark: (is_number[mark] & ~is_number[other]).sum()
        for mark, other in OTHER_MARK.items()
    }
    decimal = "," if proofs[","] > proofs["."] else "."

    # Of two readings, the one that takes the mark for decimals is the smaller.
    taken = abs(readings[decimal])
    rejected = abs(readings[OTHER_MARK[decimal]])
    refuse(cells, taken > rejected, AMBIGUOUS)
    may_be_european = separator not in (",", None)
    if may_be_european and not proofs[decimal]:
        refuse(cells, taken < rejected, AMBIGUOUS)
    return decimal

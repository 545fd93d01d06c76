"""A column of times, which may be numbers or dates."""

import re
import warnings

import pandas as pd
from pandas.tseries.api import guess_datetime_format

from blocknorm.tables.cells import refuse

NOT_A_TIME = (
    "is not a time like the others. Write them all as numbers, or all as dates such "
    "as 2024-12-31"
)


def read_times(
    cells: pd.DataFrame, numbers: "pd.Series[float]", notes: list[str]
) -> "pd.Series[float]":
    """One column's numbers, or its dates as days since the earliest."""
    refuse(cells, cells == "", "is empty. Fill it, or delete its row")
    if numbers.notna().mean() >= 0.5:
        refuse(cells, numbers.isna(), NOT_A_TIME)
        return numbers

    texts = cells.iloc[:, 0].astype(str)
    readings = [
        pd.to_datetime(texts, format=layout, errors="coerce", utc=True)
        for layout in _layouts(texts.iloc[0])
    ]
    dates = max(readings, key=lambda reading: reading.count())
    refuse(cells, dates.isna(), NOT_A_TIME)
    for rival in readings:
        if rival.notna().all():
            problem = "could have the day or the month first. Write dates as 2024-12-31"
            refuse(cells, rival != dates, problem)
    notes.append(f"The dates in {texts.name!r} count as days since the earliest.")
    return (dates - dates.min()).dt.total_seconds() / (24 * 60 * 60)


def _layouts(example: str) -> list[str]:
    """The formats that a column with this date could have."""
    with warnings.catch_warnings(action="ignore"):  # that `dayfirst` was not followed
        guesses = [guess_datetime_format(example, first) for first in (False, True)]
    # A date that starts with its year goes on with its month.
    layouts = [guess for guess in guesses if guess and not re.match("%Y.?%d", guess)]
    return ["ISO8601", *layouts]

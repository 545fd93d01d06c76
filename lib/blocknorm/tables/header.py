"""Finding a table's header, and matching names whatever their case and spacing."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

import pandas as pd

from blocknorm.core.printing import some
from blocknorm.tables.table import TableError

HEAD = 50  # the header must be among this many first rows


def tidy(text: str) -> str:
    """Text with plain spacing, and one spelling for each accented letter."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def key(text: str) -> str:
    """What two spellings of one name have in common."""
    return tidy(text).casefold()


def repeated(names: Iterable[str]) -> list[str]:
    return [name for name, times in Counter(map(key, names)).items() if times > 1]


def _first_rows(cells: pd.DataFrame) -> list[list[str]]:
    """The cells that are not blank, in each row that could be the header."""
    rows = cells.head(HEAD).fillna("").to_numpy()
    return [[cell for cell in row if cell.strip()] for row in rows]


def find_header(cells: pd.DataFrame, names: list[str]) -> int | None:
    """The first row that has every one of `names`, and more than one cell."""
    wanted = set(map(key, names))
    for index, row in enumerate(_first_rows(cells)):
        if wanted <= set(map(key, row)) and len(row) > 1:
            return index
    return None


def no_header(
    heads: Iterable[pd.DataFrame], names: list[str], advice: str
) -> TableError:
    """The error for a file in which no way of reading it gave a header."""
    wanted = set(map(key, names))

    def likeness(row: list[str]) -> tuple[int, int]:
        return len(wanted & set(map(key, row))), len(row)

    rows = [row for head in heads for row in _first_rows(head)]
    likeliest: list[str] = max(rows, key=likeness, default=[])
    return TableError(
        f"none of the first {HEAD} rows is a header with {some(names)}. "
        f"The likeliest has {some(likeliest, 30) or 'no cells'}. "
        f"Check `response`, `task` and `group`, or set {advice}"
    )

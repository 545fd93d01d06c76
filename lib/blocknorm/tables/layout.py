"""From a sheet's scattered cells to a rectangle with named columns."""

import numpy as np
import pandas as pd

from blocknorm.core.printing import some
from blocknorm.tables.header import ID_HEADING, find_header, key, repeated, tidy
from blocknorm.tables.sheet import NO_SAVED_VALUE, Row, Sheet, require_small
from blocknorm.tables.table import TableError

OVER_ROW_NAMES = ("", "rownames", "row.names", "unnamed: 0")  # as R and pandas write


def lay_out(
    sheet: Sheet, named: list[str], ignored: list[str], notes: list[str]
) -> tuple[pd.DataFrame, "pd.Series[bool]"]:
    """The cells under the header, by the file's row numbers, and which rows end early.

    Row names and ignored columns are left out.
    """
    header = find_header(sheet, named) or 1
    if header > 1:
        notes.append(f"The header is row {header}; the rows above it are not used.")
    body = {number: row for number, row in sheet.rows.items() if number > header}
    if not body:
        raise TableError("the table has no rows under its header")
    if max(body) - header > len(body):
        blank = np.setdiff1d(np.arange(header + 1, max(body)), list(body))
        notes.append(f"Blank rows are skipped: {some(blank.tolist())}.")

    headings = {column: tidy(cell) for column, cell in sheet.rows[header].items()}
    if _header_starts_late(sheet, header, body):
        headings = {column + 1: name for column, name in headings.items()}
    columns = sorted(set(headings).union(*body.values()))
    names = {column: headings.get(column, f"column {column}") for column in columns}
    if twice := repeated(names.values()):
        raise TableError(f"more than one column is called {some(twice)}: rename them")

    names = _without_ignored(names, ignored, notes)
    first = columns[0]
    heading = key(headings.get(first, ""))
    is_free = first in names and heading not in map(key, named)
    if is_free and heading in OVER_ROW_NAMES and _are_row_names(body, first):
        called = f"is headed {names[first]!r}" if heading else "has no heading"
        notes.append(f"The first column {called}. It is left out, as row names.")
        del names[first]
    _require_headings(body, names, headings)

    require_small(len(body) * len(names))
    grid = [[row.get(column, "") for column in names] for row in body.values()]
    cells = pd.DataFrame(np.array(grid, dtype=object), dtype=object)
    cells = cells.set_axis(list(body)).set_axis(list(names.values()), axis=1)
    last = max(names)
    ends_early = [sheet.lengths.get(number, last) < last for number in body]
    return cells, pd.Series(ends_early, cells.index)


def _header_starts_late(sheet: Sheet, header: int, body: dict[int, Row]) -> bool:
    """Whether the file is as R writes it, with no cell in the header for row names."""
    if sheet.separator is None:
        return False
    width = sheet.lengths[header] + 1
    first_heading = sheet.rows[header].get(1)
    return (
        first_heading is not None
        and not ID_HEADING.fullmatch(str(first_heading))  # it would fit unshifted too
        and all(sheet.lengths[number] == width for number in body)
        and any(width in row for row in body.values())
        and _are_row_names(body, 1)
    )


def _are_row_names(body: dict[int, Row], column: int) -> bool:
    """Whether a column has a different word or whole number in every row."""
    cells = {str(row.get(column, "")) for row in body.values()}
    are_names = all(cell.isdigit() or any(map(str.isalpha, cell)) for cell in cells)
    return are_names and len(cells) == len(body)


def _without_ignored(
    names: dict[int, str], ignored: list[str], notes: list[str]
) -> dict[int, str]:
    column_of = {key(name): column for column, name in names.items()}
    if unknown := [name for name in ignored if key(name) not in column_of]:
        raise TableError(
            f"`ignore` has {some(unknown)}, "
            f"but the columns are {some(names.values(), 30)}"
        )
    dropped = {column_of[key(name)] for name in ignored}
    if dropped:
        spelt = [names[column] for column in sorted(dropped)]
        notes.append(f"Ignored columns: {some(spelt, len(spelt))}.")
    return {column: name for column, name in names.items() if column not in dropped}


def _require_headings(
    body: dict[int, Row], names: dict[int, str], headings: dict[int, str]
) -> None:
    for column, name in names.items():
        if name == NO_SAVED_VALUE:
            raise TableError(
                f"the heading of column {column} is a formula with no saved value: "
                "type the name in"
            )
        if column not in headings:
            number = next(number for number, row in body.items() if column in row)
            raise TableError(
                f"row {number} has a cell in column {column}, which has no heading. "
                "If a stray separator pushed it there, remove that. Otherwise delete "
                "the cell, or give its column a heading"
            )

"""Every cell of a CSV file or a workbook, as text."""

from io import StringIO
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import pandas as pd

from blocknorm.core.printing import some
from blocknorm.tables.header import HEAD, find_header, key, no_header
from blocknorm.tables.table import TableError

MAX_BYTES = 10_000_000
MAX_CELLS = 500_000
SEPARATORS = (",", ";", "\t", "|")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
AS_TEXT: dict[str, Any] = {"header": None, "dtype": str, "na_filter": False}


class Contents(NamedTuple):
    cells: pd.DataFrame
    separator: str | None = None  # the one that was used, in a CSV file
    sheet: str | None = None  # the one that was read, in a workbook


def require_readable(path: Path) -> None:
    if not path.is_file():
        raise TableError(f"`file` names no file: {path.absolute()}")
    if path.stat().st_size > MAX_BYTES:
        raise TableError(
            f"{path.name} is larger than the limit of {MAX_BYTES // 10**6} MB: "
            "use BlockLassoCV"
        )


def _require_small(cells: int) -> None:
    if cells > MAX_CELLS:
        raise TableError(
            f"the table has about {cells:,} cells, and the limit is {MAX_CELLS:,}: "
            "use BlockLassoCV"
        )


def read_csv(
    path: Path, names: list[str], separator: str | None, encoding: str
) -> Contents:
    """Read with the first separator that gives a header with these names."""
    try:
        text = path.read_text(encoding).lstrip("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise TableError(
            f"{path.name} is not {encoding} text ({error}): "
            "set `encoding`, as cp1252 or utf-16"
        ) from None

    heads = []
    try:
        for mark in _separators(separator):
            head = _parse(text, mark, rows=HEAD)
            if find_header(head, names) is not None:
                return Contents(_parse(text, mark, rows=None), separator=mark)
            heads.append(head)
    except pd.errors.ParserError as error:
        raise TableError(
            f"pandas cannot read {path.name}: {error}. "
            "Check its quotes, or set `separator`"
        ) from None
    raise no_header(heads, names, "`separator` or `encoding`")


def _separators(given: str | None) -> tuple[str, ...]:
    if given is None:
        return SEPARATORS
    mark = given.replace(r"\t", "\t")
    if len(mark) != 1:
        raise TableError(f"`separator` must be one character, got {mark!r}")
    return (mark,)


def _parse(text: str, separator: str, rows: int | None) -> pd.DataFrame:
    lines = text.split("\n")
    width = 1 + max(line.count(separator) for line in lines)
    _require_small(width * len(lines))
    cells: pd.DataFrame = pd.read_csv(
        StringIO(text),
        sep=separator,
        names=list(range(width)),
        nrows=rows,
        skip_blank_lines=False,
        skipinitialspace=True,
        **AS_TEXT,
    )
    return cells


def read_workbook(
    path: Path, names: list[str], sheet: str | None, decimal: str
) -> Contents:
    """Read the one sheet that has a header with these names."""
    try:
        book = pd.ExcelFile(path, engine="openpyxl")
    except (BadZipFile, KeyError, OSError):
        raise TableError(
            f"{path.name} is not an .xlsx workbook: save it as one, or as CSV"
        ) from None
    with book:
        chosen = _find_sheet(book, names, sheet)
        _require_small(chosen.width * chosen.declared_height)
        rows = MAX_CELLS // chosen.width + 1  # enough to pass the limit, if it does
        cells = pd.read_excel(
            book, chosen.name, header=None, dtype=object, na_filter=False, nrows=rows
        )
    _require_small(cells.size)

    def as_text(cell: object) -> str:
        """A true number is spelt as the numbers stored as text are said to be."""
        return str(cell).replace(".", decimal) if isinstance(cell, float) else str(cell)

    return Contents(cells.fillna("").map(as_text), sheet=chosen.name)


class _Sheet(NamedTuple):
    name: str
    width: int
    declared_height: int


def _find_sheet(book: pd.ExcelFile, names: list[str], wanted: str | None) -> _Sheet:
    every_sheet = [str(name) for name in book.sheet_names]
    allowed = [
        name for name in every_sheet if wanted is None or key(name) == key(wanted)
    ]
    if not allowed:
        raise TableError(f"`sheet` must be one of {some(every_sheet)}, got {wanted!r}")

    workbook: Any = book.book  # openpyxl's
    heads = []
    found = []
    for name in allowed:
        height = workbook[name].max_row or 0  # ask first, for pandas resets it
        head = pd.read_excel(book, name, nrows=HEAD, **AS_TEXT)
        heads.append(head)
        if find_header(head, names) is not None:
            found.append(_Sheet(name, head.shape[1], height))
    if not found:
        raise no_header(heads, names, "`sheet`")
    if len(found) > 1:
        listed = some(sheet.name for sheet in found)
        raise TableError(f"the sheets {listed} all have these columns: set `sheet`")
    return found[0]

"""The cells of an .xlsx workbook.

openpyxl's public interface either pads a sheet to a full rectangle or holds it all in
memory, and its streaming mode leaves out merged and hidden cells. So we drive its
parser, which is why pyproject.toml holds openpyxl to one minor version.
"""

import warnings
from bisect import bisect_left, bisect_right
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

import openpyxl
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from blocknorm.core.printing import some
from blocknorm.tables.header import HEAD, find_header, key, no_header
from blocknorm.tables.sheet import (
    NO_SAVED_VALUE,
    Cell,
    Sheet,
    require_at_most,
    require_small,
)
from blocknorm.tables.table import TableError

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
MAX_UNPACKED_BYTES = 500_000_000
CHUNK_BYTES = 2**24


def read_workbook(path: Path, names: list[str], wanted: str | None) -> Sheet:
    """Read the one sheet that has a header with these names."""
    try:
        _require_few_cells(path)
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # of styles and such
            book = openpyxl.load_workbook(file, read_only=True, keep_links=False)
            with closing(book):
                return _choose_sheet(book.worksheets, names, wanted)
    except PermissionError as error:
        raise TableError(f"{path.name} cannot be opened: {error.strerror}") from None
    except BadZipFile, ZlibError, KeyError, OSError, SyntaxError:
        raise TableError(
            f"{path.name} is not an .xlsx workbook: save it as one, or as CSV"
        ) from None


def _require_few_cells(path: Path) -> None:
    """Count the tags that end a value, which is much faster than parsing them."""
    with ZipFile(path) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
        unpacked = sum(part.file_size for part in parts)
        require_at_most(unpacked, MAX_UNPACKED_BYTES, "bytes, once unpacked")
        cells = 0
        for part in parts:
            with archive.open(part) as xml:
                while chunk := xml.read(CHUNK_BYTES):
                    cells += chunk.count(b"</v>") + chunk.count(b"</is>")
                    require_small(cells)


def _choose_sheet(worksheets: list[Any], names: list[str], wanted: str | None) -> Sheet:
    sheets = {
        worksheet.title: _read_sheet(worksheet)
        for worksheet in worksheets
        if wanted is None or key(worksheet.title) == key(wanted)
    }
    if not sheets:
        titles = some(worksheet.title for worksheet in worksheets)
        raise TableError(f"`sheet` must be one of {titles}, got {wanted!r}")
    found = [title for title, sheet in sheets.items() if find_header(sheet, names)]
    if not found:
        raise no_header(sheets.values(), names, "`sheet`")
    if len(found) > 1:
        raise TableError(
            f"the sheets {some(found)} all have these columns: set `sheet`"
        )
    return sheets[found[0]]


class _Parser(WorkSheetParser):  # type: ignore[misc]
    """Gives a formula's saved value, and tells one that has none from a blank."""

    def parse_cell(self, element: Any) -> Any:
        cell = super().parse_cell(element)
        is_formula = element.find(FORMULA_TAG) is not None
        if is_formula and cell["value"] is None and element.get("t") != "str":
            cell["value"] = NO_SAVED_VALUE
        return cell


def _read_sheet(worksheet: Any) -> Sheet:
    sheet = Sheet(notes=[f"Only the sheet {worksheet.title!r} is read."])
    book = worksheet.parent
    filled = 0
    with worksheet._get_source() as xml:
        parser = _Parser(
            xml,
            worksheet._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
            timedelta_formats=book._timedelta_formats,
        )
        for number, parsed in parser.parse():
            cells = ((cell["column"], _as_cell(cell["value"])) for cell in parsed)
            if row := {column: cell for column, cell in cells if cell != ""}:
                sheet.rows[number] = row
                filled += len(row)
                require_small(filled, len(sheet.rows))
    _note_hidden(sheet, parser)
    if parser.merged_cells:
        _fill_merged_downwards(sheet, parser.merged_cells.mergeCell)
        _qualify_subheadings(sheet, parser.merged_cells.mergeCell)
    return sheet


def _as_cell(value: object) -> Cell:
    if isinstance(value, float):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else str(value).strip()


def _note_hidden(sheet: Sheet, parser: _Parser) -> None:
    def hidden(dimensions: dict[str, dict[str, str]]) -> list[dict[str, str]]:
        return [
            one for one in dimensions.values() if one.get("hidden") in ("1", "true")
        ]

    rows = [int(row["r"]) for row in hidden(parser.row_dimensions) if "r" in row]
    filled_columns = set().union(*sheet.rows.values())
    columns = [
        get_column_letter(column)
        for run in hidden(parser.column_dimensions)
        for column in range(int(run["min"]), int(run["max"]) + 1)
        if column in filled_columns
    ]
    if rows := [row for row in rows if row in sheet.rows]:
        sheet.notes.append(f"Hidden rows are read like the others: {some(rows)}.")
    if columns:
        sheet.notes.append(f"Hidden columns are read like the others: {some(columns)}.")


def _fill_merged_downwards(sheet: Sheet, blocks: list[Any]) -> None:
    """A cell that is merged over several rows holds for each of them."""
    numbers = sorted(sheet.rows)
    copies = 0
    for block in blocks:
        cell = sheet.rows.get(block.min_row, {}).get(block.min_col)
        if cell is None:
            continue
        below = bisect_left(numbers, block.min_row + 1)
        for number in numbers[below : bisect_right(numbers, block.max_row)]:
            sheet.rows[number][block.min_col] = cell
            copies += 1
        require_small(copies)
    if copies:
        sheet.notes.append("A cell merged over several rows counts for each of them.")


def _qualify_subheadings(sheet: Sheet, blocks: list[Any]) -> None:
    """Under merged cells "Before" and "After", "mass" becomes "Before mass" and so on.

    Only a name that would otherwise be repeated is changed.
    """
    repeats = {
        number: Counter(map(key, row.values()))
        for number, row in sheet.rows.items()
        if number <= HEAD
    }
    for block in blocks:
        label = sheet.rows.get(block.min_row, {}).get(block.min_col)
        number = block.max_row + 1
        if label is None or number not in repeats or block.min_col == block.max_col:
            continue
        row = sheet.rows[number]
        if not all(any(map(str.isalpha, str(cell))) for cell in row.values()):
            continue  # a row with numbers is data
        for column, cell in row.items():
            is_under = block.min_col <= column <= block.max_col
            if is_under and repeats[number][key(cell)] > 1:
                row[column] = f"{label} {cell}"

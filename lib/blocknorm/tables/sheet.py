"""What a file holds, whatever its format, and how large it may be."""

from dataclasses import dataclass, field
from pathlib import Path

from blocknorm.tables.table import TableError

MAX_BYTES = 100_000_000
MAX_CELLS = 5_000_000
MAX_ROWS = 1_000_000
NO_SAVED_VALUE = "=(formula)"  # stands for a formula that was never worked out

type Cell = str | float  # only a workbook has true numbers
type Row = dict[int, Cell]  # the filled cells, by their column from 1


@dataclass
class Sheet:
    """The filled cells alone, so that a stray far cell costs nothing."""

    rows: dict[int, Row] = field(default_factory=dict)  # by their number from 1
    notes: list[str] = field(default_factory=list)
    separator: str | None = None  # in a CSV file
    lengths: dict[int, int] = field(default_factory=dict)  # of its rows, with blanks


def require_readable(path: Path) -> None:
    if not path.is_file():
        raise TableError(
            f"`file` names no file: {path.name!r} is not in the folder given. "
            "A relative path starts from the working folder"
        )
    require_at_most(path.stat().st_size, MAX_BYTES, "bytes")


def require_small(cells: int = 0, rows: int = 0) -> None:
    require_at_most(cells, MAX_CELLS, "cells")
    require_at_most(rows, MAX_ROWS, "rows")


def require_at_most(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise TableError(
            f"the file has more than the limit of {limit:,} {things}: "
            "save a part of it as a new file, or use BlockLassoCV"
        )

"""The cells of a CSV file."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from blocknorm.tables.header import HEAD, find_header, no_header
from blocknorm.tables.sheet import (
    MAX_CELLS,
    Row,
    Sheet,
    require_at_most,
    require_small,
)
from blocknorm.tables.table import TableError

MARKS = (",", ";", "\t", "|")
SPACE = " "  # what R's write.table puts between cells
BARE_NUMBER = re.compile(r"\s*[+-]?[\d.,]*\d\s*")


class _Record(NamedTuple):
    """A row of the table. A quoted cell can carry it over several lines."""

    number: int
    cells: list[str]
    lines: list[str]


def read_csv(
    path: Path, names: list[str], separator: str | None, encoding: str
) -> Sheet:
    """Read with the first separator that gives a header with these names."""
    lines = _lines(path, encoding)
    heads = []
    for mark in _separators(separator, lines):
        head = _collect(islice(_records(lines, mark), HEAD), mark)
        header = find_header(head, names)
        if header is not None:
            records = _with_sound_quotes(_records(lines, mark), mark, header)
            return _collect(records, mark)
        heads.append(head)
    raise no_header(heads, names, "`separator` or `encoding`")


def _lines(path: Path, encoding: str) -> list[str]:
    try:
        text = path.read_text(encoding).lstrip("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise TableError(
            f"{path.name} is not {encoding} text ({error}): "
            "set `encoding`, as cp1252 or utf-16"
        ) from None
    except OSError as error:
        raise TableError(f"{path.name} cannot be opened: {error.strerror}") from None
    require_at_most(text.count("\n"), MAX_CELLS, "lines")
    return [*text.split("\n"), ""]  # only an open quote can swallow this last line


def _separators(given: str | None, lines: list[str]) -> tuple[str, ...]:
    if given is None:
        first_line = re.sub(r'"[^"]*"', "", lines[0])
        has_a_mark = any(mark in first_line for mark in MARKS)
        return MARKS if has_a_mark else (*MARKS, SPACE)
    mark = given.replace(r"\t", "\t")
    if len(mark) != 1 or mark in '"\r\n':
        raise TableError(
            f"`separator` must be one character, and no quote or line end, got {mark!r}"
        )
    return (mark,)


def _records(lines: list[str], separator: str) -> Iterator[_Record]:
    """The file's rows. One that cannot be read at all is given with no cells."""
    with_ends = (line + "\n" for line in lines)
    reader = csv.reader(with_ends, delimiter=separator, skipinitialspace=True)
    number = 0
    start = 0
    try:
        for number, cells in enumerate(reader, 1):
            yield _Record(number, cells, lines[start : reader.line_num])
            start = reader.line_num
    except csv.Error:  # a cell passed the module's limit of 131,072 characters
        yield _Record(number + 1, [], lines[start:])


def _with_sound_quotes(
    records: Iterator[_Record], separator: str, header: int
) -> Iterator[_Record]:
    """The same records, unless a lone quote has run several rows into one."""
    width = 0
    record = None
    for record in records:
        if record.number == header:
            width = len(record.cells)
        if record.number > header and len(record.lines) > 1:
            rows = sum(_is_like_a_row(line, separator, width) for line in record.lines)
            if rows > 1:
                raise _open_quote(record)
        yield record
    if record and record.lines != [""]:
        raise _open_quote(record)


def _is_like_a_row(line: str, separator: str, width: int) -> bool:
    cells = [cell.strip('"') for cell in line.split(separator)]
    return len(cells) >= width - 1 and any(map(BARE_NUMBER.fullmatch, cells))


def _open_quote(record: _Record) -> TableError:
    return TableError(
        f"row {record.number} has a cell that runs on past the row. Check its quotes: "
        "close or remove a lone one, and write out what a ditto mark stands for"
    )


def _collect(records: Iterator[_Record], separator: str) -> Sheet:
    sheet = Sheet(separator=separator)
    filled = 0
    for number, cells, _ in records:
        filled += len(cells) - cells.count("")
        require_small(filled, len(sheet.rows))
        texts = enumerate(map(str.strip, cells), 1)
        row: Row = {column: text for column, text in texts if text}
        if row:
            sheet.rows[number] = row
            sheet.lengths[number] = len(cells)
    return sheet

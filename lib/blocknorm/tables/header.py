"""Finding a table's header, and matching names whatever their case and spacing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from blocknorm.core.printing import some
from blocknorm.tables.sheet import Sheet
from blocknorm.tables.table import TableError

HEAD = 50  # the header must be among this many first rows
ID_HEADING = re.compile(r"(?i:(.*[ _.-])?(id|name))|.*[a-z](Id|ID|Name)")


def tidy(text: object) -> str:
    """Text with plain spacing, and one spelling for each accented letter."""
    return " ".join(unicodedata.normalize("NFC", str(text)).split())


def key(text: object) -> str:
    """What two spellings of one name have in common."""
    return tidy(text).casefold()


def repeated(names: Iterable[str]) -> list[str]:
    return [name for name, times in Counter(map(key, names)).items() if times > 1]


def find_header(sheet: Sheet, names: list[str]) -> int | None:
    """The number of the first row with every one of `names`, and more than one cell.

    A header that is merged over several rows has them in each, and its last row counts.
    """
    wanted = set(map(key, names))

    def has_names(number: int) -> bool:
        row = sheet.rows.get(number, {})
        return len(row) > 1 and wanted <= set(map(key, row.values()))

    header = next(filter(has_names, range(1, HEAD + 1)), None)
    while header and has_names(header + 1):
        header += 1
    return header


def no_header(sheets: Iterable[Sheet], names: list[str], advice: str) -> TableError:
    """The error for a file in which no way of reading it gave a header."""
    wanted = set(map(key, names))

    def likeness(row: list[str]) -> tuple[int, int]:
        return len(wanted & set(map(key, row))), len(row)

    rows = [
        [tidy(cell) for cell in row.values()]
        for sheet in sheets
        for number, row in sheet.rows.items()
        if number <= HEAD
    ]
    # A row with numbers may be data, which a message must not quote.
    wordy = [row for row in rows if likeness(row)[0] or all(map(_is_wordy, row))]
    likeliest: list[str] = max(wordy, key=likeness, default=[])
    found = (
        f"The likeliest has {some(likeliest, 30)}" if likeliest else "None has names"
    )
    return TableError(
        f"none of the first {HEAD} rows is a header with {some(names)}. {found}. "
        f"Check `response`, `task`, `group` and `time`, or set {advice}"
    )


def _is_wordy(text: str) -> bool:
    """Whether text has letters, and no number stands apart in it."""
    return any(map(str.isalpha, text)) and not re.search(r"(^|[,;|])\s*-?\d", text)

"""A user's CSV or Excel file as checked numbers, with an account of everything that was left out."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from io import StringIO
from itertools import count
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd

MAX_BYTES, MAX_CELLS = 10_000_000, 500_000
HEAD = 50  # the header must be among this many first rows
SEPARATORS = (",", ";", "\t", "|")
AS_TEXT: dict[str, Any] = {"header": None, "dtype": str, "na_filter": False}


class TableError(ValueError):
    """A table that cannot be used as it stands."""

    def _render_traceback_(self) -> list[str]:  # IPython's hook: the message says it all
        return [f"TableError: {self}"]


@dataclass(frozen=True)
class Table:
    """Features and responses, indexed by the file's row numbers. `notes` say what was not used."""

    X: pd.DataFrame
    Y: pd.DataFrame
    task: "pd.Series | None" = None
    group: "pd.Series | None" = None
    notes: tuple[str, ...] = ()


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _key(text: str) -> str:
    return _tidy(text).casefold()


def some(items: Any, most: int = 12) -> str:
    """The first few items, quoted, for a message."""
    items = list(items)
    return ", ".join(map(repr, items[:most])) + (f" and {len(items) - most} more" if len(items) > most else "")


def _require_small(cells: int) -> None:
    if cells > MAX_CELLS:
        raise TableError(f"the table has about {cells:,} cells, and the limit is {MAX_CELLS:,}: use BlockLassoCV")


def _header(cells: pd.DataFrame, names: list[str]) -> int | None:
    """The first row that has every one of `names`, and at least one other cell."""
    wanted = set(map(_key, names))
    for index, row in enumerate(cells.head(HEAD).fillna("").to_numpy()):
        if wanted <= set(map(_key, row)) and sum(bool(cell.strip()) for cell in row) > 1:
            return index
    return None


def _no_header(heads: list[pd.DataFrame], names: list[str], advice: str) -> TableError:
    rows = ([cell for cell in row if cell.strip()] for head in heads for row in head.head(HEAD).fillna("").to_numpy())
    wanted = set(map(_key, names))
    best: list[str] = max(rows, key=lambda row: (len(wanted & set(map(_key, row))), len(row)), default=[])
    return TableError(
        f"none of the first {HEAD} rows is a header with {some(names)}. "
        f"The likeliest has {some(best, 30) or 'no cells'}. Check `response`, `task` and `group`, or set {advice}"
    )


def _read_text(path: Path, names: list[str], separator: str | None, encoding: str) -> tuple[pd.DataFrame, str]:
    try:
        text = path.read_text(encoding).lstrip("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise TableError(f"{path.name} is not {encoding} text ({error}): set `encoding`, as cp1252 or utf-16") from None
    if separator is not None and len(separator := separator.replace(r"\t", "\t")) != 1:
        raise TableError(f"`separator` must be one character, got {separator!r}")
    lines, heads = text.split("\n"), []
    for mark in [separator] if separator else SEPARATORS:
        width = 1 + max(line.count(mark) for line in lines)
        _require_small(width * len(lines))
        options = AS_TEXT | {"sep": mark, "names": range(width), "skip_blank_lines": False, "skipinitialspace": True}
        try:
            heads.append(pd.read_csv(StringIO(text), nrows=HEAD, **options))
            if _header(heads[-1], names) is not None:
                return pd.read_csv(StringIO(text), **options), mark
        except pd.errors.ParserError as error:
            raise TableError(f"pandas cannot read {path.name}: {error}. Check its quotes, or set `separator`") from None
    raise _no_header(heads, names, "`separator` or `encoding`")


def _read_excel(path: Path, names: list[str], sheet: str | None, decimal: str) -> tuple[pd.DataFrame, str]:
    try:
        book = pd.ExcelFile(path, engine="openpyxl")
    except (BadZipFile, KeyError, OSError):
        raise TableError(f"{path.name} is not an .xlsx workbook: save it as one, or as CSV") from None
    with book:
        chosen = [name for name in book.sheet_names if sheet is None or _key(name) == _key(sheet)]
        if not chosen:
            raise TableError(f"`sheet` must be one of {some(book.sheet_names)}, got {sheet!r}")
        heights = {name: book.book[name].max_row or 0 for name in chosen}  # as the workbook declares them
        heads = {name: pd.read_excel(book, name, nrows=HEAD, **AS_TEXT) for name in chosen}
        found = [name for name in chosen if _header(heads[name], names) is not None]
        if not found:
            raise _no_header(list(heads.values()), names, "`sheet`")
        if len(found) > 1:
            raise TableError(f"the sheets {some(found)} all have these columns: set `sheet`")
        width = heads[found[0]].shape[1]
        _require_small(width * heights[found[0]])
        cells = pd.read_excel(book, found[0], nrows=MAX_CELLS // width + 1, **AS_TEXT | {"dtype": object})
    _require_small(cells.size)

    def as_text(cell: Any) -> str:  # a true number is written as the numbers stored as text are said to be
        return str(cell).replace(".", decimal) if isinstance(cell, float) else str(cell)

    return cells.fillna("").map(as_text), found[0]


def _refuse(cells: pd.DataFrame, bad: Any, problem: str) -> None:
    """Name the first bad cell, if there is one."""
    if (bad := np.reshape(np.asarray(bad, bool), cells.shape)).any():
        row, column = np.argwhere(bad)[0]
        cell = cells.iat[row, column]
        others = f" ({bad.sum()} such cells, in {some(cells.columns[bad.any(axis=0)])})" if bad.sum() > 1 else ""
        where = f"row {cells.index[row]}, column {cells.columns[column]!r}{others}"
        raise TableError(f"{where}: {repr(cell) if cell else 'the cell'} {problem}")


def _numbers(cells: pd.DataFrame, decimal: str | None, separator: str | None) -> pd.DataFrame:
    """Cells as floats. A mark that could be a decimal mark or a thousands mark is never guessed."""
    text = pd.Series(cells.to_numpy().ravel(), dtype=str).str.replace("\u2212", "-")

    def grouped(mark: str) -> Any:
        return text.str.fullmatch(rf"[+-]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[^{mark}\d]\d*)?")

    if decimal is None:
        commas, points = (text.str.fullmatch(rf"[+-]?\d*[{mark}]\d+(?:[eE][+-]?\d+)?") for mark in ",.")
        both = text.str.contains(",", regex=False) & text.str.contains(".", regex=False)
        proven_comma = (commas & ~grouped(",") | both & grouped(".")).any()
        proven_point = (points & ~grouped(".") | both & grouped(",")).any()
        decimal, advice = "," if proven_comma and not proven_point else ".", "has two readings: set `decimal` to . or ,"
        _refuse(cells, ~both & (points | grouped(".") if decimal == "," else commas | grouped(",")), advice)
        _refuse(cells, points & (separator not in (",", None) and not proven_point), advice)
    elif decimal not in (".", ","):
        raise TableError(f"`decimal` must be . or , got {decimal!r}")
    thousands = "," if decimal == "." else "."
    text = text.mask(grouped(thousands), text.str.replace(thousands, ""))
    readable = ~text.str.contains(thousands, regex=False)
    text = text.str.replace(decimal, ".")
    readable &= text.str.fullmatch(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
    values = text.where(readable, "nan").astype(float).to_numpy().reshape(cells.shape)
    _refuse(cells, ~np.isfinite(values), "is not a number. Correct it, or name its column in `ignore`")
    return pd.DataFrame(values, cells.index, cells.columns)


def _labels(cells: pd.DataFrame, name: str) -> pd.Series:
    labels = cells[name].map(_tidy)
    first = labels.groupby(labels.map(_key)).transform("first")
    _refuse(cells[[name]], labels != first, "differs from an earlier label only in letter case: spell them alike")
    return labels


def _body(cells: pd.DataFrame, names: list[str], notes: list[str]) -> pd.DataFrame:
    """The rows under the header, with named columns and the file's row numbers."""
    header = _header(cells, names) or 0
    cells = cells.fillna("").map(str.strip).set_axis(range(1, len(cells) + 1))
    if header:
        notes.append(f"The header is row {header + 1}; the rows above it are not used.")
    cells = cells.iloc[header:]
    cells = cells.loc[:, (cells != "").any()]  # no name and no cell: not a column
    columns = [_tidy(name) or f"column {index + 1}" for index, name in cells.iloc[0].items()]
    if repeated := [name for name, times in Counter(map(_key, columns)).items() if times > 1]:
        raise TableError(f"more than one column is called {some(repeated)}: rename them")
    cells = cells.set_axis(columns, axis=1)
    blank = (cells == "").all(axis=1)
    if blank.any():
        notes.append(f"Blank rows are skipped: {some(cells.index[blank])}.")
    return cells[~blank]


def read_table(
    file: str | Path, response: Sequence[str], task: str | None = None, ignore: Sequence[str] = (), *,
    group: str | None = None, separator: str | None = None, decimal: str | None = None, encoding: str = "utf-8",
    sheet: str | None = None,
) -> Table:  # fmt: skip
    """Read a CSV or .xlsx file. Every column that is given no other role is a feature.

    The header is the first row with the named columns; names match whatever their letter case and spacing.
    """
    path, notes = Path(file).expanduser(), []
    response, ignore = ([names] if isinstance(names, str) else list(names) for names in (response, ignore))
    labelled = [name for name in (task, group) if name]
    names = response + labelled
    if not path.is_file():
        raise TableError(f"`file` names no file: {path.absolute()}")
    if path.stat().st_size > MAX_BYTES:
        raise TableError(f"{path.name} is larger than the limit of {MAX_BYTES // 10**6} MB: use BlockLassoCV")
    if not response:
        raise TableError("set `response` to the column or columns to predict")
    if repeated := [name for name, times in Counter(map(_key, names + ignore)).items() if times > 1]:
        raise TableError(f"{some(repeated)} is named twice among `response`, `task`, `group` and `ignore`")
    if path.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"):
        (cells, sheet), separator = _read_excel(path, names, sheet, decimal or "."), None
        notes.append(f"Only the sheet {sheet!r} is read.")
    else:
        cells, separator = _read_text(path, names, separator, encoding)
    cells = _body(cells, names, notes)

    spelling = {_key(name): name for name in cells.columns}
    if unknown := [name for name in ignore if _key(name) not in spelling]:
        raise TableError(f"`ignore` has {some(unknown)}, but the columns are {some(cells.columns, 30)}")
    response, labelled, ignore = ([spelling[_key(name)] for name in part] for part in (response, labelled, ignore))
    if ignore:
        notes.append(f"Ignored columns: {some(ignore, len(ignore))}.")
    headings, cells = cells.drop(columns=ignore).iloc[0], cells.drop(columns=ignore).iloc[1:]
    unnamed = "has no heading. Give it one, name it in `ignore`, or check the row for a stray separator"
    _refuse(cells, (cells != "") & (headings == ""), unnamed)
    if not len(cells) or cells.shape[1] == len(names):
        raise TableError("the table needs rows under its header, and at least one column that is a feature")
    _refuse(cells, cells == "", "is empty. Fill it, delete its row, or name its column in `ignore`")
    values = _numbers(cells.drop(columns=labelled), decimal, separator)
    if len(values) > 3 and values.iloc[-1].any() and np.allclose(values.iloc[:-1].sum(), values.iloc[-1], 1e-3, 0):
        raise TableError(f"row {values.index[-1]} is the total of the rows above it: delete it")
    tasks, groups = (_labels(cells, spelling[_key(name)]) if name else None for name in (task, group))
    return Table(values.drop(columns=response), values[response], tasks, groups, tuple(notes))


def unused_path(path: Path) -> Path:
    """`path`, or else the first of name-2, name-3, ... that does not exist."""
    numbered = (path if number == 1 else path.with_stem(f"{path.stem}-{number}") for number in count(1))
    return next(option for option in numbered if not (option.exists() or option.is_symlink()))

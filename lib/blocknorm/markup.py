"""Keeping a user's text plain in Markdown, in plot labels and in spreadsheets."""

from pathlib import Path
from typing import Any

import pandas as pd


def plain(text: Any) -> str:
    """Text for Markdown that is read neither as markup nor as mathematics."""
    escaped = "".join(c if c.isalnum() or c == " " else f"&#{ord(c)};" for c in str(text))
    return f'<span class="tex2jax_ignore mathjax_ignore">{escaped}</span>'


def label(text: Any) -> str:
    """Text for matplotlib that is not read as mathematics."""
    return str(text).replace("$", r"\$")


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write a frame, with its index if that is named. Text that a spreadsheet would run gets a leading apostrophe."""
    frame = frame.reset_index() if any(frame.index.names) else frame
    frame.map(_inert).rename(columns=_inert).to_csv(path, index=False, encoding="utf-8-sig")

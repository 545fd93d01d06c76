"""Keeping a user's text plain in Markdown, in plot labels and in spreadsheets."""

from pathlib import Path

import pandas as pd

FORMULA_STARTS = ("=", "+", "-", "@")


def plain(text: object) -> str:
    """Text for Markdown that is read neither as markup nor as mathematics."""
    escaped = "".join(
        letter if letter.isalnum() or letter == " " else f"&#{ord(letter)};"
        for letter in str(text)
    )
    return f'<span class="tex2jax_ignore mathjax_ignore">{escaped}</span>'


def label(text: object) -> str:
    """Text for matplotlib that is not read as mathematics."""
    return str(text).replace("$", r"\$")


def _inert(cell: object) -> object:
    """Text that a spreadsheet would run gets a leading apostrophe."""
    if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS):
        return f"'{cell}"
    return cell


def write_csv(frame: pd.DataFrame, path: Path, digits: int | None = None) -> None:
    """Write a frame that is safe to open, with its index if that is named.

    By default a number keeps all its significant `digits`.
    """
    if any(frame.index.names):
        frame = frame.reset_index()
    frame = frame.map(_inert).rename(columns=_inert)
    rounding = None if digits is None else f"%.{digits}g"
    frame.to_csv(path, index=False, encoding="utf-8-sig", float_format=rounding)

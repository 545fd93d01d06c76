"""A notebook's prose, tables and files."""

import os
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import HTML, Markdown, display

from blocknorm.channels import FOLDER_VARIABLE, PROGRESS_VARIABLE
from blocknorm.core.progress import send_bars_to
from blocknorm.runs import require_fresh


def say(text: str) -> None:
    """Show Markdown, so that prose can quote the run's own numbers.

    Parameters
    ----------
    text
        The Markdown. Pass a user's text through `markup.plain` first.

    Examples
    --------
    >>> nb.say(f"The tasks share **{bn.Model(p=64, s=4).m}** rows.")
    <IPython.core.display.Markdown object>
    """
    require_fresh()
    display(Markdown(text))


def table(data: Any, digits: int = 3) -> None:
    """Show a table whose text stays text, with its index if that is named.

    Parameters
    ----------
    data
        Anything that `pandas.DataFrame` takes.
    digits
        The significant digits of each number.

    Examples
    --------
    >>> nb.table({"n": [100, 200], "probability": [0.25, 0.75]})
    <IPython.core.display.HTML object>
    """
    require_fresh()
    frame = pd.DataFrame(data)
    html = frame.to_html(
        index=any(frame.index.names),
        float_format=lambda value: _rounded(value, digits),
        na_rep="",
        border=0,
    )
    display(HTML(f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'))


def _rounded(value: float, digits: int) -> str:
    """Significant digits, but no exponent on a count, and no sign on a zero."""
    if 10**digits <= abs(value) < 1e9:
        return f"{value:.0f}"
    return f"{value:z.{digits}g}"


def output_folder() -> Path:
    """Where a notebook writes its files: its report, or else the working directory.

    Examples
    --------
    >>> print(nb.output_folder() / "coefficients.csv")
    coefficients.csv
    """
    return Path(os.environ.get(FOLDER_VARIABLE, "."))


def share_progress() -> None:
    """In a report, let the command line see how far slow work has come."""
    if path := os.environ.get(PROGRESS_VARIABLE):
        send_bars_to(_LatestLine(Path(path)))


class _LatestLine:
    """A stream for tqdm, of which a file keeps the last line alone."""

    def __init__(self, file: Path) -> None:
        self.file = file

    def write(self, text: str) -> None:
        self.file.write_text(text.strip(), "ascii", "replace")

    def flush(self) -> None:
        """Each write is saved at once."""

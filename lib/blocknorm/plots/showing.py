"""Showing a figure in a notebook, and filing it for the report."""

import os
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd
from IPython.core.getipython import get_ipython
from IPython.display import Markdown, display
from matplotlib.figure import Figure

from blocknorm.channels import FOLDER_VARIABLE
from blocknorm.core.printing import summary
from blocknorm.markup import write_csv
from blocknorm.plots.records import numbers
from blocknorm.plots.style import SCREEN_DPI, TRUETYPE, png
from blocknorm.runs import require_fresh


def show(fig: Figure, name: str, data: Any = None, caption: str = "") -> None:
    """Show a figure over its caption. A report also saves it as PNG, PDF and CSV.

    Parameters
    ----------
    fig
        From `plots.figure`, or any matplotlib figure.
    name
        Of its files, and for `check` to refer to.
    data
        Its numbers: anything that `pandas.DataFrame` takes. By default, those that
        `plots.numbers` finds.
    caption
        In Markdown.

    Examples
    --------
    >>> fig, ax = plots.figure()
    >>> drawn = plots.frequencies(ax, [400], [[True] * 50])
    >>> plots.show(fig, "recovery", drawn, "Recovery at n = 400.")
    <figure recovery>
    <IPython.core.display.Markdown object>
    """
    require_fresh()
    table = numbers(fig) if data is None else pd.DataFrame(data)
    shown = _ShownFigure(
        name, png(fig), round(fig.get_figwidth() * SCREEN_DPI), caption
    )
    anchor = {"text/html": f'<a id="{escape(name)}"></a>'}  # for a claim's link
    if get_ipython():
        display(anchor, raw=True, metadata={"blocknorm_anchor": name})
    display(shown)
    display(Markdown(caption))
    if folder := os.environ.get(FOLDER_VARIABLE):
        Path(folder, f"{name}.png").write_bytes(shown.image)
        with matplotlib.rc_context(TRUETYPE):
            fig.savefig(Path(folder, f"{name}.pdf"))
        write_csv(table, Path(folder, f"{name}.csv"))


@dataclass(frozen=True, repr=False)
class _ShownFigure:
    """An image that carries its name, by which a report finds it."""

    name: str
    image: bytes
    width: int
    caption: str

    def __repr__(self) -> str:
        return summary(f"<figure {self.name}>")

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, Any], dict[str, Any]]:
        metadata = {
            "image/png": {"width": self.width, "alt": self.caption},
            "blocknorm_figure": self.name,
        }
        return {"image/png": self.image}, metadata

"""Showing a figure in a notebook, and filing it for the report."""

import os
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import Markdown, display
from matplotlib.figure import Figure

from blocknorm.core.printing import summary
from blocknorm.markup import write_csv

FOLDER_VARIABLE = "BLOCKNORM_OUTPUT"  # where `blocknorm report` wants the files
SCREEN_DPI = 88  # a figure's size on a page, whatever its resolution


def png(fig: Figure, dpi: int = 130) -> bytes:
    """The figure as the contents of a PNG file.

    Parameters
    ----------
    fig, dpi
        The figure, and its dots to an inch.

    Examples
    --------
    >>> fig, ax = plots.figure()
    >>> plots.png(fig)[1:4]
    b'PNG'
    """
    buffer = BytesIO()
    fig.savefig(buffer, format="png", dpi=dpi)
    return buffer.getvalue()


def show(fig: Figure, name: str, data: Any, caption: str) -> None:
    """Show a figure over its caption. A report also saves it as PNG, PDF and CSV.

    Parameters
    ----------
    fig
        From `plots.figure`, or any matplotlib figure.
    name
        Of its files, and for `check` to refer to.
    data
        Its numbers: anything that `pandas.DataFrame` takes.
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
    numbers = pd.DataFrame(data)
    shown = _ShownFigure(
        name, png(fig), round(fig.get_figwidth() * SCREEN_DPI), caption
    )
    display(shown)
    display(Markdown(caption))
    if folder := os.environ.get(FOLDER_VARIABLE):
        Path(folder, f"{name}.png").write_bytes(shown.image)
        fig.savefig(Path(folder, f"{name}.pdf"))
        write_csv(numbers, Path(folder, f"{name}.csv"))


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

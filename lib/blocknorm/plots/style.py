"""One look for every figure."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any, Literal, overload

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from numpy.typing import NDArray

from blocknorm.core.arguments import Array
from blocknorm.core.penalties import PenaltyName

# Okabe and Ito's colour-blind-safe palette. SERIES is for whatever is not a penalty.
COLOURS: dict[PenaltyName, str] = {
    "linf": "#0072B2",
    "l1": "#E69F00",
    "l2": "#009E73",
    "dirty": "#CC79A7",
}
SERIES = ("#0072B2", "#D55E00", "#56B4E9", "#000000", "#999999")
NAMES: dict[PenaltyName, str] = {
    "linf": "ℓ1/ℓ∞",
    "l1": "Lasso",
    "l2": "ℓ1/ℓ2",
    "dirty": "dirty model",
}
MARKERS = "os^DvPX<>"
THEORY: dict[str, Any] = {
    "color": "black",
    "linestyle": "--",
    "linewidth": 1.1,
    "zorder": 5,
}
TRUETYPE: dict[Any, Any] = {"pdf.fonttype": 42}  # publishers refuse the default, Type 3
STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=SERIES),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": "medium",
    "legend.frameon": False,
    "legend.fontsize": "small",
    "lines.markersize": 4,
    "lines.linewidth": 1.4,
    "image.cmap": "cividis",
    **TRUETYPE,
}
SCREEN_DPI = 88  # a figure's size on a page, whatever its resolution
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class _Picture(Figure):
    """A figure that shows itself at the end of a cell, without pyplot."""

    def _repr_png_(self) -> bytes:
        return png(self, dpi=SCREEN_DPI)


@overload
def figure(
    columns: Literal[1] = 1,
    rows: Literal[1] = 1,
    *,
    size: tuple[float, float] | None = None,
) -> tuple[Figure, Axes]: ...


@overload
def figure(
    columns: int = 1,
    rows: int = 1,
    *,
    size: tuple[float, float] | None = None,
    **options: Any,
) -> tuple[Figure, Any]: ...


def figure(
    columns: int = 1,
    rows: int = 1,
    *,
    size: tuple[float, float] | None = None,
    **options: Any,
) -> tuple[Figure, Any]:
    """A figure and its axes, as from `plt.subplots`, but free of pyplot's state.

    Parameters
    ----------
    columns, rows
        Of panels. With more than one, the axes come in an array.
    size
        The width and height in inches. The default suits the panels.
    **options
        For `Figure.subplots`, such as `sharey`.

    Examples
    --------
    >>> fig, (left, right) = plots.figure(2, sharey=True)
    >>> len(fig.axes)
    2
    """
    matplotlib.rcParams.update(STYLE)
    if size is None:
        size = (min(3 + 3.5 * columns, 11), 0.6 + 3.2 * rows)
    fig = _Picture(figsize=size, layout="constrained")
    return fig, fig.subplots(rows, columns, **options)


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


def shades(count: int, penalty: PenaltyName = "linf") -> list[Array]:
    """Light to dark tones of a penalty's colour, for an ordered family of curves.

    Parameters
    ----------
    count
        The number of tones.
    penalty
        Whose colour they take.

    Examples
    --------
    >>> light, dark = plots.shades(2, "l1")
    >>> print(light.sum() > dark.sum())
    True
    """
    tones = LinearSegmentedColormap.from_list("", ["white", COLOURS[penalty], "black"])
    positions = np.linspace(0.24, 0.8, count) if count > 1 else np.array([0.5])
    return list(tones(positions))


def power(value: float) -> str:
    """A size as a label, with a power of ten if it is large.

    Parameters
    ----------
    value
        A size, such as p.

    Examples
    --------
    >>> plots.power(512), plots.power(10_000), plots.power(2.5e100)
    ('512', '10⁴', '2.5·10¹⁰⁰')
    """
    if not 10**4 <= value < float("inf"):
        return f"{value:g}"
    digits, exponent = f"{value:.2e}".split("e")
    raised = "10" + str(int(exponent)).translate(SUPERSCRIPTS)
    return raised if float(digits) == 1 else f"{float(digits):g}·{raised}"


def log_ticks(ax: Axes, values: Sequence[float] | NDArray[Any]) -> None:
    """Make the x axis logarithmic, and label it at chosen values alone.

    Parameters
    ----------
    ax
        The axes.
    values
        Where the labels go.

    Examples
    --------
    >>> fig, ax = plots.figure()
    >>> plots.log_ticks(ax, [200, 500, 1000])
    >>> [label.get_text() for label in ax.get_xticklabels()]
    ['200', '500', '1000']
    """
    ax.set_xscale("log")
    ax.set_xticks(values, [f"{value:g}" for value in values])
    ax.set_xticks([], minor=True)

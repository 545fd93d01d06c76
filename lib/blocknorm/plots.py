"""One look for every figure, and the call that shows a figure and files it for the report."""

import os
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from IPython.display import Markdown, display
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from blocknorm.markup import write_csv
from blocknorm.simulation.intervals import mean_interval, median_interval

# Okabe and Ito's colour-blind-safe palette. The first four belong to the penalties, and SERIES to anything else.
COLOURS = {"linf": "#0072B2", "l1": "#E69F00", "l2": "#009E73", "dirty": "#CC79A7"}
SERIES = ("#0072B2", "#D55E00", "#56B4E9", "#000000", "#999999")
NAMES = {"linf": "ℓ1/ℓ∞", "l1": "Lasso", "l2": "ℓ1/ℓ2", "dirty": "dirty model"}
MARKERS = "os^DvP"
THEORY: dict[str, Any] = {"color": "black", "linestyle": "--", "linewidth": 1.1, "zorder": 5}
FOLDER_VARIABLE = "BLOCKNORM_OUTPUT"  # set by `blocknorm report` to the folder for a notebook's files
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
}


def figure(columns: int = 1, rows: int = 1, *, size: tuple[float, float] | None = None, **options: Any) -> Any:
    """A figure and its axes, as from `plt.subplots`, but free of pyplot's global state and backend."""
    matplotlib.rcParams.update(STYLE)
    fig = Figure(figsize=size or (min(3 + 3.5 * columns, 11), 0.6 + 3.2 * rows), layout="constrained")
    return fig, fig.subplots(rows, columns, **options)


def shades(count: int, penalty: str = "linf") -> list[Any]:
    """Light to dark tones of a penalty's colour, for an ordered family of curves."""
    tones = matplotlib.colors.LinearSegmentedColormap.from_list("", ["white", COLOURS[penalty], "black"])
    return list(tones(np.linspace(0.24, 0.8, count) if count > 1 else [0.5]))


def power(value: float) -> str:
    """A size for a label: 512, 10⁴ or 2.5·10¹⁰⁰."""
    digits, exponent = f"{value:.2e}".split("e")
    raised = "10" + str(int(exponent)).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"{value:g}" if value < 10**4 else raised if float(digits) == 1 else f"{float(digits):g}·{raised}"


def log_ticks(ax: Any, values: Any) -> None:
    """A logarithmic x axis that is labelled at just these values."""
    ax.set_xscale("log")
    ax.set_xticks(values, [f"{value:g}" for value in values])
    ax.set_xticks([], minor=True)


def estimates(ax: Any, x: Any, y: Any, low: Any, high: Any, **style: Any) -> None:
    """Points with their intervals, an endless one drawn as long as the largest y. `linestyle="-"` joins them."""
    x, y, low, high = (np.atleast_1d(np.asarray(values, dtype=float)) for values in (x, y, low, high))
    seen = np.isfinite(y)
    bars = np.nan_to_num([y[seen] - low[seen], high[seen] - y[seen]], posinf=np.abs(y[seen]).max(initial=0)).clip(0)
    ax.errorbar(x[seen], y[seen], bars, **{"marker": "o", "linestyle": "", "elinewidth": 0.9} | style)


def _summarise(ax: Any, x: Any, rows: list[tuple[Any, ...]], style: dict[str, Any]) -> pd.DataFrame:
    frame = pd.DataFrame(rows, columns=["y", "low", "high"]).assign(x=list(x), series=style.get("label", ""))
    estimates(ax, frame.x, frame.y, frame.low, frame.high, **style)
    return frame


def frequencies(ax: Any, x: Any, samples: Any, **style: Any) -> pd.DataFrame:
    """At each x, how often its sample's event happened, with a 95% interval. Returns the numbers drawn."""
    return _summarise(ax, x, [(np.mean(sample), *mean_interval(sample)) for sample in samples], style)


def medians(ax: Any, x: Any, samples: Any, **style: Any) -> pd.DataFrame:
    """At each x, the median of its sample, with a 95% interval. Returns the numbers drawn."""
    return _summarise(ax, x, [(np.median(sample), *median_interval(sample)) for sample in samples], style)


def png(fig: Figure, dpi: int = 130) -> bytes:
    buffer = BytesIO()
    fig.savefig(buffer, format="png", dpi=dpi)
    return buffer.getvalue()


def show(fig: Figure, name: str, data: Any, caption: str) -> None:
    """Show a figure over its caption. A report also saves it as PNG and PDF, and `data`, its numbers, as CSV."""
    image, data = png(fig), pd.DataFrame(data)
    metadata = {"image/png": {"width": round(fig.get_figwidth() * 88), "alt": caption}, "blocknorm_figure": name}
    display({"image/png": image, "text/plain": f"<figure {name}>"}, metadata=metadata, raw=True)
    display(Markdown(caption))
    if folder := os.environ.get(FOLDER_VARIABLE):
        Path(folder, f"{name}.png").write_bytes(image)
        fig.savefig(Path(folder, f"{name}.pdf"))
        write_csv(data, Path(folder, f"{name}.csv"))

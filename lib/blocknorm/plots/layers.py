"""Drawing a tidy table with seaborn. Each call records its rows for the CSV."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from blocknorm.plots.error_bars import estimates
from blocknorm.plots.records import record
from blocknorm.plots.series import colours_for, label_axes, markers_for, series_names
from blocknorm.plots.style import SERIES, THEORY


def _prepare(
    ax: Axes,
    table: pd.DataFrame,
    x: str,
    y: str,
    hue: str | None,
    style: str | None,
    options: dict[str, Any],
) -> dict[str, Any]:
    """Record the table, label the axes, and return the arguments for seaborn."""
    for column in filter(None, (x, y, hue, style)):
        if column not in table:
            raise ValueError(
                f"the table has no column {column!r}: it has {list(table)}"
            )
    table = table.reset_index(drop=True)
    # A legend leaves out labels that start with _, and so seaborn's subtitles.
    names = {
        f"_{column}": series_names(table[column]) for column in (hue, style) if column
    }
    series = [", ".join(parts) for parts in zip(*names.values(), strict=True)]
    record(ax, table.assign(series=series or options.get("label")), x, y)
    label_axes(ax, x, y)

    arguments = {"data": table.assign(**names), "x": x, "y": y, "ax": ax}
    if hue:
        palette = colours_for(table[hue], options.get("palette"))
        options = options | {"palette": palette, "hue_order": list(palette)}
        arguments["hue"] = f"_{hue}"
    else:
        arguments["color"] = SERIES[0]
    if style:
        arguments["style"] = f"_{style}"
    return arguments | options


def _draw(plot: Any, arguments: dict[str, Any]) -> None:
    """Call seaborn, and take away its legend, which could cover the data."""
    if arguments["data"].empty:
        return
    ax = plot(**arguments)
    if ax.get_legend():
        ax.get_legend().remove()


def points(
    ax: Axes,
    table: pd.DataFrame,
    x: str,
    y: str,
    hue: str | None = None,
    style: str | None = None,
    *,
    joined: bool = False,
    **options: Any,
) -> None:
    """Draw a point for each row, with a bar if the table has `low` and `high`.

    Parameters
    ----------
    ax, table
        The axes, and a tidy table. Rows whose y is not finite are not drawn.
    x, y
        The columns along the two axes.
    hue, style
        The columns that set colours and markers. By default the markers follow `hue`.
    joined
        Whether a line joins the points of a series.
    **options
        For seaborn's `lineplot`, such as `label`, `color` or a list as `palette`.

    Examples
    --------
    >>> curves = bn.sweep(bn.Model(p=64, s=4), [15, 60], 0.2, ["l1", "linf"], trials=50)
    >>> fig, ax = plots.figure()
    >>> plots.points(ax, curves, "n", "probability", hue="penalty", joined=True)
    """
    arguments = _prepare(ax, table, x, y, hue, style or hue, options)
    drawn = arguments["data"]
    look: dict[str, Any] = {"marker": "o", "markersize": 5.5, "markeredgewidth": 0.4}
    if "style" in arguments:
        look |= {"markers": markers_for(drawn[arguments["style"]]), "dashes": False}
    if not joined:
        look["linestyle"] = ""
    elif not np.isfinite(drawn[y]).all():  # a line must not bridge a missing point
        series = [
            drawn[arguments[role]] for role in ("hue", "style") if role in arguments
        ]
        missing = ~np.isfinite(drawn[y])
        look["units"] = (missing.groupby(series) if series else missing).cumsum()
    _draw(sns.lineplot, {"estimator": None, "sort": False} | look | arguments)
    if {"low", "high"} <= set(drawn):
        _draw_intervals(arguments)


def _draw_intervals(arguments: dict[str, Any]) -> None:
    """seaborn computes intervals of its own, but cannot draw ours."""
    table = arguments["data"]
    if "hue" in arguments:
        groups = table.groupby(arguments["hue"], sort=False)
        coloured = [(arguments["palette"][name], rows) for name, rows in groups]
    else:
        coloured = [(arguments["color"], table)]
    for colour, rows in coloured:
        x = rows[arguments["x"]].to_numpy()
        y = rows[arguments["y"]]
        estimates(arguments["ax"], x, y, rows.low, rows.high, marker="", color=colour)


def lines(
    ax: Axes,
    table: pd.DataFrame,
    x: str,
    y: str,
    hue: str | None = None,
    style: str | None = None,
    **options: Any,
) -> None:
    """Draw a line through the rows of each series, in their order.

    Parameters
    ----------
    ax, table, x, y, hue, **options
        As in `points`. `**plots.THEORY` gives the dashed line of a law.
    style
        The column that sets the dashes.

    Examples
    --------
    >>> fig, ax = plots.figure()
    >>> law = pd.DataFrame({"overlap": [0, 1], "R": [2, 0.5]})
    >>> plots.lines(ax, law, "overlap", "R", label="Corollary 2", **plots.THEORY)
    """
    arguments = _prepare(ax, table, x, y, hue, style, options)
    _draw(sns.lineplot, {"estimator": None, "sort": False} | arguments)


def dots(
    ax: Axes,
    table: pd.DataFrame,
    x: str,
    y: str,
    hue: str | None = None,
    **options: Any,
) -> None:
    """Draw a small, faint dot for each of many trials.

    Parameters
    ----------
    ax, table, x, y, hue
        As in `points`. If x is text, the dots are spread sideways.
    **options
        For seaborn's `scatterplot`.

    Examples
    --------
    >>> fig, ax = plots.figure()
    >>> plots.dots(ax, pd.DataFrame({"V": [0.8, 1.2], "error": [0, 0.1]}), "V", "error")
    """
    arguments = _prepare(ax, table, x, y, hue, None, options)
    _draw(sns.scatterplot, {"s": 14, "alpha": 0.5, "linewidth": 0} | arguments)
    if len(table) and not pd.api.types.is_numeric_dtype(table[x]):
        cloud = ax.collections[-1]
        places = np.array(cloud.get_offsets())
        places[:, 0] += np.random.default_rng(0).uniform(-0.2, 0.2, len(places))
        cloud.set_offsets(places)
        ax.set_xlim(-0.5, table[x].nunique() - 0.5)


def bars(
    ax: Axes,
    table: pd.DataFrame,
    x: str,
    y: str,
    hue: str | None = None,
    **options: Any,
) -> None:
    """Draw a bar for each row.

    Parameters
    ----------
    ax, table, x, y, hue
        As in `points`. If y is text, the bars lie flat.
    **options
        For seaborn's `barplot`.

    Examples
    --------
    >>> fig, ax = plots.figure()
    >>> plots.bars(ax, pd.DataFrame({"row": [0, 1], "V": [1, 0.4]}), "row", "V")
    """
    arguments = _prepare(ax, table, x, y, hue, None, options)
    look = {"errorbar": None, "native_scale": True, "saturation": 1}
    _draw(sns.barplot, look | arguments)


def histogram(
    ax: Axes,
    table: pd.DataFrame,
    x: str,
    hue: str | None = None,
    bins: int | Sequence[float] = 40,
    **options: Any,
) -> None:
    """Draw how many rows fall in each bin. The CSV gets the bins' middles and counts.

    Parameters
    ----------
    ax, table, x, hue
        As in `points`.
    bins
        Their number, or their edges.
    **options
        For seaborn's `histplot`.

    Examples
    --------
    >>> fig, ax = plots.figure()
    >>> plots.histogram(ax, pd.DataFrame({"error": [0, 0.5, 2]}), "error", bins=2)
    >>> plots.numbers(fig).to_dict("list")
    {'error': [0.5, 1.5], 'trials': [2, 1]}
    """
    edges = np.histogram_bin_edges(table[x], bins)
    middles = (edges[:-1] + edges[1:]) / 2
    groups: Any = table.groupby(hue, sort=False) if hue else [(None, table)]
    for (name, rows), colour in zip(groups, cycle(SERIES)):
        counts = pd.DataFrame({x: middles, "trials": np.histogram(rows[x], edges)[0]})
        look = {"color": colour, "label": name, "alpha": 0.7, "linewidth": 0} | options
        arguments = _prepare(ax, counts, x, "trials", None, None, look)
        arguments["weights"] = arguments.pop("y")
        _draw(sns.histplot, arguments | {"bins": list(edges)})


def heatmap(ax: Axes, matrix: pd.DataFrame, value: str, **options: Any) -> None:
    """Draw a matrix, from blue for negative through white to red for positive.

    Parameters
    ----------
    ax
        The axes.
    matrix
        The names of its index and of its columns label the axes.
    value
        What its entries are, for the colour bar and the CSV.
    **options
        For seaborn's `heatmap`, such as `annot=True`.

    Examples
    --------
    >>> fig, ax = plots.figure()
    >>> matrix = pd.DataFrame(np.eye(2)).rename_axis(index="row", columns="task")
    >>> plots.heatmap(ax, matrix, "coefficient")
    """
    x = str(matrix.columns.name or "column")
    y = str(matrix.index.name or "row")
    matrix = matrix.rename_axis(index=y, columns=x)
    record(ax, matrix.melt(value_name=value, ignore_index=False).reset_index(), x, y)
    limit = np.abs(matrix.to_numpy(float)).max(initial=0) or 1
    look = {
        "cmap": "RdBu_r",
        "vmin": -limit,
        "vmax": limit,
        "cbar_kws": {"label": value},
    }
    sns.heatmap(matrix, ax=ax, **look | options)
    ax.tick_params(axis="y", labelrotation=0)
    label_axes(ax, x, y)


def mark(
    ax: Axes, *, x: float | None = None, y: float | None = None, **options: Any
) -> None:
    """Draw a dashed line across the axes, where the theory puts something.

    Parameters
    ----------
    ax
        The axes.
    x, y
        One of them: where the line crosses that axis.
    **options
        For matplotlib's `Line2D`, such as `label`.

    Examples
    --------
    >>> fig, ax = plots.figure()
    >>> plots.mark(ax, x=2 / 3, label="α = 2/3")
    """
    series = options.get("label", "reference line")
    if x is not None and y is None:
        record(ax, pd.DataFrame({"x": [x], "series": series}), "x", None)
        ax.axvline(x, **THEORY | options)
    elif y is not None and x is None:
        record(ax, pd.DataFrame({"y": [y], "series": series}), None, "y")
        ax.axhline(y, **THEORY | options)
    else:
        raise ValueError("pass either x or y")


def legend(owner: Figure | Axes, columns: int = 2) -> None:
    """Add a legend that covers no data: beside a figure, or under one panel.

    Parameters
    ----------
    owner
        A figure, for all its series, or the axes of one panel.
    columns
        Of a legend under a panel.

    Examples
    --------
    >>> fig, ax = plots.figure()
    >>> plots.mark(ax, x=1, label="Theorem 3")
    >>> plots.legend(fig)
    """
    entries: dict[str, Any] = {}
    for ax in owner.axes if isinstance(owner, Figure) else [owner]:
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True):
            entries.setdefault(label, handle)
    if not entries:
        return
    if isinstance(owner, Figure):
        owner.legends.clear()
        owner.legend(entries.values(), entries, loc="outside right center")
    else:
        owner.legend(
            entries.values(),
            entries,
            loc="upper center",
            bbox_to_anchor=(0.5, -0.2),
            ncols=columns,
        )

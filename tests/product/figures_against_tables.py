"""Reads a figure's artists, and looks for each drawn number in the figure's CSV."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.container import BarContainer

from blocknorm import plots
from blocknorm.plots.showing import FOLDER_VARIABLE


def drawn_points(ax):
    """The x and y of every series. A line across the axes has only one of them."""
    for line in ax.lines:
        x, y = line.get_xydata().T
        if line.get_transform() is ax.get_xaxis_transform(which="grid"):
            yield x[:1], None
        elif line.get_transform() is ax.get_yaxis_transform(which="grid"):
            yield None, y[:1]
        else:
            yield x, y
    for collection in ax.collections:
        if isinstance(collection, PathCollection):
            yield tuple(np.asarray(collection.get_offsets()).T)
    for bars in ax.containers:
        if isinstance(bars, BarContainer):
            lengths = np.asarray(bars.datavalues, dtype=float)
            yield (None, lengths) if bars.orientation == "vertical" else (lengths, None)


def is_numeric(table, label):
    return pd.api.types.is_numeric_dtype(table[label])


def count_missing(table, drawn):
    """How many drawn points match no row. `drawn` maps a column to its values."""
    rows = table[list(drawn)].to_numpy(float)
    points = np.column_stack(list(drawn.values()))
    points = points[np.isfinite(points).all(axis=1)]
    return sum(
        not np.isclose(rows, point, rtol=1e-6, atol=1e-12).all(axis=1).any()
        for point in points
    )


def faults(fig, table):
    for ax in fig.axes:
        if ax.get_label() == "<colorbar>":
            continue
        rows = table
        if "panel" in table and ax.get_title():
            rows = table[table.panel == ax.get_title()]
        labels = (ax.get_xlabel(), ax.get_ylabel())
        for series in drawn_points(ax):
            pairs = zip(labels, series, strict=True)
            drawn = {label: values for label, values in pairs if values is not None}
            if absent := [label for label in drawn if label not in rows]:
                yield f"no column is called {absent}"
                continue
            drawn = {name: drawn[name] for name in drawn if is_numeric(table, name)}
            if drawn and (missing := count_missing(rows, drawn)):
                yield f"{missing} points of {list(drawn)} are not in the table"
        for mesh in ax.collections:
            if isinstance(mesh, QuadMesh):
                cells = np.asarray(mesh.get_array()).ravel()
                columns = rows.select_dtypes("number")
                if all(count_missing(rows, {name: cells}) for name in columns):
                    yield f"the cells of {ax.get_title()!r} are not in the table"


def check_every_figure():
    """From now on, `plots.show` raises if a figure's CSV lacks what it draws."""
    show = plots.show

    def checked_show(fig, name, *arguments, **options):
        show(fig, name, *arguments, **options)
        table = pd.read_csv(Path(os.environ[FOLDER_VARIABLE], f"{name}.csv"))
        assert not (found := list(faults(fig, table))), f"{name}: {found}"

    plots.show = checked_show

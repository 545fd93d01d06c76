"""The numbers behind a figure, so that its CSV cannot differ from its picture."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure


class _Layer(NamedTuple):
    table: pd.DataFrame
    x: str | None  # the column along each axis
    y: str | None


_layers: WeakKeyDictionary[Axes, list[_Layer]] = WeakKeyDictionary()


def record(ax: Axes, table: pd.DataFrame, x: str | None, y: str | None) -> None:
    # This type of integer stays whole when other layers leave gaps in its column.
    table = table.astype(dict.fromkeys(table.select_dtypes("integer"), "Int64"))
    if "series" in table:  # a label that starts with _ is only kept out of the legend
        table["series"] = table.series.astype("str").str.removeprefix("_")
    _layers.setdefault(ax, []).append(_Layer(table, x, y))


def numbers(fig: Figure) -> pd.DataFrame:
    """All that `points`, `lines` and the like drew on a figure, as one table.

    A row names its `panel` and `series`. What runs along an axis is headed by that
    axis's label. The drawn tables' other columns follow.

    Parameters
    ----------
    fig
        The figure.

    Examples
    --------
    >>> fig, ax = plots.figure()
    >>> plots.points(ax, pd.DataFrame({"n": [50], "won": [0.3]}), "n", "won")
    >>> _ = ax.set(title="Lasso", ylabel="share of wins")
    >>> plots.numbers(fig)
       panel  samples n  share of wins
    0  Lasso         50            0.3
    """
    tables = []
    leading = ["panel", "series"]
    for ax in fig.axes:
        for table, x, y in _layers.get(ax, []):
            labels = {x: ax.get_xlabel() or x, y: ax.get_ylabel() or y}
            names = {
                column: label for column, label in labels.items() if column and label
            }
            leading += names.values()
            displaced = set(names.values()) - set(names)
            kept = table.drop(columns=list(displaced), errors="ignore")
            tables.append(
                kept.rename(columns=names).assign(panel=ax.get_title() or None)
            )
    if not tables:
        raise ValueError(
            "nothing on this figure was drawn by plots.points or its like: "
            "pass its numbers as data"
        )
    whole = pd.concat(tables, ignore_index=True).dropna(axis="columns", how="all")
    return whole[[name for name in dict.fromkeys([*leading, *whole]) if name in whole]]

"""From a table's columns to the names, colours and axis labels of its series."""

from itertools import cycle
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from blocknorm.plots.style import COLOURS, MARKERS, NAMES, SERIES, power, shades

SYMBOLS = {
    "overlap": "α",
    "lam": "λ",
    "sigma": "σ",
    "eta": "η",
    "magnitude_gap": "gap",
}
AXIS_LABELS = {
    "n": "samples n",
    "overlap": "overlap α",
    "lam": "λ",
    "sigma": "σ",
    "probability": "probability of recovery",
    "theta": "θ = n / ((4 − 3α) s log N)",
}


def series_names(values: "pd.Series[Any]") -> "pd.Series[str]":
    """Each value as a legend gives it: "ℓ1/ℓ∞", "p = 10⁶", or the text that it is."""
    column = str(values.name)
    if column == "penalty":
        return values.replace(NAMES).astype(str)
    if not pd.api.types.is_numeric_dtype(values):
        return values.astype(str)
    symbol = SYMBOLS.get(column, column)
    if pd.api.types.is_bool_dtype(values):
        return f"{symbol} = " + values.astype(str)
    for digits in range(2, 18):  # the fewest that tell the values apart
        names = {
            value: f"{symbol} = {_number(value, digits)}"
            for value in set(values.dropna())
        }
        if len(set(names.values())) == len(names):
            break
    return values.map(names).fillna(f"{symbol} = None").astype(str)


def _number(value: float, digits: int) -> str:
    if value >= 10**4 and digits <= 3:
        return power(value)
    return f"{value:.0f}" if float(value).is_integer() else f"{value:.{digits}g}"


def colours_for(values: "pd.Series[Any]", given: Any = None) -> dict[str, Any]:
    """Each penalty has its own colour, and numbers run from light to dark."""
    is_ordered = pd.api.types.is_numeric_dtype(values)
    names = series_names(values.sort_values() if is_ordered else values).unique()
    if given is not None:
        return dict(zip(names, cycle(given)))
    if is_ordered:
        return dict(zip(names, shades(len(names)), strict=True))
    own = {NAMES[penalty]: colour for penalty, colour in COLOURS.items()}
    colours: dict[str, Any] = {name: own[name] for name in names if name in own}
    others = [name for name in names if name not in own]
    spare: list[Any] = [colour for colour in SERIES if colour not in colours.values()]
    if len(others) > len(spare):
        spare = sns.color_palette("husl", len(others))
    colours |= dict(zip(others, spare, strict=False))
    return {name: colours[name] for name in names}


def markers_for(names: "pd.Series[str]") -> dict[str, str]:
    """Each penalty keeps its marker from one panel to the next."""
    is_of_penalties = set(names) <= set(NAMES.values())
    order = NAMES.values() if is_of_penalties else names.unique()
    return dict(zip(order, cycle(MARKERS)))


def label_axes(ax: Axes, x: str, y: str) -> None:
    """Name the axes that have no name yet. A shared y axis shows its name once."""
    ax.set_xlabel(ax.get_xlabel() or AXIS_LABELS.get(x, x))
    ax.set_ylabel(ax.get_ylabel() or AXIS_LABELS.get(y, y))
    place = ax.get_subplotspec()
    is_shared = len(ax.get_shared_y_axes().get_siblings(ax)) > 1
    ax.yaxis.label.set_visible(not (is_shared and place and not place.is_first_col()))

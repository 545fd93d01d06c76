"""Drawing estimates with their intervals."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from blocknorm.claims.evidence import frequency, median
from blocknorm.core.arguments import Array
from blocknorm.core.estimate import Estimate, Estimates, gather, vector

DEFAULT_STYLE: dict[str, Any] = {"marker": "o", "linestyle": "", "elinewidth": 0.9}


def estimates(
    ax: Axes,
    x: ArrayLike,
    y: "Estimates | ArrayLike",
    low: ArrayLike | None = None,
    high: ArrayLike | None = None,
    **style: Any,
) -> None:
    """Draw points with their intervals. An endless bar is as long as the largest y.

    Parameters
    ----------
    ax
        The axes.
    x
        Where each point stands: numbers, or names.
    y
        An `Estimate`, a list of them, or a table from `sweep` or `plan`, which bring
        their intervals. Or plain numbers. Points that are not finite are left out.
    low, high
        The ends of the intervals around plain numbers.
    **style
        For matplotlib's `errorbar`. `linestyle="-"` joins the points.

    Examples
    --------
    >>> frame = bn.sweep(bn.Model(p=64, s=4), n=[15, 30, 60], lam=0.2, trials=100)
    >>> fig, ax = plots.figure()
    >>> plots.estimates(ax, frame.n, frame, linestyle="-")
    """
    found = _read_estimate(y, low, high)
    positions = np.atleast_1d(x)
    if len(positions) != len(found.value):
        raise ValueError(f"x has {len(positions)} points but y has {len(found.value)}")

    shown = np.isfinite(found.value)
    values = found.value[shown]
    lengths = [values - found.low[shown], found.high[shown] - values]
    longest = np.abs(values).max(initial=0)
    bars = np.nan_to_num(lengths, posinf=longest).clip(0)
    style = DEFAULT_STYLE | normalize_kwargs(style, Line2D)  # so that ls is linestyle
    ax.errorbar(positions[shown], values, bars, **style)


def _read_estimate(
    y: "Estimates | ArrayLike", low: ArrayLike | None, high: ArrayLike | None
) -> Estimate[Array]:
    estimate = gather(y)
    if estimate is not None and low is None and high is None:
        return estimate
    if estimate is None and low is not None and high is not None:
        values, lows, highs = np.broadcast_arrays(vector(y), vector(low), vector(high))
        return Estimate(values, lows, highs)
    raise ValueError("pass y as an estimate alone, or as numbers with low and high")


def frequencies(
    ax: Axes, x: ArrayLike, samples: Iterable[ArrayLike], **style: Any
) -> pd.DataFrame:
    """Draw how often an event happened, with 95% intervals, and return the numbers.

    Parameters
    ----------
    ax, x, **style
        As in `estimates`.
    samples
        The trials' outcomes at each x.

    Examples
    --------
    >>> fig, ax = plots.figure()
    >>> plots.frequencies(ax, [10, 20], [[0, 0, 0, 1], [1, 1, 1, 0]]).y.tolist()
    [0.25, 0.75]
    """
    found = [frequency(sample, error=0.05) for sample in samples]
    return _draw_and_list(ax, x, found, style)


def medians(
    ax: Axes, x: ArrayLike, samples: Iterable[ArrayLike], **style: Any
) -> pd.DataFrame:
    """Draw medians with 95% intervals, and return the numbers.

    Parameters
    ----------
    ax, x, samples, **style
        As in `frequencies`.

    Examples
    --------
    >>> fig, ax = plots.figure()
    >>> plots.medians(ax, [10, 20], [range(21), range(41)]).y.tolist()
    [10.0, 20.0]
    """
    found = [median(sample, error=0.05) for sample in samples]
    return _draw_and_list(ax, x, found, style)


def _draw_and_list(
    ax: Axes, x: ArrayLike, found: list[Estimate[float]], style: dict[str, Any]
) -> pd.DataFrame:
    rows = [(estimate.value, *estimate.interval) for estimate in found]
    frame = pd.DataFrame(rows, columns=["y", "low", "high"])
    estimates(ax, x, frame.y, frame.low, frame.high, **style)
    return frame.assign(x=np.asarray(x), series=style.get("label", ""))

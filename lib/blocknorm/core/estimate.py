"""The one shape of every estimate: a value, and an interval around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from blocknorm.core.arguments import Array
from blocknorm.core.printing import summary

if TYPE_CHECKING:
    import pandas as pd


VALUE_COLUMNS = ("probability", "n")  # what `sweep` and `plan` estimate
POINTS_PRINTED = 6


@dataclass(frozen=True, eq=False, repr=False)
class Estimate[Value: (float, Array)]:
    """A measured value with its confidence interval.

    `simulate`, `sample_size`, `frequency`, `median` and `exponent` all return one,
    and `check` and `plots.estimates` take it whole. An estimate at several points
    holds arrays, with an entry for each.

    Parameters
    ----------
    value
        The best guess.
    low, high
        The ends of the interval. Either may be infinite.
    error
        The chance that the interval misses the truth, at any of the points.

    Examples
    --------
    >>> estimate = bn.Estimate(0.58, low=0.55, high=0.61, error=0.05)
    >>> estimate
    0.58, 95% interval [0.55, 0.61]
    >>> estimate.interval
    (0.55, 0.61)
    """

    value: Value
    low: Value
    high: Value
    error: float = 0.05

    @property
    def interval(self) -> tuple[Value, Value]:
        """The pair (low, high)."""
        return self.low, self.high

    def __repr__(self) -> str:
        level = f"{100 * (1 - self.error):.10g}%"
        points = np.column_stack([self.value, self.low, self.high])
        lines = [
            f"{_short(value)}, {level} interval [{_short(low)}, {_short(high)}]"
            for value, low, high in points[:POINTS_PRINTED]
        ]
        if np.ndim(self.value) == 0:
            return lines[0]
        if len(points) > POINTS_PRINTED:
            lines.append("...")
        return summary(f"Estimates at {len(points)} points", *lines)

    # An estimate also unpacks into two of check's arguments: check(..., **estimate).
    __iter__ = None

    def keys(self) -> list[Literal["measured", "interval"]]:
        return ["measured", "interval"]

    def __getitem__(self, key: str) -> Array:
        parts = {"measured": self.value, "interval": np.transpose(self.interval)}
        return np.asarray(parts[key])


def _short(value: float) -> str:
    """Four digits, but every digit of a count."""
    return f"{value:.0f}" if 1e3 <= abs(value) < 1e15 else f"{value:.4g}"


type AnyEstimate = Estimate[float] | Estimate[Array]
type Estimates = AnyEstimate | Sequence[AnyEstimate] | pd.DataFrame


def gather(found: Any) -> Estimate[Array] | None:
    """All the points of an estimate, several of them, or rows from `sweep` or `plan`.

    Anything else, such as plain numbers, gives None.
    """
    if isinstance(found, Estimate):
        return _gather_estimates([found])
    if hasattr(found, "keys") and "low" in found and "high" in found:
        return _gather_table(found)
    items = list(found) if np.iterable(found) else []
    if items and all(isinstance(item, Estimate) for item in items):
        return _gather_estimates(items)
    return None


def _gather_estimates(estimates: list[AnyEstimate]) -> Estimate[Array]:
    return Estimate(
        value=np.hstack([estimate.value for estimate in estimates], dtype=float),
        low=np.hstack([estimate.low for estimate in estimates], dtype=float),
        high=np.hstack([estimate.high for estimate in estimates], dtype=float),
        error=sum(estimate.error for estimate in estimates),
    )


def _gather_table(table: "pd.DataFrame") -> Estimate[Array]:
    """The estimated column is the only other one, or that of `sweep` or `plan`.

    A table does not record the error of its intervals, so that is NaN.
    """
    low = vector(table["low"])
    high = vector(table["high"])
    others = [name for name in table.keys() if name not in ("low", "high")]  # noqa: SIM118
    for name in others if len(others) == 1 else VALUE_COLUMNS:
        if name not in table:
            continue
        value = vector(table[name])
        if not ((value < low) | (value > high)).any():
            return Estimate(value, low, high, error=np.nan)
    raise ValueError(
        "the table has no column 'probability' or 'n' that lies between 'low' and "
        "'high'. For another, pass table[[column, 'low', 'high']], or an Estimate"
    )


def vector(values: object) -> Array:
    """One number or several, as a 1-D array."""
    return np.asarray(values, dtype=float).ravel()

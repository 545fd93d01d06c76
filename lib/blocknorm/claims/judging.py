"""From numbers to a verdict: where an interval lies against its allowance."""

import math
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from blocknorm.core.arguments import Array
from blocknorm.core.estimate import Estimates, gather, vector

type Verdict = Literal["holds", "fails", "inconclusive", "not applicable"]
type Ends = ArrayLike | Iterable[ArrayLike]  # (low, high), or one for each point

BEST_TO_WORST: tuple[Verdict, ...] = (
    "holds",
    "not applicable",
    "inconclusive",
    "fails",
)


class Point(NamedTuple):
    """One measurement of a claim."""

    predicted: float
    measured: float
    low: float  # the interval
    high: float
    least: float  # the allowance
    most: float

    @property
    def verdict(self) -> Verdict:
        if self.high < self.least or self.low > self.most:
            return "fails"
        if self.least <= self.low and self.high <= self.most:
            return "holds"
        return "inconclusive"

    @property
    def margin(self) -> float:
        """How far inside the allowance the interval stays; negative if it leaves.

        It is a share of the allowance's width, so that points of any size compare.
        """
        below = self.low - self.least if math.isfinite(self.least) else math.inf
        above = self.most - self.high if math.isfinite(self.most) else math.inf
        width = self.most - self.least
        return min(below, above) / (width if 0 < width < math.inf else 1)

    @property
    def how_to_settle(self) -> str:
        """For an inconclusive point. An interval narrows as the root of the trials."""
        factors = []
        for edge in (self.least, self.most):
            if math.isfinite(edge) and self.low <= edge <= self.high:
                end = self.high if edge > self.measured else self.low
                room = edge - self.measured
                reach = end - self.measured
                factors.append((reach / room) ** 2 if room else math.inf)
        factor = max(factors, default=math.inf)
        more = "many more"
        if factor < 1000:
            more = f"about {math.ceil(factor)} times as many"
        return f"The interval is too wide to tell. To settle it, run {more} trials."


def worst_point(points: list[Point]) -> Point:
    """Of the points with the worst verdict, the one with the least margin."""
    return max(
        points, key=lambda point: (BEST_TO_WORST.index(point.verdict), -point.margin)
    )


def read_points(
    predicted: ArrayLike | None,
    measured: "ArrayLike | Estimates",
    interval: Ends | None,
    allowance: Ends,
) -> list[Point]:
    """Line up `check`'s numbers, of which each may be one for all the points."""
    values, low, high = _read_measurement(measured, interval)
    least, most = _read_ends("allowance", allowance)
    predictions = vector(predicted)
    try:
        columns = np.broadcast_arrays(predictions, values, low, high, least, most)
    except ValueError:
        raise ValueError(
            "predicted, measured, interval and allowance have different numbers of "
            f"points: {len(predictions)}, {len(values)}, {len(low)} and {len(least)}"
        ) from None
    if not columns[0].size:
        raise ValueError("there is no measurement")
    return [Point(*row) for row in np.column_stack(columns).tolist()]


def _read_measurement(
    measured: "ArrayLike | Estimates", interval: Ends | None
) -> tuple[Array, Array, Array]:
    """The measured values, and the two ends of their intervals."""
    estimate = gather(_without_undefined(measured))
    if estimate is None:
        values = vector(measured)
    elif interval is None:
        values = estimate.value
        interval = np.column_stack(estimate.interval)
    else:
        raise ValueError("an estimate brings its own interval: leave interval out")

    if interval is None:  # an exact measurement
        return values, *_read_ends("measurement", np.column_stack([values, values]))
    return values, *_read_ends("interval", interval)


def _without_undefined(measured: Any) -> object:
    """A plan, less any row whose event is not defined: that of "l2" for signs."""
    is_plan = "note" in getattr(measured, "columns", [])
    return measured.dropna(subset="n") if is_plan else measured


def _read_ends(name: str, ends: Ends) -> tuple[Array, Array]:
    pairs = np.asarray(list(ends) if np.iterable(ends) else ends, dtype=float)
    if pairs.size and pairs.shape[-1:] != (2,):
        raise ValueError(f"the {name} must be (low, high), or one pair for each point")
    low, high = pairs.reshape(-1, 2).T
    if np.isnan(pairs).any():
        raise ValueError(f"the {name} holds NaN or None; an open end is inf")
    if (low > high).any():
        raise ValueError(f"the {name} has its low end above its high end")
    return low, high

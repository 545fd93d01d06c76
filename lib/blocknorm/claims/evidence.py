"""From trials to estimates whose intervals are wide enough for a verdict."""

from collections.abc import Callable, Sequence
from typing import Any, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from blocknorm.core.arguments import Array, number
from blocknorm.core.estimate import AnyEstimate, Estimate
from blocknorm.simulation.intervals import mean_interval, median_interval

FALSE_ALARM = 1e-5  # the chance that a claim's interval may miss


def _summarise(
    samples: tuple[ArrayLike, ...],
    centre: Callable[[Any], Any],
    interval: Callable[[ArrayLike, float], tuple[float, float]],
    error: float,
) -> AnyEstimate:
    """An estimate with a point for each sample. The samples share the error."""
    error = number("error", error, high=1)
    if not samples:  # no point, as for a claim that is not applicable
        return Estimate(np.empty(0), np.empty(0), np.empty(0), error)
    ends = [interval(sample, error / len(samples)) for sample in samples]
    values = [float(centre(sample)) for sample in samples]
    if len(samples) == 1:
        return Estimate(values[0], *ends[0], error)
    low, high = np.transpose(ends)
    return Estimate(np.array(values), low, high, error)


@overload
def frequency(
    sample: ArrayLike, /, *, error: float = FALSE_ALARM
) -> Estimate[float]: ...
@overload
def frequency(*samples: ArrayLike, error: float = FALSE_ALARM) -> Estimate[Array]: ...
def frequency(*samples: ArrayLike, error: float = FALSE_ALARM) -> AnyEstimate:
    """Estimate how often an event happens, or the mean of any values in [0, 1].

    Parameters
    ----------
    *samples
        The trials' outcomes. Several samples give an estimate at several points.
    error
        The chance that any interval misses. The default suits a verdict.

    Examples
    --------
    >>> bn.frequency([True] * 90 + [False] * 10, error=0.05)
    0.9, 95% interval [0.8238, 0.951]
    """
    return _summarise(samples, np.mean, mean_interval, error)


@overload
def median(sample: ArrayLike, /, *, error: float = FALSE_ALARM) -> Estimate[float]: ...
@overload
def median(*samples: ArrayLike, error: float = FALSE_ALARM) -> Estimate[Array]: ...
def median(*samples: ArrayLike, error: float = FALSE_ALARM) -> AnyEstimate:
    """Estimate a median, whatever the distribution.

    Parameters
    ----------
    *samples, error
        As in `frequency`. Too few trials give an infinite interval.

    Examples
    --------
    >>> bn.median(range(101))
    50, 99.999% interval [28, 72]
    """
    return _summarise(samples, np.median, median_interval, error)


def summarise(
    table: pd.DataFrame,
    column: str,
    by: str | Sequence[str],
    estimate: Callable[..., AnyEstimate] = frequency,
    *,
    error: float = FALSE_ALARM,
) -> pd.DataFrame:
    """A table of trials, reduced to an estimate with its interval for each group.

    Parameters
    ----------
    table
        With a row for each trial, as from `experiment`.
    column, by
        What to estimate, and the columns whose values make a group.
    estimate
        `frequency` or `median`.
    error
        The chance that any interval misses. The default suits a verdict.

    Examples
    --------
    >>> table = pd.DataFrame({"n": [10] * 40 + [90] * 40, "won": [0] * 50 + [1] * 30})
    >>> bn.summarise(table, "won", by="n", error=0.05).round(2)
        n  trials   won   low  high
    0  10      40  0.00  0.00  0.10
    1  90      40  0.75  0.57  0.89
    """
    keys = [by] if isinstance(by, str) else list(by)
    groups = table.groupby(keys, sort=False, dropna=False)[column]
    found = estimate(*(values.to_numpy(float) for _, values in groups), error=error)
    counts = groups.size().rename("trials").reset_index()
    return counts.assign(**{column: found.value}, low=found.low, high=found.high)


def exponent(first: ArrayLike, last: ArrayLike, factor: float) -> Estimate[float]:
    """Estimate the power law that a positive quantity's median follows.

    Parameters
    ----------
    first, last
        Trials of the quantity, before and after some size grows.
    factor
        By which that size grows.

    Examples
    --------
    >>> errors = np.linspace(1, 2, 100)
    >>> round(bn.exponent(errors, errors / 10, factor=100).value, 6)
    -0.5
    """
    medians = median(first, last)
    before, after = np.log(medians.value)
    least_before, least_after = np.log(medians.low.clip(1e-300))
    most_before, most_after = np.log(medians.high.clip(1e-300))
    growth = np.log(number("factor", factor))
    low, high = sorted(
        [(least_after - most_before) / growth, (most_after - least_before) / growth]
    )
    value = (after - before) / growth
    return Estimate(float(value), float(low), float(high), medians.error)

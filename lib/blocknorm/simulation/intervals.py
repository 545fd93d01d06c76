"""Confidence intervals that hold at any number of trials, also when every trial agrees."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import bdtr, betaincinv

from blocknorm.core.problem import Array, number

STAKES = np.geomspace(0.01, 0.95, 8)[:, None]  # shares of their money that the gamblers risk on each value


def _lower_limit(values: Array, error: float) -> float:
    """The mean below which a gambler who bets on the values would have multiplied their money by 1/error."""
    total, count, mean = values.sum(), len(values), values.mean()
    if np.isin(values, (0, 1)).all():
        return float(betaincinv(total, count - total + 1, error)) if total else 0.0

    def surplus(limit: float) -> float:
        log_wealth = np.log1p(STAKES * (values / limit - 1)).sum(axis=1)
        return float(np.logaddexp.reduce(log_wealth) + np.log(error / len(STAKES)))

    least = 1e-9
    return float(brentq(surplus, least, mean, xtol=1e-9)) if mean > least and surplus(least) > 0 else 0.0


def mean_interval(values: ArrayLike, error: float = 0.05) -> tuple[float, float]:
    """An interval that misses the mean of independent values in [0, 1] with probability at most `error`.

    For zeros and ones it is Clopper and Pearson's. Otherwise it comes from Markov's inequality for the wealth of a
    few fixed bets, and narrows with the variance.
    """
    values, error = np.asarray(values, dtype=float).ravel(), number("error", error, high=1)
    if not (values.size and values.min() >= 0 and values.max() <= 1):
        raise ValueError("values must be one or more numbers from 0 to 1")
    return _lower_limit(values, error / 2), 1 - _lower_limit(1 - values, error / 2)


def median_interval(values: ArrayLike, error: float = 0.05) -> tuple[float, float]:
    """Two order statistics that miss the median with probability at most `error`; infinite if there are too few."""
    ranked = np.sort(np.asarray(values, dtype=float))
    rank = int((bdtr(np.arange(len(ranked)), len(ranked), 0.5) <= error / 2).sum())
    return (float(ranked[rank - 1]), float(ranked[-rank])) if rank else (-np.inf, np.inf)

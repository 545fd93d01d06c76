"""Confidence intervals that hold at any number of trials, also when all agree."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import bdtr, betaincinv

from blocknorm.core.arguments import Array, number

STAKES = np.geomspace(0.01, 0.95, 8)[:, None]  # the shares that the gamblers risk
LEAST_LIMIT = 1e-9  # a lower limit below this is given as 0


def mean_interval(values: ArrayLike, error: float = 0.05) -> tuple[float, float]:
    """An interval for the mean of independent values in [0, 1].

    For zeros and ones it is Clopper and Pearson's. Otherwise it comes from Markov's
    inequality for the wealth of a few fixed bets, and narrows with the variance.

    Parameters
    ----------
    values
        One or more numbers from 0 to 1.
    error
        The interval misses the mean with at most this probability.

    Examples
    --------
    >>> np.round(bn.mean_interval([1] * 20), 2)
    array([0.83, 1.  ])
    """
    values = np.asarray(values, dtype=float).ravel()
    error = number("error", error, high=1)
    if not (values.size and values.min() >= 0 and values.max() <= 1):
        raise ValueError("values must be one or more numbers from 0 to 1")
    return _lower_limit(values, error / 2), 1 - _lower_limit(1 - values, error / 2)


def _lower_limit(values: Array, error: float) -> float:
    if np.isin(values, (0, 1)).all():
        hits = values.sum()
        misses = len(values) - hits
        return float(betaincinv(hits, misses + 1, error)) if hits else 0.0
    return _betting_limit(values, error)


def _betting_limit(values: Array, error: float) -> float:
    """The price of a value at which gamblers would multiply their money by 1/error.

    At a fair price, the true mean, that happens with a chance of at most `error`.
    """

    def log_surplus(price: float) -> float:
        log_wealth = np.log1p(STAKES * (values / price - 1)).sum(axis=1)
        return float(np.logaddexp.reduce(log_wealth) + np.log(error / len(STAKES)))

    mean = values.mean()
    if mean <= LEAST_LIMIT or log_surplus(LEAST_LIMIT) <= 0:
        return 0.0
    return float(brentq(log_surplus, LEAST_LIMIT, mean, xtol=1e-9))


def median_interval(values: ArrayLike, error: float = 0.05) -> tuple[float, float]:
    """Two order statistics around the median; infinite if the values are too few."""
    ranked = np.sort(np.asarray(values, dtype=float), axis=None)
    count = len(ranked)
    chance_of_so_few_below = bdtr(np.arange(count), count, 0.5)
    rank = int((chance_of_so_few_below <= error / 2).sum())
    if not rank:
        return -np.inf, np.inf
    return float(ranked[rank - 1]), float(ranked[-rank])

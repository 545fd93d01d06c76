"""Telling a real fit from two series that merely drift side by side.

A drifting response can be "explained" by any drifting feature, even on held-out blocks.
Such a fit has smooth predictions, its errors wander like a random walk, and it knows
nothing of the changes from one row to the next. A real trend leaves rough errors, and a
file that is sorted by its response gives rough predictions.
"""

import numpy as np

from blocknorm.comparison.data import Data, root_mean_square
from blocknorm.core.arguments import Array

SMOOTH = 1.0  # a roughness under this is drift
BOTH_SMOOTH = 1.6  # for the sum of two; sorting by the response leaves that at 2
WANDERING = 0.7  # errors as smooth as this may be a walk under still more noise
WALKS = 200  # simulated, to see how rough a random walk's errors can be
UNLIKELY = 0.15  # lenient, as a false win needs a low held-out error too
CLEAR_Z = 2.5
FEWEST_STEPS = 10  # between rows; fewer cannot show a drift


def roughness(data: Data, values: Array) -> float:
    """Durbin and Watson's ratio, within labels: 2 for noise, and near 0 for a drift."""
    size = _mean_square(data.centred(values, data.rows))
    return _mean_square(data.steps(values)) / size if size else 0.0


def drifts(data: Data, values: Array) -> bool:
    """Whether neighbouring rows, or neighbouring groups, are alike in some column."""
    if len(data.steps(values)) < FEWEST_STEPS:
        return False
    return any(roughness(data, column[:, None]) < SMOOTH for column in values.T)


def errors_wander(data: Data) -> bool:
    """Whether least squares leaves errors that a random walk could have left.

    This is a Durbin–Watson test for cointegration, by simulation. The tasks may drift
    together, so we take the geometric mean of their chances, and not the product.
    """
    if len(data.steps(data.Y)) < FEWEST_STEPS:
        return False
    X = np.nan_to_num(data.centred(data.X, data.rows)) * ~data.is_counter
    X = X[data.order][:, X.any(axis=0)]
    Y = data.Y[data.order]
    rng = np.random.default_rng(0)
    chances = []
    for code in range(len(data.names)):
        for y in Y.T:
            rows = (data.codes[data.order] == code) & ~np.isnan(y)
            if rows.sum() > 3:
                chances.append(_chance_for_a_walk(X[rows], y[rows], rng))
    return not chances or bool(np.exp(np.mean(np.log(chances))) > UNLIKELY)


def _chance_for_a_walk(X: Array, y: Array, rng: np.random.Generator) -> float:
    """How often a noisy random walk in place of y would leave errors as rough."""
    n = len(y)
    smoothest = np.argsort(_ratios(X))[: n // 3]
    basis, _ = np.linalg.qr(np.column_stack([np.ones(n), X[:, smoothest]]))

    def roughness_left(series: Array) -> Array:
        return _ratios(series - basis @ (basis.T @ series))

    observed = roughness_left(y[:, None])[0]
    if observed < WANDERING:
        return 1.0
    if n > 200 * basis.shape[1]:  # no walk so long comes near
        return 1 / (WALKS + 1)
    walks = rng.normal(size=(n, WALKS)).cumsum(axis=0) + rng.normal(size=(n, WALKS))
    return float((1 + (roughness_left(walks) >= observed).sum()) / (WALKS + 1))


def _ratios(centred: Array) -> Array:
    """Each column's roughness, for one task's rows. A zero column counts as rough."""
    size = root_mean_square(centred)
    steps = root_mean_square(np.diff(centred, axis=0))
    return np.divide(steps, size, out=np.full_like(size, 2), where=size > 0) ** 2


def only_follows(data: Data, predictions: Array, errors: Array) -> bool:
    """Whether predictions, NaN where there is none, have the drift and no more.

    They may be one feature's part of a fit. The `errors` are those of the whole fit.
    """
    scale = data.spread(data.Y, data.rows)
    guesses = predictions / scale
    if roughness(data, guesses) + roughness(data, errors / scale) >= BOTH_SMOOTH:
        return False
    # A row's responses may move together, so each row gives one term.
    terms = np.nansum(data.steps(data.Y / scale) * data.steps(guesses), axis=1)
    return bool(terms.sum() <= CLEAR_Z * np.linalg.norm(terms))


def _mean_square(values: Array) -> float:
    return float(root_mean_square(values.reshape(-1, 1))[0] ** 2)

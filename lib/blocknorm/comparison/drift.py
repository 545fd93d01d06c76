"""Telling a real fit from two series that merely drift side by side.

A drifting response can be "explained" by any drifting feature, even on held-out blocks.
Such a fit has predictions and errors that both drift, and it knows nothing of the
changes from one row to the next. A real trend leaves rough errors, and a file that is
sorted by its response gives rough predictions.
"""

import numpy as np

from blocknorm.comparison.data import Data
from blocknorm.core.arguments import Array

SMOOTH = 1.0  # a roughness under this is drift
BOTH_SMOOTH = 1.6  # for the sum of two; sorting by the response leaves that at 2
CLEAR_Z = 2.5


def roughness(data: Data, values: Array) -> float:
    """Durbin and Watson's ratio, within labels: 2 for noise, and near 0 for a drift."""
    size = _mean_square(data.centred(values, data.rows))
    return _mean_square(data.steps(values, data.rows)) / size if size else 0.0


def drifts(data: Data, values: Array) -> bool:
    """Whether neighbouring rows are alike in a column, with no groups to say why."""
    if data.groups is not None:
        return False
    return any(roughness(data, column[:, None]) < SMOOTH for column in values.T)


def is_mere_drift(data: Data, predictions: Array, errors: Array) -> bool:
    """Whether some predictions, NaN where there is none, only share a drift.

    They may be one feature's part of a fit. The `errors` are those of the whole fit.
    """
    scale = data.spread(data.Y, data.rows)
    guesses = predictions / scale
    if roughness(data, guesses) + roughness(data, errors / scale) >= BOTH_SMOOTH:
        return False
    # A row's responses may move together, so each row gives one term.
    agreement = data.steps(data.Y / scale, data.rows) * data.steps(guesses, data.rows)
    terms = np.nansum(agreement, axis=1)
    return bool(terms.sum() <= CLEAR_Z * np.linalg.norm(terms))


def _mean_square(values: Array) -> float:
    known = values[~np.isnan(values)]
    return float(known @ known / max(1, known.size))

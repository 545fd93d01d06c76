"""One ridge regression for all tasks, each of which keeps its own intercept.

With task labels, each response is pooled over the labels. Without, the responses are
pooled with each other.
"""

import numpy as np
import pandas as pd

from blocknorm.comparison.training import Training
from blocknorm.core.arguments import Array
from blocknorm.estimators.folds import Fold
from blocknorm.estimators.sample import Rows

STRENGTHS = np.geomspace(
    1e3, 1e-7, 41
)  # as shares of the Gram matrix's usual eigenvalue


def pooled_slopes(training: Training, folds: list[Fold]) -> Array:
    """The slopes, at the ridge strength that has the least error in the folds."""
    slopes = training.no_slopes()
    responses = list(range(training.Y.shape[1]))
    has_labels = len(slopes) > 1
    for pool in [[one] for one in responses] if has_labels else [responses]:
        slopes[:, :, pool] = _fit_pool(training, training.Y[:, pool], folds)[:, None]
    return slopes


def _fit_pool(training: Training, Y: Array, folds: list[Fold]) -> Array:
    # Fitting a row's responses alike is fitting their mean, weighted by their number.
    weights = (~np.isnan(Y)).sum(axis=1)
    y = np.nansum(Y, axis=1) / np.maximum(1, weights)
    table = np.column_stack([training.X, y])
    strengths = STRENGTHS * ((training.X**2).sum() / min(training.X.shape) or 1)

    def centred(train: Rows) -> Array:
        """All rows, less their label's mean in `train`, times their weight's root."""
        codes = training.codes[train]
        totals = pd.DataFrame(table[train] * weights[train, None]).groupby(codes).sum()
        counts = pd.Series(weights[train]).groupby(codes).sum().clip(lower=1)
        means = totals.div(counts, axis=0).reindex(training.codes, fill_value=0)
        return np.asarray((table - means.to_numpy()) * np.sqrt(weights)[:, None])

    errors = np.zeros(len(strengths))
    for fold in folds:
        train, test = (np.flatnonzero(np.isin(training.rows, rows)) for rows in fold)
        both = centred(train)
        path = ridge_path(both[train, :-1], both[train, -1], strengths)
        errors += ((both[test, :-1] @ path - both[test, -1:]) ** 2).sum(axis=0)
    both = centred(np.arange(len(table)))
    return ridge_path(both[:, :-1], both[:, -1], strengths)[:, errors.argmin()]


def ridge_path(X: Array, y: Array, strengths: Array) -> Array:
    """(XᵀX + sI)⁻¹Xᵀy for each strength s, from the smaller Gram matrix."""
    is_tall = len(X) >= X.shape[1]
    eigenvalues, vectors = np.linalg.eigh(X.T @ X if is_tall else X @ X.T)
    along = vectors.T @ (X.T @ y if is_tall else y)
    solved = vectors @ (along[:, None] / (eigenvalues[:, None] + strengths))
    return np.asarray(solved if is_tall else X.T @ solved)

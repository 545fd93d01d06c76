"""Selecting on random halves, at a weight that seldom lets in a useless feature.

A feature enters when the dual norm of its row of XᵀR/n passes the weight, where R holds
the residuals. Flipping the residuals' signs at random shows how large that norm is by
chance, for this penalty and this number of tasks. The weight is a high quantile of it.
"""

from collections.abc import Iterator

import numpy as np

from blocknorm.comparison.data import Data
from blocknorm.comparison.drift import drifts, only_follows
from blocknorm.comparison.training import Training, by_task
from blocknorm.core.arguments import Array, Mask
from blocknorm.core.penalties import PenaltyLike, read_penalty
from blocknorm.estimators.sample import Rows

# A half selects a useless feature with chance LENIENCE/√p. By Meinshausen and
# Bühlmann's bound, 90% of halves then agree on LENIENCE²/0.8 = 0.05 such features.
LENIENCE = 0.2
LEAST_WEIGHT = 0.05  # of a feature's penalty; some is kept for tasks with few rows
FLIPS = 50
MOST_ROUNDS = 8
SETTLED = 0.9  # the weight is final once a round leaves this share of it


class Halves:
    """Random halves of a table. Each method's draws depend on the seed alone."""

    def __init__(self, data: Data, standardise: bool, seed: int) -> None:
        self.data = data
        self.standardise = standardise
        self.seed = seed
        self.whole = Training(data, data.rows, standardise)
        self.units = data.rows if data.groups is None else data.groups

    def draw(self, count: int) -> Iterator[Training]:
        rng = np.random.default_rng([self.seed, 0])
        for _ in range(count):
            yield Training(self.data, self._half_of_rows(rng), self.standardise)

    def alpha(self, penalty: PenaltyLike) -> float:
        """Start from the responses, and go down while a fit shrinks the residuals."""
        rng = np.random.default_rng([self.seed, 1])
        alpha = self._chance_level(penalty, self.whole.Y, rng)
        for _ in range(MOST_ROUNDS):
            residuals = self._residuals(penalty, alpha, rng) / self.whole.y_scale
            lower = self._chance_level(penalty, residuals, rng)
            if not 0 < lower < SETTLED * alpha:
                break
            alpha = lower
        return alpha

    def drifting_features(self, penalty: PenaltyLike, alpha: float) -> Mask:
        """Those whose part in a fit to all rows is mere drift."""
        data, whole = self.data, self.whole
        slopes = _refit(whole, penalty, alpha, whole.solve(penalty, alpha))
        errors = data.Y - whole.predict(slopes, data.rows)
        is_drift = np.zeros(data.X.shape[1], dtype=bool)
        if drifts(data, errors):
            for k in np.flatnonzero(by_task(slopes).any(axis=1)):
                part = whole.X[:, [k]] * slopes[whole.codes, k] * whole.y_scale
                is_drift[k] = only_follows(data, part, errors)
        return is_drift

    def _half_of_rows(self, rng: np.random.Generator) -> Rows:
        """Half of each label's groups, or of its rows if there are no groups."""
        chosen = np.zeros(len(self.units), dtype=bool)
        for code in range(len(self.data.names)):
            has_label = self.data.codes == code
            units = self.units[has_label]
            distinct = rng.permutation(np.unique(units))
            chosen[has_label] = np.isin(units, distinct[: (len(distinct) + 1) // 2])
        return self.data.rows[chosen]

    def _residuals(
        self, penalty: PenaltyLike, alpha: float, rng: np.random.Generator
    ) -> Array:
        """Each row's, from a fit to the half that it is not in."""
        data = self.data
        first = self._half_of_rows(rng)
        second = np.setdiff1d(data.rows, first)
        residuals = np.empty_like(data.Y)
        for train, test in ((first, second), (second, first)):
            half = Training(data, train, self.standardise)
            guesses = half.predict(half.solve(penalty, alpha), test)
            residuals[test] = data.Y[test] - guesses
        return data.centred(residuals, data.rows)

    def _chance_level(
        self, penalty: PenaltyLike, residuals: Array, rng: np.random.Generator
    ) -> float:
        whole = self.whole
        signs = rng.choice([-1.0, 1.0], (self.units.max() + 1, FLIPS))
        products = []  # for each task, of shape (FLIPS, p)
        for code in range(len(self.data.names)):
            own = whole.codes == code
            X = whole.X[own]
            own_signs = signs[self.units[own]].T
            products += [(own_signs * e) @ X for e in np.nan_to_num(residuals[own]).T]

        r = len(products)
        on_a_half = np.stack(products, axis=-1) * np.sqrt(2) / whole.rows_per_task
        varying = on_a_half[:, whole.X.any(axis=0)]
        if not varying.any():
            return 1.0  # any weight selects nothing
        norms = read_penalty(penalty, r).dual_norm(varying)
        return float(np.quantile(norms, 1 - LENIENCE / np.sqrt(varying.shape[1])))


def select(half: Training, penalty: PenaltyLike, alpha: float) -> Mask:
    """Which of the (p, r) coefficients a half selects."""
    first = half.solve(penalty, alpha)
    second = _refit(half, penalty, alpha, first)
    has_stayed = by_task(second).any(axis=1, keepdims=True)
    return np.asarray((by_task(first) != 0) & has_stayed)


def _refit(half: Training, penalty: PenaltyLike, alpha: float, slopes: Array) -> Array:
    """Fit the selected features again, with the penalty lifted from the strong ones.

    Shrinking a strong feature leaves signal in the residuals, which draws in any
    useless feature that is correlated with it. Here such a feature drops out again.
    """
    if not slopes.any():
        return slopes
    pulls = by_task(half.curvatures * slopes)
    strengths = read_penalty(penalty, pulls.shape[1]).dual_norm(pulls) / alpha
    weights = np.where(strengths > 0, np.maximum(1 - strengths, LEAST_WEIGHT), np.inf)
    return half.solve(penalty, alpha, weights)

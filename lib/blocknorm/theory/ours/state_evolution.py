"""The error of program (6) as n, p and s grow in proportion, by state evolution."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from blocknorm.core.arguments import (
    Array,
    Whole,
    number,
    real_array,
    require_finite,
    whole,
)
from blocknorm.core.penalties import PenaltyLike, read_penalty
from blocknorm.core.printing import summary
from blocknorm.models.model import Model, require_covered
from blocknorm.theory.ours.fixed_points import FixedPoints
from blocknorm.theory.ours.noisy_rows import NoisyRows

NO_GAIN = 1e-4  # a smaller relative fall in the error ends the search for λ
NEGLIGIBLE = 1e-10  # and so, with no noise, does this share of the signal
MOST_HALVINGS = 30
NOISELESS_HALVINGS = 7  # the error then falls for ever, but a solver needs some λ
CLEAR_RISE = 0.01  # of the log error
GENTLE_BEND = 0.25  # of the log error, below which a parabola fits it


@dataclass(frozen=True, repr=False)
class PredictedError:
    """What `predict_error` expects of a fit.

    Attributes
    ----------
    squared_error
        ‖B̂ − B̄‖²/r.
    true_rows, false_rows
        The numbers of rows selected, inside and outside the true support.
    lam
        The λ that was given, or found.

    Examples
    --------
    >>> bn.predict_error(bn.Model(p=1000, s=50, sigma=1), n=300, lam=0.2)
    Predicted at lam=0.2: a squared error of 0.96... for each task
      rows selected: 50 true and 59... false
    """

    squared_error: float
    true_rows: float
    false_rows: float
    lam: float

    def __repr__(self) -> str:
        return summary(
            f"Predicted at lam={self.lam:.4g}: "
            f"a squared error of {self.squared_error:.4g} for each task",
            f"rows selected: {self.true_rows:.4g} true and {self.false_rows:.4g} false",
        )


def predict_error(
    model: Model | ArrayLike,
    n: Whole,
    lam: float | None = None,
    penalty: PenaltyLike = "linf",
    *,
    sigma: float | None = None,
) -> PredictedError:
    """The squared error of a fit, and the rows that it selects, with no simulation.

    It is a limit as n, p and s grow in proportion: ours, and not proved. Each task
    must have a standard Gaussian design of its own.

    Parameters
    ----------
    model
        A `Model`, or a (p, r) matrix of true coefficients.
    n, penalty
        As in `simulate`.
    lam
        As in `solve`. None takes the λ with the least error.
    sigma
        The standard deviation of the noise, if `model` is a matrix.

    Examples
    --------
    >>> model = bn.Model(p=4000, s=200, overlap=0.6, sigma=1, b_min=0.5)
    >>> found = bn.predict_error(model, n=1200, lam=0.1)
    >>> round(found.squared_error, 1), round(found.true_rows)
    (4.8, 280)
    """
    n = whole("n", n, high=1e15)
    lam = None if lam is None else number("lam", lam)
    if isinstance(model, Model):
        if sigma is not None:
            raise ValueError("a Model has its own sigma: leave sigma out")
        require_predictable(model, "predict_error")
        norm = read_penalty(penalty, model.r)
        samples = np.array(model.samples(n), dtype=float)
        evolution = FixedPoints(NoisyRows(model, norm), samples, model.sigma)
    else:
        truth = _read_truth(model)
        r = truth.shape[1]
        rows = NoisyRows(truth, read_penalty(penalty, r))
        sigma = number("sigma", sigma, closed=True)
        evolution = FixedPoints(rows, np.full(r, float(n)), sigma)
    return _at(evolution, _best_lam(evolution) if lam is None else lam)


def require_predictable(model: Model, asker: str, *also_refused: str) -> None:
    """Refuse a model unless each task has a standard Gaussian design of its own."""
    refused = ("shared", "covariance", "entries", *also_refused)
    advice = "draw problems from it and solve them, as with `experiment`"
    require_covered(model, asker, refused, advice)


def _read_truth(value: ArrayLike) -> Array:
    name = "model, if it is not a Model,"
    truth = real_array(name, value)
    if truth.ndim != 2 or not truth.any():
        raise ValueError(f"{name} must be a (p, r) matrix that is not all zero")
    require_finite("model", truth)
    return truth


def _at(evolution: FixedPoints, lam: float) -> PredictedError:
    totals = evolution.at(lam)
    error = float(totals.errors.mean())
    return PredictedError(error, totals.true_rows, totals.false_rows, lam)


def _best_lam(evolution: FixedPoints) -> float:
    """Double and halve λ past the least error. Then close in, and fit a parabola."""
    first = evolution.likely_lam()
    negligible = 0 if evolution.sigma else NEGLIGIBLE * evolution.signal.mean()
    most_halvings = MOST_HALVINGS if evolution.sigma else NOISELESS_HALVINGS

    def lam(doublings: float) -> float:
        return float(first * 2.0 ** max(doublings, -most_halvings))

    def log_error(doublings: float) -> float:
        error = evolution.at(lam(doublings)).errors.mean()
        return math.log(max(error, negligible))

    def selects_nothing(doublings: float) -> bool:
        totals = evolution.at(lam(doublings))
        return totals.true_rows + totals.false_rows < 0.01

    # The error can be flat for long stretches of small λ, so look past those.
    best = ahead = 0.0
    while log_error(ahead) < log_error(best) + CLEAR_RISE:
        best = min(best, ahead, key=log_error)
        if selects_nothing(ahead):
            break
        ahead += 1
    while log_error(best - 1) < log_error(best) - NO_GAIN:
        best -= 1

    for reach in 0.5 ** np.arange(8):
        best = min(best, best - reach, best + reach, key=log_error)
        before, here, after = (log_error(best + k * reach) for k in (-1, 0, 1))
        bend = max(before - 2 * here + after, NO_GAIN)
        if bend < GENTLE_BEND and not selects_nothing(best + reach):
            break
    lowest = best + reach * np.clip((before - after) / (2 * bend), -1, 1)
    return lam(min(lowest, best, key=log_error))

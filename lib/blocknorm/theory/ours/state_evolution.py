"""The error of program (6) as n, p and s grow in proportion, by state evolution.

Each row of the solution behaves like one row update of its truth plus noise. Task i's
noise τᵢ comes from the error of all the other rows, and its curvature κᵢ is the share
of its samples that the fit leaves free. We solve for the τ and κ that give themselves.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import root

from blocknorm.core.arguments import (
    Array,
    Whole,
    number,
    real_array,
    require_finite,
    whole,
)
from blocknorm.core.penalties import Penalty, PenaltyLike, read_penalty
from blocknorm.core.printing import summary
from blocknorm.models.model import Model, require_covered
from blocknorm.theory.ours.noisy_rows import NoisyRows, Totals, are_tasks_alike

NOT_COVERED = ("shared", "covariance", "entries")
TOL = 1e-4  # on the logarithms of τ and κ
NUDGE = 1e-2  # of those logarithms, to measure slopes
ATTEMPTS = 12
MOST_HALVINGS = 20  # of λ, or doublings, in the search for the best
NO_GAIN = 1e-4  # a smaller relative fall in the error ends that search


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
    Predicted at lam=0.2: a squared error of 2... for each task
      rows selected: 50 true and ... false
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
        require_covered(model, "predict_error", NOT_COVERED)
        norm = read_penalty(penalty, model.r)
        samples = np.array(model.samples(n), dtype=float)
        is_alike = are_tasks_alike(model, norm)
        evolution = _Evolution(NoisyRows(model, norm), samples, model.sigma, is_alike)
    else:
        truth = _read_truth(model)
        r = truth.shape[1]
        rows = NoisyRows(truth, read_penalty(penalty, r))
        sigma = number("sigma", sigma, closed=True)
        evolution = _Evolution(rows, np.full(r, float(n)), sigma, is_alike=False)
    return evolution.at_best() if lam is None else evolution.at(lam)


def _read_truth(value: ArrayLike) -> Array:
    name = "model, if it is not a Model,"
    truth = real_array(name, value)
    if truth.ndim != 2 or not truth.any():
        raise ValueError(f"{name} must be a (p, r) matrix that is not all zero")
    require_finite("model", truth)
    return truth


class _Evolution:
    """The fixed points of one problem. Each λ starts from the nearest before it.

    A state is log τ followed by log κ. Tasks that are alike have one of each.
    """

    def __init__(
        self, rows: NoisyRows, samples: Array, sigma: float, is_alike: bool
    ) -> None:
        self.rows = rows
        self.samples = samples
        self.sigma = sigma
        self.is_alike = is_alike
        self.signal = rows.true.counts @ rows.true.rows**2
        self.solved: dict[float, tuple[Array, Totals]] = {}

    def at(self, lam: float) -> PredictedError:
        if lam not in self.solved:
            self.solved[lam] = self._solve(lam)
        _, totals = self.solved[lam]
        error = float(totals.errors.mean())
        return PredictedError(error, totals.true_rows, totals.false_rows, lam)

    def at_best(self) -> PredictedError:
        """Halve or double λ while the error falls, and then fit a parabola."""

        def error(doublings: float) -> float:
            return self.at(first_lam * 2.0**doublings).squared_error

        signal = self.signal.mean()
        likely_error = max(min(self.sigma**2, signal), 1e-8 * signal)
        noise = np.sqrt((self.sigma**2 + likely_error) / self.samples)
        first_lam = _usual_reach(self.rows.penalty, noise) / 2

        way = 1 if error(0) * (1 - NO_GAIN) > error(1) else -1
        best = 0
        while abs(best) < MOST_HALVINGS:
            if error(best + way) > error(best) * (1 - NO_GAIN):
                break
            best += way
        before, here, after = np.log([error(best + k) for k in (-1, 0, 1)])
        bend = max(before - 2 * here + after, NO_GAIN)
        lowest = best + float(np.clip((before - after) / (2 * bend), -1, 1))
        return self.at(first_lam * 2.0 ** min(lowest, best, key=error))

    def _start(self, lam: float) -> Array:
        if self.solved:
            nearest = min(self.solved, key=lambda other: abs(math.log(other / lam)))
            state = self.solved[nearest][0].reshape(2, -1).copy()
            # κ follows λ for as long as it is well below 1.
            state[1] += (1 - np.exp(state[1])) * math.log(lam / nearest)
            return np.minimum(state, [[math.inf], [0.0]]).ravel()
        # As for an estimate of zero, with steps that keep most unused rows out.
        noise = self._noise(self.signal)
        curvature = min(1, lam / _usual_reach(self.rows.penalty, noise))
        return self._fold(np.log([noise, np.full(len(noise), curvature)]))

    def _noise(self, errors: Array) -> Array:
        """τ. The last term leaves some for a task whose truth and noise are zero."""
        variances = self.sigma**2 + errors + 1e-12 * errors.max()
        return np.asarray(np.sqrt(variances / self.samples))

    def _fold(self, pair: Array) -> Array:
        """From (2, r) to the shape of a state."""
        return pair.mean(axis=1) if self.is_alike else pair.ravel()

    def _step(self, state: Array, lam: float) -> tuple[Array, Totals]:
        """How one round of the evolution would change the state."""
        both = np.exp(np.clip(state, -300, 300)).reshape(2, -1)
        noise, curvature = np.broadcast_to(both, (2, self.rows.r))
        totals = self.rows.update(noise, lam / curvature)
        of_noise = np.log(self._noise(totals.errors) / noise)
        of_curvature = -np.log(curvature + totals.freedoms.clip(0) / self.samples)
        return self._fold(np.array([of_noise, of_curvature])), totals

    def _solve(self, lam: float) -> tuple[Array, Totals]:
        """Powell's method. Where it stalls, plain rounds bring it closer."""

        @cache
        def step(*state: float) -> tuple[Array, Totals]:
            return self._step(np.array(state), lam)

        def miss(offset: Array) -> Array:
            change, _ = step(*(state + offset))
            is_close = np.abs(change).max() <= TOL
            return 0 * change if is_close else change  # zeros end the search

        def slopes(offset: Array) -> Array:
            """As if each task's change came from its own τ and κ alone."""
            tasks = len(state) // 2
            here, _ = step(*(state + offset))
            nudges = NUDGE * np.eye(2).repeat(tasks, axis=1)
            rises = [step(*(state + offset + one))[0] - here for one in nudges]
            own_task = np.tile(np.eye(tasks), (2, 2))
            return np.asarray(own_task * np.repeat(rises, tasks, axis=0).T / NUDGE)

        state = self._start(lam)
        for attempt in range(ATTEMPTS):
            for _ in range(attempt**2):
                state = state + step(*state)[0]
            options = {"factor": 1.0, "diag": np.ones(len(state)), "maxfev": 50}
            jac = slopes if attempt < 2 else None
            state = state + root(miss, 0 * state, jac=jac, options=options).x
            change, totals = step(*state)
            if np.abs(change).max() <= TOL:
                return state, totals
        raise ValueError(
            f"state evolution did not settle at lam={lam:g}: try a larger lam"
        )


def _usual_reach(penalty: Penalty, noise: Array) -> float:
    """A λ that keeps most rows of pure noise out, and is seldom far from the best."""
    return float(1.3 * penalty.dual_norm(noise[None])[0])

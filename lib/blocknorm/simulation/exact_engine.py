"""The two ways to run trials. Each returns every trial's chance of success, given what it drew."""

import math
import warnings
from typing import NamedTuple

import numpy as np

from blocknorm.core.penalties import Dirty, read_penalty
from blocknorm.core.problem import Array, number, whole
from blocknorm.models.model import Model, bartlett
from blocknorm.solver.kernels.descent import descend_each
from blocknorm.solver.program import MAX_SWEEPS, ConvergenceWarning, solve
from blocknorm.theory.ours.tails import log_tail, none_of

BATCH = 2**19  # numbers that the exact engine draws at a time; smaller batches make threads wait for the GIL
TOL = 1e-7  # of the exact engine's solves, relative to λ


class Setting(NamedTuple):
    """One point of a simulation."""

    model: Model
    n: int
    lam: float
    penalty: str | Dirty
    event: str
    engine: str  # "exact", "full", or "compact": the full engine on `Model.draw(compact=True)`


def read_setting(model: Model, n: int, lam: float, penalty: str | Dirty, event: str, engine: str) -> Setting:
    """Check a request and choose its engine, before any work is done."""
    if not isinstance(model, Model):
        raise ValueError(f"model must be a Model, got {model!r}")
    n, lam = whole("n", n, high=1e15), number("lam", lam)
    read_penalty(penalty, model.r).require_event(event)
    if engine not in ("auto", "exact", "full"):
        raise ValueError(f"engine must be 'auto', 'exact' or 'full', got {engine!r}")
    if engine == "auto":
        engine = "exact" if model.covariance is None else "compact"
    if engine != "exact":
        model.require_room(n if engine == "full" else min(n, model.p + 1))
    elif model.covariance is not None:
        raise ValueError("the exact engine needs covariance=None: use engine='auto' or 'full'")
    elif model.r * model.u**2 > 2**26:
        raise ValueError(f"the exact engine takes r·u² up to 2²⁶, but r = {model.r} and u = {model.u}")
    return Setting(model, n, lam, penalty, event, engine)


def full_trials(setting: Setting, trials: int, rng: np.random.Generator) -> Array:
    """Draw every column, solve, and compare: 1 or 0."""
    model, n, lam, penalty, event, engine = setting
    draws = (model.draw(n, rng, compact=engine == "compact") for _ in range(trials))
    return np.array([solve(X, y, lam, penalty).recovers(truth, event) for X, y, truth in draws], dtype=float)


def exact_trials(setting: Setting, trials: int, rng: np.random.Generator) -> Array:
    """Draw the true columns alone, as triangles, and take step (A) of the witness. Given its residuals, the other
    N rows' duals are independent Gaussians, so the chance that all stay inside the dual ball is known."""
    model, n, lam, _, event, _ = setting
    penalty, truth, u = read_penalty(setting.penalty, model.r), model.magnitudes, model.u  # signs do not matter
    right, variances = np.empty(trials, bool), np.empty((trials, model.r))
    batch = max(1, BATCH // (model.r * u * u))
    for start in range(0, trials, batch):
        count = min(batch, trials - start)
        both = bartlett(rng, (count, model.r), n, u + 1)
        X, noise = both[..., :u], model.sigma * both[..., u:]
        grams, coefs = X.mT @ X, np.tile(truth.T, (count, 1, 1)).copy()  # the loss is taken times n
        worst = descend_each(
            grams, (X.mT @ noise)[..., 0], coefs, n * lam * penalty.scale, penalty.depth, TOL, MAX_SWEEPS
        )
        if worst > TOL:
            message = f"a trial at n={n} did not converge: its worst row is {worst:.3g}·lam from optimal"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        residuals = noise - X @ (coefs - truth.T)[..., None]
        variances[start : start + count] = ((residuals / (lam * n)) ** 2).sum(axis=(2, 3))
        right[start : start + count] = penalty.recovers(coefs.mT, truth, event)
    chances = right.astype(float)
    if right.any() and model.p > u:
        chances[right] = none_of(math.log(model.p - u), log_tail(variances[right], penalty))
    return chances

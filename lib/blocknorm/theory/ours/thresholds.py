"""The limit laws: the n at which recovery sets in, for standard Gaussian designs as p grows."""

import math

import numpy as np

from blocknorm.core.penalties import Dirty, Penalty, read_penalty
from blocknorm.core.problem import Array, number
from blocknorm.models.model import Model
from blocknorm.solver.program import solve


def noise_share(model: Model, n: float, lam: float) -> float:
    """η = 2rσ² log N/(λ²n): the share of the n samples that `linf` spends on noise."""
    return 2 * model.r * model.sigma**2 * model.log_outside / (number("lam", lam) ** 2 * number("n", n))


def limit_problem(model: Model) -> tuple[Array, Array, Array]:
    """Program (6) with endless samples, on the truth's distinct rows: its X and y, and how often each row occurs."""
    rows, counts = np.unique(model.magnitudes, axis=0, return_counts=True)
    scale = math.sqrt(len(rows))
    return scale * np.eye(len(rows)), scale * rows, counts.astype(float)


def _signs_hold(norm: Penalty, used: Array, dual: Array, load: Array) -> float:
    """The n, over 2 log(number of such rows), at which a true row keeps its ties or its zeros."""
    sharing = np.count_nonzero(used)
    if norm.name == "linf":
        variance = load[used > 0] * (1 - 2 / sharing) + load[used > 0].sum() / sharing**2
        return float((variance / dual[used > 0] ** 2).max()) if dual[used > 0].min() > 1e-9 else math.inf
    if sharing == len(used) or norm.depth >= len(used):
        return 0.0
    slack = 1 - sharing * norm.scale
    return float(load[used == 0].sum() / slack**2) if slack > 1e-9 else math.inf


def threshold(model: Model, penalty: str | Dirty = "linf", event: str = "union", *, lam: float | None = None) -> float:
    """The limit law's n, or inf if the event never sets in. For r = 2, `linf` needs (4 − 3α)s·log N (Theorem 3).

    Without `lam`, the noise is taken as negligible. With it, the law includes the noise and the gap.
    """
    norm, log_outside = read_penalty(penalty, model.r), model.log_outside
    norm.require_event(event)
    if model.covariance is not None:
        raise ValueError("the limit laws need covariance=None: use sample_size, which simulates")
    if lam is None and model.magnitude_gap and model.m and norm.name in ("linf", "dirty"):
        raise ValueError("the law depends on magnitude_gap / lam: pass lam")
    X, y, counts = limit_problem(model)
    fit = solve(X, y, model.b_min / 2 if lam is None else lam, penalty)
    if not fit.recovers(y, "union" if norm.name == "linf" else event):
        return math.inf

    # An unused row's dual in task i is N(0, load[i]/n). It leaves the dual ball through the likeliest face.
    load = counts @ fit.dual**2 + (0 if lam is None else (model.sigma / lam) ** 2)
    spread = max(load.max(), load.sum() / norm.depth**2 if norm.depth else 0) / norm.scale**2
    n = 2 * spread * (math.log(model.p - model.s) if norm.name == "l1" else log_outside)
    if event == "signed":
        for used, dual in zip(y, fit.dual, strict=True):
            need = _signs_hold(norm, used, dual, load)
            n = max(n, need if need == math.inf else 2 * need * math.log(model.pattern[int(np.count_nonzero(used))]))
    return float(n)

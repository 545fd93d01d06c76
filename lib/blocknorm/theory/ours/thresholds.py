"""The limit laws: the n at which recovery sets in as p grows, Theorem 3 among them."""

import math
from typing import NamedTuple

import numpy as np

from blocknorm.core.arguments import Array, Mask, Whole, number
from blocknorm.core.penalties import Event, PenaltyLike, read_built_in
from blocknorm.core.penalties.base import require_event
from blocknorm.core.penalties.built_in import (
    L1,
    L2,
    BuiltIn,
    Dirty,
    LargestEntries,
    Linf,
)
from blocknorm.models.model import Model, require_standard_draw
from blocknorm.solver.program import solve

NO_SLACK = 1e-9  # a dual this close to its limit will pass it, whatever n is


def noise_share(model: Model, n: Whole, lam: float) -> float:
    """η = 2rσ² log N/(λ²n): the share of its samples that "linf" spends on the noise.

    Parameters
    ----------
    model, n, lam
        As in `simulate`.

    Examples
    --------
    >>> round(bn.noise_share(bn.Model(p=512, s=20, sigma=0.1), n=250, lam=0.1), 2)
    0.1
    """
    noise = (model.sigma / number("lam", lam)) ** 2
    return 2 * model.r * noise * model.log_outside / number("n", n)


class LimitProblem(NamedTuple):
    """Program (6) with endless samples of uncorrelated features, on distinct rows."""

    X: Array
    y: Array
    truth: Array


def limit_problem(model: Model) -> LimitProblem:
    truth = model.distinct_rows.magnitudes
    X = math.sqrt(len(truth)) * np.eye(len(truth))  # so that XᵀX/n is the identity
    return LimitProblem(X, X @ truth, truth)


def threshold(
    model: Model,
    penalty: PenaltyLike = "linf",
    event: Event = "signed",
    *,
    lam: float | None = None,
) -> float:
    """The n at which recovery sets in as p grows, or inf if it never does.

    For two tasks and "linf", this is Theorem 3's (4 − 3α)s·log N. Signed recovery needs
    more if there is a gap, or if the shared rows outnumber the N unused ones.

    Parameters
    ----------
    model, penalty, event
        As in `simulate`. The model must have no covariance.
    lam
        With it, the law includes the noise and the gap. Without it, the noise is
        taken as negligible.

    Examples
    --------
    >>> model = bn.Model(p=1000, s=10, overlap=0.7)
    >>> round(bn.threshold(model) / (model.s * model.log_outside), 6)
    1.9
    """
    require_standard_draw(model, "threshold")
    norm = read_built_in(penalty, model.r, "threshold")
    require_event(norm, event)
    _require_a_law(model, norm, lam)
    log_outside = model.log_outside

    X, y, truth = limit_problem(model)
    fit = solve(X, y, model.b_min / 2 if lam is None else lam, penalty)
    # The ties of "linf" are judged below, by how far each dual is from zero.
    if not fit.recovers(truth, "union" if isinstance(norm, Linf) else event):
        return math.inf

    # An unused row's dual in task i is N(0, load[i]/n).
    noise = 0.0 if lam is None else (model.sigma / lam) ** 2
    load = model.distinct_rows.counts @ fit.dual**2 + noise
    log_rivals = math.log(model.p - model.s) if isinstance(norm, L1) else log_outside
    n = 2 * log_rivals * _likeliest_exit(norm, load)
    if event == "union" or isinstance(norm, L2):
        return n
    for used, dual in zip(truth > 0, fit.dual, strict=True):
        n = max(n, _signs_threshold(model, norm, used, dual, load))
    return n


def _require_a_law(model: Model, norm: BuiltIn, lam: float | None) -> None:
    if model.covariance is not None:
        raise ValueError(
            "the limit laws need covariance=None: use sample_size, which simulates"
        )
    has_gap = model.magnitude_gap > 0 and model.m > 0
    if lam is None and has_gap and isinstance(norm, Linf | Dirty):
        raise ValueError("the law depends on magnitude_gap / lam: pass lam")


def _likeliest_exit(norm: BuiltIn, load: Array) -> float:
    """n times the variance of an unused dual, across the dual ball's nearest face."""
    one_task = float(load.max())
    if isinstance(norm, L2):
        return one_task
    all_tasks = load.sum() / norm.depth(len(load)) ** 2
    return float(max(one_task, all_tasks) / norm.scale**2)


def _signs_threshold(
    model: Model, norm: LargestEntries, used: Mask, dual: Array, load: Array
) -> float:
    """The n at which all true rows like this one keep their ties, or their zeros.

    Each has a Gaussian dual of variance `noise`/n, which must stay within `slack`.
    """
    sharers = int(used.sum())
    if isinstance(norm, Linf):
        # A tie breaks when a sharer's part of the dual reaches 0. The parts sum to 1,
        # so each moves by its own task's error less the mean of all the sharers'.
        slack = dual[used]
        noise = load[used] * (1 - 2 / sharers) + load[used].sum() / sharers**2
    elif sharers == model.r or norm.depth(model.r) >= model.r:
        return 0.0  # the row has no zero, or its zeros are the Lasso's own
    else:
        # Under the dirty model each used entry takes ρ of a dual that sums to 1. The
        # errors of the zero entries must fit, together, into what is left.
        slack = np.array([1 - sharers * norm.scale])
        noise = load[~used].sum(keepdims=True)
    if slack.min() <= NO_SLACK:
        return math.inf
    return float(2 * math.log(model.pattern[sharers]) * np.max(noise / slack**2))

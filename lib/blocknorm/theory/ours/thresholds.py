"""The limit laws: the n at which recovery sets in as p grows, Theorem 3 among them."""

import math

import numpy as np

from blocknorm.core.arguments import Array, Whole, number
from blocknorm.core.penalties import (
    Dirty,
    Event,
    Penalty,
    PenaltyLike,
    is_built_in,
    read_penalty,
)
from blocknorm.core.penalties.base import prox_each, recovers, require_event, strength
from blocknorm.core.penalties.built_in import L1, Linf
from blocknorm.models.model import Model, require_covered
from blocknorm.models.truths import typical_rows
from blocknorm.theory.ours.exits import widest_variance
from blocknorm.theory.ours.signs_law import signs_threshold

TINY_LAM = 1e-5  # as a share of b_min, it stands for λ → 0
SPREAD_POINTS = 1024  # for each distinct row, to average over random magnitudes
SEARCHED_POINTS = 128  # the same, where each point needs a search of its own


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
    tasks = sum(1 / size for size in model.sizes or [1] * model.r)
    return 2 * tasks * noise * model.log_outside / number("n", n)


def threshold(
    model: Model,
    penalty: PenaltyLike = "linf",
    event: Event = "signed",
    *,
    lam: float | None = None,
) -> float:
    """The n at which recovery sets in as p grows, or inf if it never does.

    An unused row's dual is Gaussian, with a covariance M/n that the duals on U set.
    Union recovery needs 2·log N times the largest bᵀMb over the unit ball. For two
    tasks and "linf", that is Theorem 3's (4 − 3α)s·log N. Signed recovery needs more
    if the true rows' ties or zeros are more fragile than that.

    Random signs and magnitudes enter by their mean, which is right as s grows. The law
    also assumes that no true row is lost, so λ must stay clear of the magnitudes.

    Parameters
    ----------
    model, penalty, event
        As in `simulate`. The model must have Gaussian entries and no covariance.
    lam
        With it, the law includes the noise, the gap and the spread. Without it, λ
        is taken as small against the coefficients, and the noise against λ.

    Examples
    --------
    >>> model = bn.Model(p=1000, s=10, overlap=0.7)
    >>> round(bn.threshold(model) / (model.s * model.log_outside), 6)
    1.9
    """
    require_covered(model, "threshold", refused=["covariance", "entries"])
    norm = read_penalty(penalty, model.r)
    require_event(norm, event)
    log_outside = model.log_outside
    weight = _read_lam(model, norm, lam)

    # With endless samples, each row of the solution is the prox of its truth.
    truth, counts, _ = typical_rows(model, norm, _points_for(model, norm, event))
    coef = prox_each(norm, truth, weight)
    # The ties of "linf" are judged later, by how far each dual is from zero.
    if not recovers(norm, coef, truth, "union" if isinstance(norm, Linf) else event):
        return math.inf
    duals = (truth - coef) / weight

    noise = 0.0 if lam is None else (model.sigma / weight) ** 2
    load = _load(model, duals.T @ (counts[:, None] * duals) + noise * np.eye(model.r))
    # Each of the Lasso's tasks has p − s entries to keep at zero, as in Corollary 2.
    log_rivals = math.log(model.p - model.s) if type(norm) is L1 else log_outside
    n = 2 * log_rivals * widest_variance(load, norm)
    if event == "union":
        return n
    return max(n, signs_threshold(norm, truth, counts, duals, load, weight))


def _read_lam(model: Model, norm: Penalty, lam: float | None) -> float:
    if lam is not None:
        return number("lam", lam)
    if model.m and isinstance(norm, Linf | Dirty):
        for name in ("magnitude_gap", "spread"):
            if getattr(model, name):
                raise ValueError(f"the law depends on {name} / lam: pass lam")
    return TINY_LAM * model.b_min / strength(norm, model.r)


def _points_for(model: Model, norm: Penalty, event: Event) -> int:
    """Many tasks have many distinct rows, over which the errors average out."""
    if not model.spread:
        return 1
    if model.r > 16:
        return 16
    is_searched = event == "signed" and not is_built_in(norm)
    return SEARCHED_POINTS if is_searched else SPREAD_POINTS


def _load(model: Model, products: Array) -> Array:
    """M, from the tasks' inner products of their residuals, in units of λ²."""
    sizes = np.array(model.sizes or [1.0] * model.r)
    if model.shared:  # two tasks have the smaller one's samples in common
        return np.asarray(products / np.maximum.outer(sizes, sizes))
    return np.diag(products.diagonal() / sizes)

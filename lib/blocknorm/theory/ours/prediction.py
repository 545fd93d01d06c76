"""Success probabilities without simulation, for two tasks. The formulas are ours; docs/simulation.md derives them."""

import math
from typing import Any

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri

from blocknorm.core.penalties import Dirty, read_penalty
from blocknorm.core.problem import Array, number, real_array
from blocknorm.models.model import Model
from blocknorm.theory.ours.tails import log_tail, none_of

NORMAL = ndtri((np.arange(300) + 0.5) / 300)  # equally likely points of a standard normal


def _spread(mean: float, variance: float, noise: float) -> Array:
    """Equally likely values of a dual variance. Its logarithm leans like an inverse χ²'s, or a χ²'s if all is noise."""
    deviation = min(math.sqrt(math.log1p(variance / mean**2)), 0.6)
    values = np.exp(deviation * NORMAL + deviation**2 * (1 - 2 * noise / mean) * NORMAL**2 / 6)
    return np.asarray(values * mean / values.mean())


def _lasso(model: Model, n: float, lam: float, event: str) -> float:
    """The tasks are independent, each with v = s/χ²(n − s + 1) + σ²χ²(n − s)/(λn)²."""
    spare = n - model.s
    design, noise = model.s / (spare - 1), spare * (model.sigma / lam / n) ** 2
    v = _spread(design + noise, 2 * design**2 / (spare - 3) + 2 * noise**2 / spare, noise)
    rivals = model.p - (model.s if event == "signed" else model.u)
    return float(none_of(math.log(rivals), math.log(2) + log_ndtr(-(v**-0.5))).mean() ** 2)


def _block(model: Model, n: float, lam: float, event: str) -> float:
    """Solve for the mean of V = v₁ + v₂, expand to first order for its variance, and average over V."""
    s, m, u, gap, noise = model.s, model.m, model.u, model.magnitude_gap / lam, (model.sigma / lam) ** 2
    v, kept = np.full(2, s / n), np.full(2, 1 - (u - m / 2) / n)  # kept = 1 − (degrees of freedom)/n
    for _ in range(25):
        # Task 1's dual on a shared row is Gaussian, clipped to [0, 1] where the tie breaks. "signed" allows no break.
        weight = kept / kept.sum()
        centre, deviation = weight[0] * (1 + gap * kept[1]), math.sqrt(v @ weight[::-1] ** 2)
        free = centre + deviation * NORMAL
        tied = 1.0 if event == "signed" else ndtr((1 - centre) / deviation) - ndtr(-centre / deviation)
        duals = np.array([free, 1 - free]) if event == "signed" else np.array([free, 1 - free]).clip(0, 1)
        loads, freedom = s - m + m * (duals**2).mean(axis=1), u - m * tied * weight[::-1]
        kept = 1 - freedom / n
        offset = 1 - tied * m * (duals**2).mean() / loads.sum()  # of an inverse χ²'s mean; ties pool the two tasks
        v = (loads + noise * kept**2) / (n + u - 2 * freedom - offset)

    spare, shared, energy = n * kept, duals.mean(axis=1), (duals**2).sum(axis=0)
    tilt = np.mean(energy * NORMAL) / (2 * deviation)  # half the slope of z₁² + z₂² in task 1's dual
    from_noise = noise * spare / n**2
    loads, shift = (v - from_noise) * (spare - offset), tilt * np.array([1, -1])
    mixed, levered = loads - m * shift * shared, loads - m * shift * (2 * shared - shift)
    variance = (levered * loads + mixed**2) / ((spare - offset) ** 2 * (spare - 3 * offset))
    variance += 2 * from_noise**2 / spare + m * tilt**2 * from_noise / spare**2
    variance += m * (1 - tied) * (energy.var() - (2 * tilt * deviation) ** 2) / (2 * spare**2)
    total = _spread(v.sum(), variance.sum(), from_noise.sum())
    chance = none_of(model.log_outside, log_tail(np.outer(total, v / v.sum()), read_penalty("linf", 2)))
    if event == "signed":
        pull = ((shared - shift) * loads + shared * mixed) / spare**2
        covariance = (pull[1] - pull[0] + tilt * (from_noise / spare).sum()) / 2  # of V and a tied dual
        mean, width = centre + covariance / variance.sum() * (total - v.sum()), deviation * np.sqrt(total / v.sum())
        chance *= (ndtr((1 - mean) / width) - ndtr(-mean / width)) ** m
    return float(chance.mean())


def out_of_range(model: Model, lam: float, penalty: str | Dirty = "linf") -> str | None:
    """The first condition of the validated range that this case does not meet, or None."""
    gap = penalty == "linf" and model.magnitude_gap > 0 and model.m > 0
    conditions = {
        "the penalty 'linf' or 'l1'": penalty in ("linf", "l1"),
        "two tasks with s rows each": model.r == 2 and model.u + model.m == 2 * model.s,
        "covariance=None": model.covariance is None,
        "p ≥ 100": model.p >= 100,
        "5 ≤ s ≤ p/4": 5 <= model.s <= model.p / 4,
        "s ≥ 10 when there is a gap": model.s >= 10 or not gap,
        "a strong signal, b_min ≥ 4·lam": model.b_min >= 4 * lam,
    }
    return next((f"the formula needs {name}" for name, met in conditions.items() if not met), None)


def success_probability(model: Model, n: Any, lam: float, penalty: str | Dirty = "linf", event: str = "signed") -> Any:
    """The chance that `simulate` estimates, to within 0.03, for one n or an array of them."""
    lam, sizes = number("lam", lam), real_array("n", n)
    read_penalty(penalty, model.r).require_event(event)
    if reason := out_of_range(model, lam, penalty):
        raise ValueError(f"{reason}. Outside its validated range, use simulate.")
    formula = _lasso if penalty == "l1" else _block
    chances = [formula(model, n, lam, event) if number("n", n) > model.u + 4 else 0.0 for n in sizes.flat]
    return np.reshape(chances, sizes.shape) if sizes.ndim else chances[0]

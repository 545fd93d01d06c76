"""The chance that a row of independent Gaussians leaves a penalty's dual ball, in logarithms.

Sums are handled by inverting their Laplace transform along a contour through the saddle point,
which keeps the relative error small however far out the tail is.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import erfcx, log_ndtr, owens_t

from blocknorm.core.penalties import Penalty
from blocknorm.core.problem import Array

STEP, BEND = 0.09, math.tan(math.pi / 8)  # of the contour; the trapezoid rule's error is about exp(−π²/(4·STEP))


def _invert(log_transform: Callable[[Any], Any], level: float, s: Array) -> Any:
    """log P(S ≥ level), from log E exp(sS) and a column of guesses `s` at or above the saddle point."""

    def exponent(s: Any) -> Any:
        return log_transform(s) - s * level - np.log(s)

    width = 0.1 / (level + 1 / s)
    for _ in range(100):  # Newton's method, by differences
        left, peak, right = np.hsplit(exponent(s + width * [-0.25, 0, 0.25]), 3)
        bend = np.maximum(left - 2 * peak + right, 1e-14 * np.abs(peak) + 1e-14)
        moved = np.maximum(s - width / 8 * (right - left) / bend, s / 4)
        settled = (np.abs(moved - s) < 0.05 * width) & (np.abs(16 * bend - 1) < 0.2)
        if settled.all():
            break
        s, width = moved, np.minimum(width / 4 / np.sqrt(bend), moved)
    total = -0.5 * np.ones(len(s))  # the node on the real axis counts half
    for x in STEP * np.arange(480).reshape(-1, 12):
        offset, direction = 1j * np.sinh(x) + BEND * (np.cosh(x) - 1), np.cosh(x) - 1j * BEND * np.sinh(x)
        terms = np.exp(exponent(s + width * offset) - peak) * direction
        total += terms.real.sum(axis=1)
        if np.abs(terms[:, -1]).max() < 1e-9:
            break
    return peak[:, 0] + np.log(total * width[:, 0] * STEP / math.pi)


def _log_excess(s: Any, deviation: Array, cap: float) -> Any:
    """log E[exp(s(|Z| − cap)); |Z| ≥ cap] for Z ~ N(0, deviation²)."""
    z = (cap / deviation - s * deviation) / math.sqrt(2)
    huge = (z.real < 0) & ((z * z).real > 40)
    return np.where(huge, z * z + math.log(2), np.log(erfcx(np.where(huge, 0, z)))) - (cap / deviation) ** 2 / 2


def _log_choices(passed: list[Any], free: list[Any], count: int) -> Any:
    """log Σ, over all ways to choose `count` tasks, of Π exp(passed) for those and Π exp(free) for the rest."""
    sums: dict[int, Any] = {0: 0.0}
    for i, (chosen, other) in enumerate(zip(passed, free, strict=True)):
        ways = range(max(0, count - len(free) + i + 1), min(count, i + 1) + 1)
        terms = {k: [sums[j] + term for j, term in ((k, other), (k - 1, chosen)) if j in sums] for k in ways}
        sums = {k: _log_add(*pair) if len(pair) == 2 else pair[0] for k, pair in terms.items()}
    return sums[count]


def _log_add(a: Any, b: Any) -> Any:
    larger = np.where(a.real > b.real, a, b)
    return larger + np.log(1 + np.exp(a + b - 2 * larger))


def _log_sum_tail(deviations: Array, budget: float, count: int) -> Any:
    """log Σ P(Σ|Zᵢ| ≥ budget, and |Zᵢ| ≥ 1 on the set), over all sets of `count` tasks."""
    columns, level = np.hsplit(deviations, deviations.shape[1]), budget - count

    def log_transform(s: Any) -> Any:
        free = [_log_excess(s, column, 0.0) for column in columns]
        return _log_choices([_log_excess(s, column, 1.0) for column in columns], free, count) if count else sum(free)

    variance = (deviations**2).sum(axis=1, keepdims=True)
    return _invert(log_transform, level, budget / variance + 1 / np.sqrt(variance))


def _outside_polygon(deviations: Array, depth: float) -> Any:
    """Two tasks' dual ball is a polygon, and Owen's T is the Gaussian mass behind a stretch of one edge."""
    ratios, distance = deviations / deviations[:, ::-1], depth / np.linalg.norm(deviations, axis=1, keepdims=True)
    upright = owens_t(1 / deviations, (depth - 1) * ratios)
    return 4 * (upright + owens_t(distance, (1 / ratios - (depth - 1) * ratios) / depth)).sum(axis=1)


def log_tail(variances: Array, penalty: Penalty) -> Array:
    """log P(‖Z‖* ≥ 1) for each row of `variances`, (trials, r), where the Zᵢ are independent N(0, variance)."""
    scaled, r = (variances / penalty.scale**2).clip(1e-200, 1e12), variances.shape[1]
    # Past this rescaling the logarithm is below −10⁴, which no N can offset; differences would drown in rounding.
    scaled = scaled * np.maximum(1, 1e-5 / r / scaled.max(axis=1, keepdims=True))
    deviations = np.sqrt(scaled).clip(1e-7 * np.sqrt(scaled.max(axis=1, keepdims=True)))
    singles = math.log(2) + log_ndtr(-1 / deviations)
    first_to_pass = singles + np.cumsum(below := np.log1p(-np.exp(singles)), axis=1) - below
    tail = any_single = np.logaddexp.reduce(first_to_pass, axis=1)
    if penalty.depth == 0:
        twice = 2 * deviations**2
        top = twice.max(axis=1, keepdims=True)
        start = 2 / (1.5 * top - 1 + np.sqrt((1.5 * top - 1) ** 2 + 4 * top))  # the saddle of the largest term alone
        tail = _invert(lambda s: -np.log(1 - s[..., None] * twice[:, None]).sum(axis=-1) / 2, 1.0, start)
    elif penalty.depth < r == 2 and (mass := _outside_polygon(deviations, penalty.depth)).min() > 1e-290:
        tail = np.log(mass)  # much faster, until it underflows
    elif penalty.depth < r:  # inclusion and exclusion over the entries that pass their own cap
        terms, signs = [_log_sum_tail(deviations, penalty.depth, 0)], [1]
        for count in range(1, math.ceil(penalty.depth)):
            terms += [_log_sum_tail(deviations, penalty.depth, count), _log_choices(list(singles.T), [0] * r, count)]
            signs += [(-1) ** count, -((-1) ** count)]
        largest = np.max(terms, axis=0)
        tail = largest + np.log((signs @ np.exp(terms - largest)).clip(1e-300))
    return np.asarray(np.clip(tail, any_single, 0.0))


def none_of(log_count: float, log_chance: Array) -> Array:
    """(1 − chance)^count, where the count may be 10¹⁰⁰."""
    chance = np.exp(log_chance.clip(-100, -1e-15))
    log_rate = log_chance + np.log(-np.log1p(-chance) / chance)
    return np.asarray(np.exp(-np.exp(np.minimum(log_count + log_rate, 7))))

"""The mean and the spread of v₁ and v₂, the variances of an unused row's two duals.

This is for "linf" with two tasks, so each array has an entry for each task. The
numbers in brackets are those of the equations in docs/prediction.md.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from blocknorm.core.arguments import Array

NORMAL: Array = ndtri((np.arange(300) + 0.5) / 300)  # equally likely points of N(0, 1)
ROUNDS = 25  # of the fixed-point iteration


class Situation(NamedTuple):
    n: float
    s: int
    m: int
    gap: float  # c: between the magnitudes of a shared row, over λ
    noise: float  # (σ/λ)²
    ties_may_break: bool  # "signed" counts only the draws in which none does

    @property
    def u(self) -> int:
        return 2 * self.s - self.m


class Means(NamedTuple):
    """The typical state of step (A) of the witness."""

    v: Array
    kept: Array  # κ: the share of its n samples that a task's fit leaves spare
    offset: float  # δ: the finite-size shift in the mean of an inverse χ²
    centre: float  # of task 1's dual on a shared row, before any clipping
    deviation: float  # of the same
    tied: float  # the chance that a shared row ties
    duals: Array  # (2, 300): equally likely values of a shared row's two duals


class Spread(NamedTuple):
    """How V = v₁ + v₂ varies between draws."""

    variance: float
    covariance: float  # with task 1's dual on one tied row
    from_noise: float  # the part of V's mean that is due to the noise


def settle(situation: Situation) -> Means:
    """The duals set the variances, and the variances the duals: so iterate."""
    n, s, m = situation.n, situation.s, situation.m
    v = np.full(2, s / n)
    kept = np.full(2, 1 - (situation.u - m / 2) / n)
    for _ in range(ROUNDS):
        means = _one_round(situation, v, kept)
        v = means.v
        kept = means.kept
    return means


def _one_round(situation: Situation, v: Array, kept: Array) -> Means:
    # (1) Task 1's dual on a shared row.
    own_weight = kept / kept.sum()
    other_weight = own_weight[::-1]
    centre = own_weight[0] * (1 + situation.gap * kept[1])
    deviation = math.sqrt(v @ other_weight**2)
    first = centre + deviation * NORMAL
    tied = 1.0
    if situation.ties_may_break:
        tied = ndtr((1 - centre) / deviation) - ndtr(-centre / deviation)
        first = first.clip(0, 1)
    duals = np.array([first, 1 - first])

    # (2) Each task's load, and its degrees of freedom.
    shared_load = situation.m * (duals**2).mean(axis=1)
    load = situation.s - situation.m + shared_load
    freedom = situation.u - situation.m * tied * other_weight
    kept = 1 - freedom / situation.n

    # (3) The variances.
    offset = 1 - tied * shared_load.sum() / (2 * load.sum())
    samples = situation.n + situation.u - 2 * freedom - offset
    v = (load + situation.noise * kept**2) / samples
    return Means(v, kept, offset, centre, deviation, tied, duals)


def fluctuate(situation: Situation, means: Means) -> Spread:
    """Expand V to first order in the errors of the designs and in the noise."""
    m = situation.m
    spare = situation.n * means.kept
    from_noise = situation.noise * spare / situation.n**2
    mean_dual = means.duals.mean(axis=1)

    # (4) How z₁² + z₂² answers when a shared row's dual moves towards task 1.
    energy = (means.duals**2).sum(axis=0)
    tilt = np.mean(energy * NORMAL) / (2 * means.deviation)
    shift = np.array([tilt, -tilt])

    # (5) A design's error E moves V by aᵀEz/spare, where a is z less the shift.
    degrees = spare - means.offset
    z_dot_z = (means.v - from_noise) * degrees
    a_dot_z = z_dot_z - m * shift * mean_dual
    a_dot_a = z_dot_z - m * shift * (2 * mean_dual - shift)
    finite_size = degrees**2 * (spare - 3 * means.offset)
    of_design = (a_dot_a * z_dot_z + a_dot_z**2) / finite_size

    # (6) The noise counts through its length, and by moving the tied duals.
    of_length = 2 * from_noise**2 / spare
    of_moved_ties = m * tilt**2 * from_noise / spare**2

    # (7) Clipping bends z₁² + z₂², which adds what a straight line leaves out.
    bend = energy.var() - (2 * tilt * means.deviation) ** 2
    of_broken_ties = m * (1 - means.tied) * bend / (2 * spare**2)

    # (8) The same errors move each tied dual.
    pull = ((mean_dual - shift) * z_dot_z + mean_dual * a_dot_z) / spare**2
    covariance = (pull[1] - pull[0] + tilt * (from_noise / spare).sum()) / 2

    variance = of_design + of_length + of_moved_ties + of_broken_ties
    return Spread(variance.sum(), covariance, from_noise.sum())

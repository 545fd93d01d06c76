"""Tails of sums, in logarithms, by inverting their Laplace transforms.

P(S ≥ level) is the integral of E[exp(sS)]·exp(−s·level)/(2πi·s) along any contour that
passes to the right of 0. Along one through the saddle point the terms do not cancel,
so the relative error stays small however far out the tail is.

Each function inverts many transforms at once: `s` has a row for each.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from blocknorm.core.arguments import Array

type Points = NDArray[Any]  # real or complex
type Transform = Callable[[Points], Points]  # from s to log E[exp(sS)]

NODES_AT_ONCE = 12
SMALL_TERM = 1e-9  # beside the first, which is 1
BENT_STEP = 0.09  # the trapezoid rule's error is about exp(−π²/(4·step))
BENT_NODES = 480
BEND = math.tan(math.pi / 8)
UPRIGHT_STEP = 0.3  # its error is at most about exp(−2π/step)
UPRIGHT_NODES = 3000


class _Saddle(NamedTuple):
    """Columns: where on the real axis the integrand is least, and how wide it is."""

    s: Array
    width: Array
    log_height: Array
    deviation: Array  # of S, under the law tilted by exp(sS)


def _log_integrand(log_transform: Transform, level: float) -> Transform:
    return lambda s: log_transform(s) - s * level - np.log(s)


def invert_bent(log_transform: Transform, level: float, guess: Array) -> Array:
    """log P(S ≥ level), along a contour that bends right, where exp(−s·level) is small.

    The transform must not grow there. `guess` is at or above the saddle point.
    """
    exponent = _log_integrand(log_transform, level)
    saddle = _saddle_by_newton(exponent, guess, width=0.1 / (level + 1 / guess))
    # If the mean is z deviations above the level, then s·deviation is about 1/z. The
    # terms then swing faster, and swell along a bend. So ease both as z passes 3.
    ease = np.clip(3 * saddle.s * saddle.deviation, 0.25, 1)
    bend = BEND * ease
    step = BENT_STEP * np.sqrt(ease)

    def contour(nodes: Array) -> tuple[Points, Points]:
        x = step * nodes
        offsets = 1j * np.sinh(x) + bend * (np.cosh(x) - 1)
        return offsets, np.cosh(x) - 1j * bend * np.sinh(x)

    return _trapezoid(exponent, saddle, contour, step, BENT_NODES)


def invert_upright(log_transform: Transform, level: float, saddle_at: Array) -> Array:
    """log P(S ≥ level), along a vertical line through `upright_saddle`'s point.

    The transform may grow to the right, but S must have a smooth density, as a sum
    of many terms has.
    """
    exponent = _log_integrand(log_transform, level)
    saddle = _saddle_by_newton(exponent, saddle_at, width=0.1 * saddle_at)

    def contour(nodes: Array) -> tuple[Points, Points]:
        return 1j * UPRIGHT_STEP * nodes, np.ones(len(nodes))

    return _trapezoid(exponent, saddle, contour, UPRIGHT_STEP, UPRIGHT_NODES)


def upright_saddle(log_transform: Transform, level: float, count: int) -> Array:
    """A column of `count` saddle points, by bisecting log s from e⁻¹¹ to e²⁰."""
    exponent = _log_integrand(log_transform, level)
    s = np.full((count, 1), 100.0)
    for halvings in range(12):
        left, right = np.hsplit(exponent(s * [0.999, 1.001]), 2)
        s *= np.exp(np.sign(left - right) * 8 / 2**halvings)
    return s


def _saddle_by_newton(exponent: Transform, s: Array, width: Array) -> _Saddle:
    """Newton's method, with differences over a quarter of the width found so far."""
    for _ in range(100):
        left, middle, right = np.hsplit(exponent(s + width * [-0.25, 0, 0.25]), 3)
        rounding = 1e-14 * np.abs(middle) + 1e-14
        curvature = np.maximum(left - 2 * middle + right, rounding)
        moved = np.maximum(s - width / 8 * (right - left) / curvature, s / 4)
        is_still = np.abs(moved - s) < 0.05 * width
        width_fits = np.abs(16 * curvature - 1) < 0.2
        if (is_still & width_fits).all():
            break
        s = moved
        width = np.minimum(width / 4 / np.sqrt(curvature), moved)
    of_the_pole = -np.log1p(-((width / 4 / s) ** 2))  # the curvature of −log s
    deviation = np.sqrt((curvature - of_the_pole).clip(0)) / (width / 4)
    return _Saddle(s, width, middle, deviation)


def _trapezoid(
    exponent: Transform,
    saddle: _Saddle,
    contour: Callable[[Array], tuple[Points, Points]],
    step: float | Array,
    most_nodes: int,
) -> Array:
    """Sum over the contour's upper half, which mirrors the lower, until terms fade.

    `contour` takes the nodes' numbers. It gives their offsets from the saddle, in
    widths, and the contour's derivative there, over i.
    """
    total = np.full(saddle.s.shape, -0.5)  # the node on the real axis counts half
    for nodes in np.arange(most_nodes, dtype=float).reshape(-1, NODES_AT_ONCE):
        offsets, directions = contour(nodes)
        points = saddle.s + saddle.width * offsets
        terms = np.exp(exponent(points) - saddle.log_height) * directions
        total += terms.real.sum(axis=1, keepdims=True)
        if np.abs(terms[:, -1]).max() < SMALL_TERM:
            break
    integral = total * saddle.width * step / math.pi
    return np.asarray(saddle.log_height + np.log(integral))[:, 0]

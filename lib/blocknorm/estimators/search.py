"""How far down cross-validation goes, when the user has not said where to end."""

import math

import numpy as np

from blocknorm.core.arguments import Array, Mask
from blocknorm.estimators.held_out import Curve

USUAL_COUNT = 100
USUAL_EPS = 1e-3  # the usual grid ends at this share of λ_max
LEAST_EPS = 1e-7  # and no search goes below this one
STAGE = 5  # alphas between two looks at the curve, while it may end early
SPAN = 1.3  # the recent alphas are those within this factor of the last
GAIN = 0.005  # a smaller fall of the held-out error, as a share, does not count
OVERFIT = 0.3  # fits whose training error is this share of the held-out learn noise


def search(curve: Curve, usual: Array, may_end_early: bool) -> int:
    """Follow the usual grid, and go on at its spacing while there may be more to gain.

    Returns how many alphas to keep: those past the usual grid only if they did better.
    """
    stage = STAGE if may_end_early else len(usual)
    for start in range(0, len(usual), stage):
        curve.extend(usual[start : start + stage])
        if _has_turned(curve):
            return len(curve.alphas)

    for alphas in _further_stages(usual):
        # On a level stretch, a feature that is still unused may yet bring a fall.
        if _has_turned(curve) or (curve.was_used.all() and not _is_falling(curve)):
            break
        curve.extend(alphas)
    is_further = curve.alphas < usual[-1]
    return len(curve.alphas) if _does_better(curve, is_further) else len(usual)


def _further_stages(usual: Array) -> list[Array]:
    """The grid continued to its floor, in parts that span a factor of about 3."""
    if len(usual) < 2:
        return []
    ratio = usual[1] / usual[0]
    count = round(math.log(LEAST_EPS / USUAL_EPS, ratio))
    further = usual[-1] * ratio ** np.arange(1, count + 1)
    stage = math.ceil(math.log(1 / 3, ratio))
    return [further[start : start + stage] for start in range(0, count, stage)]


def _has_turned(curve: Curve) -> bool:
    """A rise alone would not do: columns in small units, or behind a common factor,
    enter late and bring the error down again. Not so once the fits learn noise.
    """
    least_error = curve.errors.mean(axis=1).min()
    learns_noise = curve.training_error <= OVERFIT * least_error
    return bool(learns_noise) and not _is_falling(curve)


def _is_falling(curve: Curve) -> bool:
    return _does_better(curve, curve.alphas < SPAN * curve.alphas[-1])


def _does_better(curve: Curve, is_among: Mask) -> bool:
    """Whether the best of these alphas clearly beats the best of the others."""
    errors = curve.errors.mean(axis=1)
    among = errors[is_among].min(initial=np.inf)
    return bool(among < (1 - GAIN) * errors[~is_among].min(initial=np.inf))

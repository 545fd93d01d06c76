"""How far down cross-validation goes, when the user has not said where to end."""

import math

import numpy as np

from blocknorm.core.arguments import Array
from blocknorm.estimators.held_out import Curve
from blocknorm.estimators.sample import Sample

USUAL_COUNT = 100
USUAL_EPS = 1e-3  # the usual grid ends at this share of λ_max
LEAST_EPS = 1e-7  # and no search goes below this one
STAGE = (
    0.05  # the share of the grid between two looks at the curve, while it may end early
)
CHEAP_STAGE = 0.15  # and while the fits use far fewer features than there are rows
RISE = 0.1  # a rise of the held-out error, as a share, that is clear
SPAN = 1.3  # the slope of the curve is taken over this factor in alpha
GAIN = 0.005  # a smaller fall of the held-out error, as a share, does not count
OVERFIT = 0.3  # fits whose training error is this share of the held-out learn noise
SMOOTH = 500  # a curve from fewer responses than this is rough, and needs more proof


def is_costly(sample: Sample) -> bool:
    """With few features, or tall data, the whole grid costs little more than a part."""
    p: int = sample.X.shape[1]
    return p > max(32, sample.fewest_rows / 4)


def search(curve: Curve, usual: Array, may_end_early: bool) -> int:
    """Follow the usual grid, and go on at its spacing while there may be more to gain.

    Returns how many alphas to keep: those past the usual grid only if they did better.
    """
    while (done := len(curve.alphas)) < len(usual):
        is_sparse = 4 * curve.was_used.sum() < curve.sample.fewest_rows
        stage = math.ceil(len(usual) * (CHEAP_STAGE if is_sparse else STAGE))
        curve.extend(usual[done : done + stage] if may_end_early else usual)
        if _has_turned(curve):
            return len(curve.alphas)

    for alphas in _further_stages(usual):
        # On a level stretch, a feature that is still unused may yet bring a fall.
        if _has_turned(curve) or (curve.has_used_all and not _is_falling(curve)):
            break
        curve.extend(alphas)
    errors = curve.errors.mean(axis=1)
    has_gained = errors.min() < (1 - GAIN) * errors[: len(usual)].min()
    return len(errors) if has_gained else len(usual)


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
    enter late and bring the error down again. That is unlikely once the fits have used
    every feature or, where features outnumber rows, are learning noise.
    """
    errors = curve.errors.mean(axis=1)
    has_risen = errors[-1] > (1 + RISE) * errors.min()
    sample = curve.sample
    is_wide = sample.fewest_rows <= sample.X.shape[1]
    overfit = OVERFIT * min(1, sample.y.size / SMOOTH)
    learns_noise = is_wide and curve.training_error <= overfit * errors.min()
    is_spent = learns_noise or (has_risen and curve.has_used_all)
    return bool(is_spent) and not _is_falling(curve)


def _is_falling(curve: Curve) -> bool:
    errors = curve.errors.mean(axis=1)
    earlier = errors[curve.alphas >= SPAN * curve.alphas[-1]]
    return not len(earlier) or bool(errors[-1] < (1 - GAIN) * earlier[-1])

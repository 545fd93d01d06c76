"""The chance that a row of independent Gaussians leaves a penalty's dual ball.

Everything is in logarithms, since the chance may be set against 10¹⁰⁰ rows. After
scaling, the ball of "l2" is the unit sphere. Each other ball is the unit cube, cut
where Σ|Zᵢ| passes the penalty's depth. `deviations` has a row for each trial, and
holds the standard deviation of each task's Zᵢ.
"""

import math

import numpy as np
from scipy.special import erfcx, log_ndtr, owens_t

from blocknorm.core.arguments import Array, Mask
from blocknorm.core.penalties.built_in import L2, BuiltIn
from blocknorm.theory.ours.laplace import (
    Points,
    Transform,
    invert_bent,
    invert_upright,
    upright_saddle,
)

FEW_TASKS = 12  # past this, the terms of inclusion and exclusion are many, and cancel
NEGLIGIBLE = 21  # e⁻²¹ is below 10⁻⁹


def log_tail(variances: Array, penalty: BuiltIn) -> Array:
    """log P(‖Z‖* ≥ 1) for each row of `variances`, if Zᵢ ~ N(0, varianceᵢ)."""
    r = variances.shape[1]
    scale = penalty.scale
    deviations = _deviations(variances / scale**2)
    outside_cube = _outside_cube(deviations)
    if not isinstance(penalty, L2) and penalty.depth(r) >= r:  # no corner is cut
        return np.minimum(outside_cube, 0.0)

    tail = np.zeros(len(deviations))
    in_doubt = ~_surely_outside(deviations, penalty)
    if in_doubt.any():
        if isinstance(penalty, L2):
            tail[in_doubt] = _outside_sphere(deviations[in_doubt])
        else:
            tail[in_doubt] = _outside_cut_cube(deviations[in_doubt], penalty.depth(r))
    return np.asarray(np.clip(tail, outside_cube, 0.0))


def none_of(log_count: float, log_chance: Array) -> Array:
    """(1 − chance)^count, where the count may be 10¹⁰⁰."""
    chance = np.exp(log_chance.clip(-100, -1e-15))
    log_rate = log_chance + np.log(-np.log1p(-chance) / chance)  # of −log(1 − chance)
    return np.asarray(np.exp(-np.exp(np.minimum(log_count + log_rate, 7))))


def _deviations(variances: Array) -> Array:
    """Standard deviations, moved into a range where rounding does no harm."""
    variances = variances.clip(1e-200, 1e12)
    # Below this the logarithm is under −10⁴, which no number of rows can offset.
    least_largest = 1e-5 / variances.shape[1]
    largest = variances.max(axis=1, keepdims=True)
    deviations = np.sqrt(variances * np.maximum(1, least_largest / largest))
    return np.asarray(deviations.clip(1e-7 * deviations.max(axis=1, keepdims=True)))


def _surely_outside(deviations: Array, penalty: BuiltIn) -> Mask:
    """Where the mean is so far outside the ball that the chance is 1, to nine digits.

    By Maurer's inequality, a sum of independent Tᵢ ≥ 0 falls t short of its mean with
    a chance of at most exp(−t²/(2 Σ E Tᵢ²)).
    """
    if isinstance(penalty, L2):  # Tᵢ = Zᵢ²
        surplus = (deviations**2).sum(axis=1) - 1
        mean_squares = 3 * (deviations**4).sum(axis=1)
    else:  # Tᵢ = |Zᵢ|
        depth = penalty.depth(deviations.shape[1])
        surplus = math.sqrt(2 / math.pi) * deviations.sum(axis=1) - depth
        mean_squares = (deviations**2).sum(axis=1)
    return np.asarray(surplus > np.sqrt(2 * NEGLIGIBLE * mean_squares))


def _past_one(deviations: Array) -> Array:
    """log P(|Zᵢ| ≥ 1) for each entry."""
    return np.asarray(math.log(2) + log_ndtr(-1 / deviations))


def _outside_cube(deviations: Array) -> Array:
    """Sum, over the tasks, the chance of being the first whose |Zᵢ| passes 1."""
    passes = _past_one(deviations)
    stays = np.log1p(-np.exp(passes))
    earlier_stay = np.cumsum(stays, axis=1) - stays
    return np.asarray(np.logaddexp.reduce(passes + earlier_stay, axis=1))


def _outside_sphere(deviations: Array) -> Array:
    """Σ Zᵢ² has the transform Π (1 − 2s·varianceᵢ)^(−1/2)."""
    twice = 2 * deviations**2

    def log_transform(s: Points) -> Points:
        return np.asarray(-np.log(1 - s[..., None] * twice[:, None]).sum(axis=-1) / 2)

    # The saddle point of the largest term alone is the root of a quadratic.
    largest = twice.max(axis=1, keepdims=True)
    linear = 1.5 * largest - 1
    guess = 2 / (linear + np.sqrt(linear**2 + 4 * largest))
    return invert_bent(log_transform, 1.0, guess)


def _outside_cut_cube(deviations: Array, depth: float) -> Array:
    r = deviations.shape[1]
    if r == 2:
        mass = _outside_polygon(deviations, depth)
        if mass.min() > 1e-290:  # much the fastest, until it underflows
            return np.log(mass)
    if r <= FEW_TASKS or depth == 1:
        return _by_inclusion_and_exclusion(deviations, depth)
    return _cube_and_corners(deviations, depth)


def _outside_polygon(deviations: Array, depth: float) -> Array:
    """For two tasks. Owen's T is the Gaussian mass behind a stretch of one edge."""
    ratios = deviations / deviations[:, ::-1]
    distance = depth / np.linalg.norm(deviations, axis=1, keepdims=True)
    behind_sides = owens_t(1 / deviations, (depth - 1) * ratios)
    behind_cut = owens_t(distance, (1 / ratios - (depth - 1) * ratios) / depth)
    return np.asarray(4 * (behind_sides + behind_cut).sum(axis=1))


def _by_inclusion_and_exclusion(deviations: Array, depth: float) -> Array:
    """P(the sum passes), plus P(some entry passes 1 but the sum does not pass).

    The second is an alternating sum over the sets of entries that pass. A set of
    `depth` entries or more would take the sum past too, so it has no term.
    """
    passes = list(_past_one(deviations).T)
    anything = [np.zeros(len(deviations))] * len(passes)
    terms = [_sum_and_set_pass(deviations, depth, size=0)]
    signs = [1]
    for size in range(1, math.ceil(depth)):
        sign = (-1) ** (size + 1)
        terms.append(_over_sets(passes, anything, size))
        terms.append(_sum_and_set_pass(deviations, depth, size))
        signs += [sign, -sign]
    largest = np.max(terms, axis=0)
    total = signs @ np.exp(terms - largest)
    return np.asarray(largest + np.log(total.clip(1e-300)))


def _sum_and_set_pass(deviations: Array, depth: float, size: int) -> Array:
    """log Σ P(Σ|Zᵢ| ≥ depth, and |Zᵢ| ≥ 1 on the set), over the sets of a size."""
    columns = np.hsplit(deviations, deviations.shape[1])

    def log_transform(s: Points) -> Points:
        free = [_log_excess(s, column, 0.0) for column in columns]
        if not size:
            return np.asarray(sum(free))
        passing = [_log_excess(s, column, 1.0) for column in columns]
        return _over_sets(passing, free, size)

    variance = (deviations**2).sum(axis=1, keepdims=True)
    guess = depth / variance + 1 / np.sqrt(variance)
    return invert_bent(log_transform, depth - size, guess)


def _log_excess(s: Points, deviation: Array, cap: float) -> Points:
    """log E[exp(s(|Z| − cap)); |Z| ≥ cap] for Z ~ N(0, deviation²)."""
    z = (cap / deviation - s * deviation) / math.sqrt(2)
    huge = (z.real < 0) & ((z * z).real > 40)  # then erfcx(z) is 2exp(z²)
    log_erfcx = np.where(huge, z * z + math.log(2), np.log(erfcx(np.where(huge, 0, z))))
    return np.asarray(log_erfcx - (cap / deviation) ** 2 / 2)


def _over_sets(members: list[Points], others: list[Points], size: int) -> Points:
    """log Σ exp(Σ members[i] on the set + Σ others[i] off it), over sets of a size."""
    r = len(members)
    sums = {0: np.zeros_like(members[0])}  # by the number of members so far
    for i in range(r):
        fewest = max(0, size - (r - i - 1))  # from which `size` can still be reached
        before = sums
        sums = {}
        for count in range(fewest, min(size, i + 1) + 1):
            if count not in before:
                sums[count] = before[count - 1] + members[i]
            elif count - 1 not in before:
                sums[count] = before[count] + others[i]
            else:
                joins = before[count - 1] + members[i]
                sums[count] = _log_add(before[count] + others[i], joins)
    return sums[size]


def _log_add(a: Points, b: Points) -> Points:
    """`np.logaddexp` for complex numbers."""
    larger = np.where(a.real > b.real, a, b)
    return np.asarray(larger + np.log(1 + np.exp(a + b - 2 * larger)))


def _cube_and_corners(deviations: Array, depth: float) -> Array:
    """P(some entry passes 1), plus P(none does but the sum passes). Nothing cancels."""
    tail = _outside_cube(deviations)
    whole = _capped_transform(deviations)
    s = upright_saddle(whole, depth, len(deviations))
    chernoff_bound = (whole(s) - s * depth)[:, 0]
    matter = chernoff_bound > tail - NEGLIGIBLE
    if matter.any():
        transform = _capped_transform(deviations[matter])
        corners = invert_upright(transform, depth, s[matter])
        tail[matter] = np.logaddexp(tail[matter], corners)
    return tail


def _capped_transform(deviations: Array) -> Transform:
    """From s to log E[exp(s Σ|Zᵢ|); every |Zᵢ| < 1]."""
    deviation = deviations[:, None, :]

    def log_transform(points: Points) -> Points:
        # One task's factor is exp(a²)(erfc(a) − erfc(b)). Each erfc is reflected to
        # where erfcx is tame, and the largest real exponent is taken out.
        s = points[..., None]
        a = -s * deviation / math.sqrt(2)
        b = a + 1 / (deviation * math.sqrt(2))
        peak_inside = b.real > 0  # the tilted density peaks below the cap
        side = np.where(peak_inside, 1, -1)
        at_peak = np.where(peak_inside, a * a, -np.inf)
        at_cap = s - 1 / (2 * deviation**2)
        scale = np.where(peak_inside, a.real**2, at_cap.real)
        factor = (
            2 * np.exp(at_peak - scale)
            - erfcx(-a) * np.exp(-scale)
            - side * erfcx(side * b) * np.exp(at_cap - scale)
        )
        return np.asarray((scale + np.log(factor + 1e-300)).sum(axis=-1))

    return log_transform

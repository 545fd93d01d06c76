"""What signed recovery adds to the limit law: the true rows must keep their signs.

A true row's estimate is the prox of its truth plus λ times a Gaussian, which has the
same covariance as an unused row's dual. A row is *fragile* to the degree v if that
changes its signs with a chance of about exp(−n/(2v)).
"""

import math

import numpy as np

from blocknorm.core.arguments import Array, Mask
from blocknorm.core.penalties import Dirty, Penalty, is_built_in
from blocknorm.core.penalties.base import prox_each, signed_support
from blocknorm.core.penalties.built_in import Linf
from blocknorm.theory.ours.exits import exit_variances, widest_variance

NO_SLACK = 1e-9  # a dual this close to its limit will pass it, whatever n is


def signs_threshold(
    penalty: Penalty, truth: Array, counts: Array, duals: Array, load: Array, lam: float
) -> float:
    """The n at which all true rows keep their ties, or their zeros.

    `load`/n is the covariance of the Gaussian. The other arrays are for typical rows.
    """
    if not is_built_in(penalty):
        fragility = _searched(penalty, truth, load, lam)
    elif isinstance(penalty, Linf):
        fragility = _of_ties(np.sign(truth), duals, load)
    elif isinstance(penalty, Dirty) and penalty.depth(len(load)) < len(load):
        fragility = _of_zeros(truth != 0, penalty.ratio, load)
    else:
        return 0.0  # a Lasso's zeros on U are among its own unused entries
    if np.isinf(fragility).any():
        return math.inf

    n = 0.0
    sharers = np.count_nonzero(truth, axis=1)
    for group in (sharers == count for count in np.unique(sharers)):
        order = np.argsort(-fragility[group])
        as_fragile = np.cumsum(counts[group][order])  # or more so
        n = max(n, float(np.max(2 * np.log(as_fragile) * fragility[group][order])))
    return n


def _over_slack(variances: Array, slacks: Array) -> Array:
    return np.where(slacks > NO_SLACK, variances / slacks.clip(NO_SLACK) ** 2, np.inf)


def _of_ties(signs: Array, duals: Array, load: Array) -> Array:
    """A tie breaks when a sharer's weight reaches 0.

    The weights sum to 1, so each moves by its own task's error less the sharers' mean.
    """
    sharers = np.count_nonzero(signs, axis=1)[:, None]
    with_mean = signs * (signs @ load) / sharers
    of_mean = with_mean.sum(axis=1, keepdims=True) / sharers
    variances = load.diagonal() - 2 * with_mean + of_mean
    fragility = _over_slack(variances.clip(0), signs * duals)
    return np.asarray(fragility.max(axis=1, where=signs != 0, initial=0))


def _of_zeros(used: Mask, ratio: float, load: Array) -> Array:
    """Under the dirty model each used entry takes ρ of a dual that sums to 1.

    The errors of the zero entries must fit, together, into what is left.
    """
    patterns, which = np.unique(used, axis=0, return_inverse=True)
    variances = (~patterns) @ load.diagonal()
    if np.count_nonzero(load - np.diag(load.diagonal())):  # their signs then matter
        blocks = (load[np.ix_(~one, ~one)] for one in patterns)
        variances = np.array(
            [widest_variance(b, Linf()) if b.size else 0 for b in blocks]
        )
    fragility = _over_slack(variances, 1 - ratio * patterns.sum(axis=1))
    return np.asarray(np.where(patterns.all(axis=1), 0, fragility)[which])


def _searched(penalty: Penalty, truth: Array, load: Array, lam: float) -> Array:
    """For any norm: search for the least disturbance that changes a row's signs."""

    def keeps_signs(disturbances: Array) -> Mask:
        coefs = prox_each(penalty, truth[:, None] + lam * disturbances, lam)
        is_right = signed_support(penalty, coefs) == np.sign(truth)[:, None]
        return np.asarray(is_right.all(axis=-1))

    # A disturbance longer than the dual ball is wide would let unused rows in first.
    longest = float(np.linalg.norm(penalty.norm(np.eye(len(load)))))
    fragility = exit_variances(load, keeps_signs, len(truth), longest)
    is_hopeless = fragility * (1e-6 * longest) ** 2 > load.diagonal().max()
    return np.where(is_hopeless, np.inf, fragility)

"""Gaussian integrals outside any dual ball, in polar coordinates.

Along each direction the ball ends at a known distance, which one call of `dual_norm`
gives. So nothing is wasted inside the ball, however rarely a row leaves it.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri, gammaln, logsumexp

from blocknorm.core.arguments import Array
from blocknorm.core.penalties.base import Penalty, dual_norms
from blocknorm.models.truths import even_points

ANGLES = 256  # a peak is at least 0.027 wide, even against 10³⁰⁰ rows
RAYS_IN_THE_PLANE = 48
RAYS = 256  # past two tasks, chosen from the candidates
RAYS_IN_ALL = 800  # for tasks that differ
CANDIDATES = 2**15
NODES, NODE_WEIGHTS = np.polynomial.legendre.leggauss(10)
LEFT_OUT = 1e-6  # the share of a direction's mass at either end that is ignored


@lru_cache(maxsize=16)
def directions(count: int, r: int) -> Array:
    """Evenly spread unit vectors. A norm is even, so half the sphere would do."""
    if r == 1:
        return np.ones((1, 1))
    if r == 2:
        angles = (np.arange(count) + 0.5) * np.pi / count
        return np.column_stack([np.cos(angles), np.sin(angles)])
    _, normals = even_points(count, r)
    return np.asarray(normals / np.linalg.norm(normals, axis=1, keepdims=True))


def log_tail_in_the_plane(spreads: Array, penalty: Penalty) -> Array:
    """log P(‖Sg‖* ≥ 1) for each matrix S of a stack, with one or two tasks.

    A standard normal g in the plane passes the distance t with chance exp(−t²/2).
    """
    r = spreads.shape[-1]
    reaches = dual_norms(penalty, directions(ANGLES, 2)[:, :r] @ spreads.mT)
    log_chances = -0.5 / np.maximum(reaches, 1e-100) ** 2
    return np.asarray(logsumexp(log_chances, axis=-1) - math.log(ANGLES))


class Rays(NamedTuple):
    """Unit vectors, each of which stands for a share of the sphere."""

    ways: Array
    shares: Array


def choose_rays(penalty: Penalty, r: int, is_alike: bool) -> Rays:
    """Past two tasks, we keep most rays where the dual ball is left soonest.

    Tasks that differ each need enough rays near their own axis.
    """
    if r <= 2:
        ways = directions(RAYS_IN_THE_PLANE, r)
        return Rays(ways, np.full(len(ways), 1 / len(ways)))
    candidates = directions(min(CANDIDATES, 2 ** (21 - r.bit_length())), r)
    # A task that the norm weighs more is as likely to matter, for its error is larger.
    reaches = penalty.dual_norm(candidates * penalty.norm(np.eye(r)))
    soonest_first = np.argsort(-reaches)

    if is_alike:
        groups = [soonest_first]
        each = RAYS
    else:
        nearest_axis = np.abs(candidates[soonest_first]).argmax(axis=1)
        groups = [soonest_first[nearest_axis == task] for task in range(r)]
        each = min(RAYS, max(RAYS_IN_ALL // r, 8))

    kept = []
    shares = []
    for group in groups:
        ranks = np.unique(np.round(np.linspace(0, 1, each) ** 3 * len(group)))
        kept.append(group[((ranks[:-1] + ranks[1:]) // 2).astype(int)])
        shares.append(np.diff(ranks) / len(candidates))
    return Rays(candidates[np.concatenate(kept)], np.concatenate(shares))


def points_outside(
    spreads: Array, penalty: Penalty, rays: Rays, count: float
) -> tuple[Array, Array]:
    """Points g with ‖spreads·g‖* > 1, and their weights.

    A weighted sum over them is the expected sum over those of `count` standard
    normal vectors that are outside the ball.
    """
    r = len(spreads)
    edges = 1 / np.maximum(penalty.dual_norm(rays.ways * spreads), 1e-3)
    least, most = chdtri(r, [1 - LEFT_OUT, LEFT_OUT])
    near = np.maximum(edges, math.sqrt(least))[:, None]
    far = np.sqrt(edges**2 + most)[:, None]
    radii = near + (far - near) * (NODES + 1) / 2

    # The density of a χ variable with r degrees of freedom.
    log_scale = (1 - r / 2) * math.log(2) - gammaln(r / 2)
    log_density = log_scale + (r - 1) * np.log(radii) - radii**2 / 2
    widths = (far - near) * NODE_WEIGHTS / 2
    weights = count * rays.shares[:, None] * widths * np.exp(log_density)
    return (radii[..., None] * rays.ways[:, None]).reshape(-1, r), weights.ravel()

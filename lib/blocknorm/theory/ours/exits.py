"""The likeliest way for a Gaussian vector to leave a set, which sets its tail."""

from collections.abc import Callable

import numpy as np

from blocknorm.core.arguments import Array, Mask
from blocknorm.core.penalties.base import Penalty
from blocknorm.models.covariances import square_root
from blocknorm.theory.ours.polar import directions

STARTS = 64
MOST_CLIMBS = 200
JUST_OUTSIDE = 1 + 1e-6
RAYS = 256
RAYS_IN_THE_PLANE = 64
BISECTIONS = 26


def widest_variance(covariance: Array, penalty: Penalty) -> float:
    """The largest bᵀ·covariance·b over the unit ball.

    It is the variance across the face through which a Gaussian most easily leaves the
    dual ball. The function is convex, so moving to the point of the ball that lies
    furthest along its gradient always climbs. We climb from many starts at once.
    """
    r = len(covariance)
    leading = np.linalg.eigh(covariance).eigenvectors[:, -1]
    points = np.vstack([np.eye(r), np.ones(r), leading, directions(STARTS, r)])
    best = 0.0
    for _ in range(MOST_CLIMBS):
        gradients = points @ covariance
        reaches = penalty.dual_norm(gradients)
        gradients = gradients[reaches > 1e-9 * reaches.max()]
        reaches = reaches[reaches > 1e-9 * reaches.max()]
        if not len(reaches):
            return 0.0
        # Just outside the dual ball, the prox points at the furthest point.
        points = penalty.prox(JUST_OUTSIDE * gradients / reaches[:, None], 1.0)
        points = points / penalty.norm(points)[:, None]
        height = float(((points @ covariance) * points).sum(axis=1).max())
        if height <= best * (1 + 1e-9):
            break
        best = height
    return best


def exit_variances(
    covariance: Array, is_inside: Callable[[Array], Mask], count: int, longest: float
) -> Array:
    """For `count` sets around 0: 1/d², at the Mahalanobis distance d to each edge.

    `is_inside` takes (count, rays, r) points. We bisect along rays of at most the
    length `longest`. Past two tasks, the nearest exit may lie between the rays.
    """
    root = square_root(covariance)
    # Along a column of the covariance lies the nearest point of a face across an axis.
    evenly = directions(RAYS if len(root) > 2 else RAYS_IN_THE_PLANE, len(root))
    ways = np.vstack([evenly, root])
    ways = ways[np.linalg.norm(ways @ root, axis=1) > 1e-9 * np.abs(root).max()]
    ways = ways / np.linalg.norm(ways, axis=1, keepdims=True)
    rays = np.vstack([ways, -ways]) @ root

    ends = np.broadcast_to(longest / np.linalg.norm(rays, axis=1), (count, len(rays)))
    inside = np.zeros(ends.shape)
    outside = ends
    for _ in range(BISECTIONS):
        middle = (inside + outside) / 2
        stays = is_inside(middle[..., None] * rays)
        inside = np.where(stays, middle, inside)
        outside = np.where(stays, outside, middle)
    with np.errstate(divide="ignore"):
        return np.asarray(np.where(outside < ends, inside**-2.0, 0).max(axis=1))

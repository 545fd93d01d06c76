"""Step (A) of the witness for many trials at once, on the true columns alone."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from blocknorm.core.arguments import Array, Indices, Mask
from blocknorm.core.penalties import Penalty, is_built_in
from blocknorm.core.penalties.base import recovers
from blocknorm.models.covariances import square_root
from blocknorm.models.designs import draw_rotated
from blocknorm.models.model import Model
from blocknorm.models.truths import draw_places, draw_true_rows
from blocknorm.simulation.setting import Setting
from blocknorm.solver.stacks import solve_stack

BATCH = 2**19  # numbers drawn at a time; smaller batches make threads wait for the GIL
TOL = 1e-7  # of each solve, relative to λ


class StepA(NamedTuple):
    """What step (A) leaves, for each of some trials."""

    right: Mask  # whether the support on the true rows is right
    # The dual of a fresh standard Gaussian column is this (r, r) matrix times standard
    # normals. With a design for each task it is diagonal, and given as (r,).
    spreads: Array
    # Only with a covariance: the (u,) places of the true rows, and their (r, u) duals.
    places: Indices
    duals: Array


def step_a(
    setting: Setting, penalty: Penalty, trials: int, rng: np.random.Generator
) -> StepA:
    model = setting.model
    columns = model.u + (model.r if model.shared else 0)
    batch = max(1, BATCH // (model.r * columns**2))
    parts = [_batch(setting, penalty, size, rng) for size in batches(trials, batch)]
    return StepA(*map(np.concatenate, zip(*parts, strict=True)))


def batches(trials: int, most: int) -> Iterator[int]:
    return (min(most, trials - start) for start in range(0, trials, most))


def true_covariance(covariance: Array, places: Indices) -> Array:
    """Σ on U, as (trials or 1, r or 1, u, u)."""
    each = covariance.reshape(-1, *covariance.shape[-2:])
    return each[:, places[:, :, None], places[:, None, :]].swapaxes(0, 1)


def _batch(
    setting: Setting, penalty: Penalty, trials: int, rng: np.random.Generator
) -> StepA:
    """Draw and solve the problems on the true rows. Arrays are (trials, r, ...)."""
    model = setting.model
    truth = _truth(model, penalty, trials, rng)
    X, noise = draw_rotated(model, rng, setting.n, model.u, trials)
    places = np.zeros((trials, 0), dtype=np.int64)
    if model.covariance is not None:
        places = draw_places(model, rng, trials)
        X = X @ square_root(true_covariance(model.covariance, places))

    # The loss is taken times n, so a task with fewer samples has its rows scaled up.
    scales = np.sqrt(setting.n / np.array(model.samples(setting.n), dtype=float))
    noise = model.sigma * scales[:, None, None] * noise[..., None]
    if model.sizes:
        X = X * scales[:, None, None]

    # Start from the truth, where the residual is the noise.
    weight = setting.n * setting.lam
    coefs = solve_stack(X, truth.mT, noise, penalty, weight, TOL)
    pulls = (noise - X @ (coefs - truth.mT)[..., None])[..., 0] / weight

    on_fresh = pulls * scales[:, None]
    if model.shared:
        spreads = square_root(on_fresh @ on_fresh.mT)
    else:
        spreads = np.sqrt((on_fresh**2).sum(axis=-1))
    return StepA(
        right=recovers(penalty, coefs.mT, truth, setting.event),
        spreads=spreads,
        places=np.broadcast_to(places, (trials, places.shape[1])),
        duals=(pulls[..., None, :] @ X[..., : places.shape[1]])[..., 0, :],
    )


def _truth(
    model: Model, penalty: Penalty, trials: int, rng: np.random.Generator
) -> Array:
    is_plain = not (model.shared or model.spread) and model.covariance is None
    if is_plain and is_built_in(penalty):  # by symmetry, the signs do not matter
        return np.broadcast_to(model.magnitudes, (trials, model.u, model.r))
    return draw_true_rows(model, rng, trials)

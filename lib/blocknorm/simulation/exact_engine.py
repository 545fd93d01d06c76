"""The exact engine: trials at a cost that is free of n and p.

It draws the true columns alone, and takes step (A) of the witness. Given the
residuals, the duals of the other N rows are independent Gaussians. So the chance that
they all stay inside the dual ball can be computed, and those rows are never drawn.
"""

import math
from typing import NamedTuple

import numpy as np

from blocknorm.core.arguments import Array, Mask
from blocknorm.core.penalties import read_built_in
from blocknorm.core.penalties.base import recovers
from blocknorm.core.penalties.built_in import BuiltIn
from blocknorm.models.triangles import bartlett
from blocknorm.simulation.setting import Setting
from blocknorm.solver.stacks import solve_stack
from blocknorm.theory.ours.tails import log_tail, none_of

BATCH = 2**19  # numbers drawn at a time; smaller batches make threads wait for the GIL
TOL = 1e-7  # of each solve, relative to λ


class _StepA(NamedTuple):
    """What step (A) leaves, for each of some trials."""

    right: Mask  # whether the support on the true rows is right
    variances: Array  # of an unused row's dual, in each task


def exact_trials(setting: Setting, trials: int, rng: np.random.Generator) -> Array:
    """Each trial's chance of success, given its true columns and its noise."""
    model = setting.model
    penalty = read_built_in(setting.penalty, model.r, "the exact engine")
    batch = max(1, BATCH // (model.r * model.u**2))
    batches = [
        _step_a(setting, penalty, min(batch, trials - start), rng)
        for start in range(0, trials, batch)
    ]
    right = np.concatenate([found.right for found in batches])
    variances = np.concatenate([found.variances for found in batches])

    chances = right.astype(float)
    unused_rows = model.p - model.u
    if right.any() and unused_rows:
        log_entry = log_tail(variances[right], penalty)
        chances[right] = none_of(math.log(unused_rows), log_entry)
    return chances


def _step_a(
    setting: Setting, penalty: BuiltIn, trials: int, rng: np.random.Generator
) -> _StepA:
    """Draw and solve the problems on the true rows. Arrays are (trials, r, ...)."""
    model = setting.model
    truth = model.magnitudes  # by symmetry, the signs do not matter
    columns = bartlett(rng, (trials, model.r), setting.n, model.u + 1)
    X = columns[..., :-1]
    noise = model.sigma * columns[..., -1:]

    # Start from the truth, where the residual is the noise. The loss is taken times n.
    start = np.broadcast_to(truth.T, (trials, model.r, model.u))
    weight = setting.n * setting.lam
    coefs = solve_stack(X, start, noise, penalty, weight, TOL)

    residuals = noise - X @ (coefs - start)[..., None]
    variances = ((residuals / weight) ** 2).sum(axis=(2, 3))
    return _StepA(recovers(penalty, coefs.mT, truth, setting.event), variances)

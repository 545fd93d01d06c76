"""The duals engine: draw each unused row's dual, which is r numbers, not its columns.

After step (A) of the witness, an unused column is its regression on the true columns,
plus a Gaussian remainder that is independent of the residuals. So its dual is the same
regression on the true rows' duals, plus a Gaussian. One product with the covariance's
factor draws those for a whole batch of trials.
"""

import numpy as np
from scipy.sparse import csr_array

from blocknorm.core.arguments import Array
from blocknorm.core.penalties import read_penalty
from blocknorm.core.penalties.base import dual_norms
from blocknorm.models.model import Model
from blocknorm.simulation.setting import Setting
from blocknorm.simulation.true_rows import StepA, step_a, true_covariance

BATCH = 2**21  # duals drawn at a time
INSIDE = 1 - 1e-6  # a copy of a true column has a dual norm of 1, to rounding


def duals_trials(setting: Setting, trials: int, rng: np.random.Generator) -> Array:
    """1 for each trial that succeeds, and 0 for each that fails."""
    model = setting.model
    penalty = read_penalty(setting.penalty, model.r)
    found = step_a(setting, penalty, trials, rng)

    outcomes = found.right.astype(float)
    in_doubt = np.flatnonzero(found.right)
    batch = max(1, BATCH // (model.r * model.p))
    for start in range(0, len(in_doubt), batch):
        chosen = in_doubt[start : start + batch]
        some = StepA._make(np.asarray(part)[chosen] for part in found)
        duals = _unused_duals(model, some, rng)
        outcomes[chosen] = (dual_norms(penalty, duals.mT) < INSIDE).all(axis=1)
    return outcomes


def _unused_duals(model: Model, found: StepA, rng: np.random.Generator) -> Array:
    """As (trials, r, rows). With a covariance, the true rows are there as zeros."""
    rows = model.p - model.u if model.covariance is None else model.p
    normals = rng.standard_normal((len(found.right), model.r, rows))
    spreads = found.spreads
    duals = spreads @ normals if model.shared else spreads[..., None] * normals
    if model.covariance is None:
        return duals

    factors = np.broadcast_to(model.covariance_factor, (model.r, rows, rows))
    for task, factor in enumerate(factors):
        duals[:, task] = duals[:, task] @ factor.T
    duals += _regression_on_true_rows(model, found, duals)
    np.put_along_axis(duals, found.places[:, None], 0, axis=2)
    return duals


def _regression_on_true_rows(model: Model, found: StepA, drawn: Array) -> Array:
    """What conditions `drawn` on having the true rows' own duals on U."""
    assert model.covariance is not None
    trials, r, p = drawn.shape
    places = found.places
    distinct = places if model.rows == "random" else places[:1]
    inverses = np.linalg.pinv(
        true_covariance(model.covariance, distinct), hermitian=True
    )
    misses = found.duals - np.take_along_axis(drawn, places[:, None], axis=2)
    slopes = (inverses @ misses[..., None])[..., 0]

    starts = np.arange(trials + 1) * model.u
    covariances = np.broadcast_to(model.covariance, (r, p, p))
    parts = [
        csr_array((slopes[:, task].ravel(), places.ravel(), starts), (trials, p))
        @ covariances[task]
        for task in range(r)
    ]
    return np.stack(parts, axis=1)

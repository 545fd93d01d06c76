"""Which values of λ recover a model's truth when samples are endless."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from blocknorm.core.arguments import Array
from blocknorm.core.penalties import Event, PenaltyLike
from blocknorm.core.penalties.base import support
from blocknorm.core.problem import Data
from blocknorm.models.model import Model
from blocknorm.simulation.curves import MAX_N
from blocknorm.solver.program import lambda_max, path
from blocknorm.theory.ours.thresholds import limit_problem
from blocknorm.theory.paper.constants import covariance_constants

SIGN_DRAWS = 32  # with a covariance, the range depends on the truth's random signs
PER_DECADE = 50  # values of λ on the first grid
ENOUGH = 12  # values of λ that must work before their range counts as found
REFINEMENTS = 4  # of the grid, each of which splits some of its steps eightfold


class Range(NamedTuple):
    low: float
    high: float


def usable_range(
    model: Model, penalty: PenaltyLike, event: Event, probability: float, seed: int
) -> Range | None:
    """The λ that work for this share of the truth's signs, or else for the most.

    It is None if no λ works for any.
    """
    smallest = _negligible_lam(model)
    each = [
        _working_range(X, y, truth, penalty, event, smallest)
        for X, y, truth in _endless_problems(model, seed)
    ]
    ranges = [found for found in each if found is not None]
    if not ranges:
        return None

    def share_of_draws(lam: float) -> float:
        return sum(found.low <= lam <= found.high for found in ranges) / len(each)

    ends = [float(end) for found in ranges for end in found]
    wanted = min(probability, max(map(share_of_draws, ends)))
    good = [end for end in ends if share_of_draws(end) >= wanted]
    return Range(min(good), max(good))


def _endless_problems(model: Model, seed: int) -> Iterator[tuple[Data, Data, Array]]:
    if model.covariance is None:
        yield limit_problem(model)
        return
    noiseless = replace(model, sigma=0)
    rng = np.random.default_rng(seed)
    for _ in range(SIGN_DRAWS):
        yield noiseless.draw(MAX_N, rng, compact=True)


def _negligible_lam(model: Model) -> float:
    """A λ that moves each coefficient by a negligible share, as do all below it."""
    if model.covariance is None:
        return 1e-3 * model.b_min
    c_min = covariance_constants(model.covariance, range(model.u)).c_min
    return 1e-3 * model.b_min * (c_min or float(model.covariance.max()))


def _working_range(
    X: Data, y: Data, truth: Array, penalty: PenaltyLike, event: Event, smallest: float
) -> Range | None:
    """The least and the largest λ on a path that recover the truth.

    A narrow range can hide only between two neighbours whose supports differ. So
    while few values work, the grid is refined there.
    """
    largest = lambda_max(X, y, penalty)
    if largest <= smallest:
        return None
    steps = math.ceil(PER_DECADE * math.log10(largest / smallest))
    lams = np.geomspace(largest, smallest, steps + 1)
    for _ in range(REFINEMENTS + 1):
        fits = path(X, y, lams, penalty, tol=1e-6)
        working = lams[fits.recovers(truth, event)]
        if len(working) >= ENOUGH:
            break
        supports = support(fits.penalty, fits.coefs, event).reshape(len(lams), -1)
        changes = np.flatnonzero((supports[1:] != supports[:-1]).any(axis=1))
        between = np.linspace(lams[changes], lams[changes + 1], 9)[1:-1]
        lams = np.unique(np.append(lams, between))[::-1]
    return Range(working.min(), working.max()) if len(working) else None

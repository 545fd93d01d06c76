"""Which values of λ recover a model's truth when samples are endless."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from blocknorm.core.arguments import Array, Indices, Mask
from blocknorm.core.penalties import Event, Penalty, is_built_in
from blocknorm.core.penalties.base import (
    dual_norms,
    prox_each,
    recovers,
    strength,
    support,
)
from blocknorm.models.covariances import square_root
from blocknorm.models.model import Model
from blocknorm.models.truths import draw_places, draw_true_rows, typical_rows
from blocknorm.simulation.duals_engine import INSIDE
from blocknorm.simulation.true_rows import BATCH, TOL, true_covariance
from blocknorm.solver.program import path
from blocknorm.solver.stacks import solve_stack
from blocknorm.theory.paper.constants import covariance_constants

DRAWS = 32  # of the truth, when the range depends on what is random in it
PER_DECADE = 50  # values of λ on the first grid
ENOUGH = 12  # values of λ that must work before their range counts as found
REFINEMENTS = 4  # of the grid, each of which splits some of its steps eightfold
STIFF = 30  # a design with a larger condition number makes gradient steps crawl


class Range(NamedTuple):
    low: float
    high: float


def usable_range(
    model: Model, penalty: Penalty, event: Event, probability: float, seed: int
) -> Range | None:
    """The λ that work for this share of the draws of the truth, or else for the most.

    It is None if no λ works for any.
    """
    each = [
        _working_range(problem, penalty, event)
        for problem in _endless_problems(model, penalty, seed)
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


class _Uncorrelated(NamedTuple):
    """With endless samples of uncorrelated features, each row is solved by its prox."""

    truth: Array

    def span(self, penalty: Penalty) -> Range:
        """From a λ that hardly moves any coefficient, to λ_max."""
        least = np.abs(self.truth[self.truth != 0]).min()
        return Range(1e-3 * least, penalty.dual_norm(self.truth).max())

    def solve(self, lams: Array, penalty: Penalty) -> tuple[Array, Mask]:
        """At each λ: the solution on U, and whether every unused row stays out."""
        coefs = prox_each(penalty, self.truth, lams[:, None, None])
        return coefs, np.ones(len(lams), dtype=bool)


class _Correlated(NamedTuple):
    """With endless samples, the Gram matrix is the covariance."""

    truth: Array
    covariance: Array
    places: Indices

    def _correlations(self, errors: Array) -> Array:
        """Σ times errors on U, from (..., u, r) to (..., p, r)."""
        columns = self.covariance[..., self.places]
        return np.asarray((columns @ errors.mT[..., None])[..., 0].mT)

    def span(self, penalty: Penalty) -> Range:
        c_min = covariance_constants(self.covariance, self.places).c_min
        least = np.abs(self.truth[self.truth != 0]).min()
        smallest = 1e-3 * least * (c_min or float(self.covariance.max()))
        return Range(smallest, penalty.dual_norm(self._correlations(self.truth)).max())

    def solve(self, lams: Array, penalty: Penalty) -> tuple[Array, Mask]:
        coefs = self._path(lams, penalty)
        pulls = dual_norms(penalty, self._correlations(self.truth - coefs))
        pulls[:, self.places] = 0
        return coefs, pulls.max(axis=1) < INSIDE * lams

    def _path(self, lams: Array, penalty: Penalty) -> Array:
        """A penalty that is not compiled is far faster on all λ at once, if they fit.

        The solution at λ is λ times the solution at 1 for the truth over λ.
        """
        u, r = self.truth.shape
        (roots,) = square_root(true_covariance(self.covariance, self.places[None]))
        is_too_large = len(lams) * r * u**2 > BATCH
        if is_built_in(penalty) or is_too_large or np.linalg.cond(roots).max() > STIFF:
            X = list(np.broadcast_to(math.sqrt(u) * roots, (r, u, u)))
            y = [design @ beta for design, beta in zip(X, self.truth.T, strict=True)]
            return path(X, y, lams, penalty).coefs
        designs = np.broadcast_to(roots, (len(lams), r, u, u))
        no_noise = np.zeros((len(lams), r, u, 1))
        scales = lams[:, None, None]
        coefs = solve_stack(designs, self.truth.T / scales, no_noise, penalty, 1.0, TOL)
        return np.asarray(scales * coefs.mT)


type _Endless = _Uncorrelated | _Correlated


def _endless_problems(model: Model, penalty: Penalty, seed: int) -> Iterator[_Endless]:
    if model.covariance is None and not model.spread:
        yield _Uncorrelated(typical_rows(model, penalty).rows)
        return
    rng = np.random.default_rng(seed)
    for truth in draw_true_rows(model, rng, DRAWS):
        if model.covariance is None:
            yield _Uncorrelated(truth)
        else:
            yield _Correlated(truth, model.covariance, draw_places(model, rng, 1)[0])


def _working_range(problem: _Endless, penalty: Penalty, event: Event) -> Range | None:
    """The least and the largest λ on a path that recover the truth.

    A narrow range can hide only between two neighbours whose outcomes differ. So
    while few values work, the grid is refined there.
    """
    smallest, largest = problem.span(penalty)
    smallest /= max(1, strength(penalty, problem.truth.shape[1]))
    if largest <= smallest:
        return None
    steps = math.ceil(PER_DECADE * math.log10(largest / smallest))
    lams = np.geomspace(largest, smallest, steps + 1)
    for _ in range(REFINEMENTS + 1):
        coefs, stay_out = problem.solve(lams, penalty)
        working = lams[stay_out & recovers(penalty, coefs, problem.truth, event)]
        if len(working) >= ENOUGH:
            break
        supports = support(penalty, coefs, event).reshape(len(lams), -1)
        outcomes = np.column_stack([supports, stay_out])
        changes = np.flatnonzero((outcomes[1:] != outcomes[:-1]).any(axis=1))
        between = np.linspace(lams[changes], lams[changes + 1], 9)[1:-1]
        lams = np.unique(np.append(lams, between))[::-1]
    return Range(working.min(), working.max()) if len(working) else None

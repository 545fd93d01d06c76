"""The outer loop: descend on a working set, check every row, and renew the set."""

import math
from enum import Enum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from blocknorm.core.arguments import Array
from blocknorm.solver.kernels.descent import descend
from blocknorm.solver.kernels.designs import correlate, grow_grams, scaled_columns
from blocknorm.solver.kernels.native import Indices, entry, kernel
from blocknorm.solver.kernels.rows import ROUNDING, row_norm

# A zero row is worth a place in the set when its dual norm is above this share of λ.
NEAR = 0.9


class Status(Enum):
    """How a call of `solve_path` ended."""

    DONE = 0
    CROWDED = 1  # the working set passed `max_rows`, so the work stopped
    NOT_FINITE = 2  # the data, or their squares, are NaN or inf


class Certificate(NamedTuple):
    """How near a solution is to optimal, and the terms from which that follows."""

    at_zero: float  # the objective at B = 0
    loss: float
    penalty: float  # λ included
    aligned: float  # ⟨B, correlations⟩
    excess: float  # the largest dual norm of the correlations, over λ
    worst_row: float  # its distance from optimal, over λ
    gap: float  # the duality gap, over `at_zero`

    @property
    def objective(self) -> float:
        return self.loss + self.penalty

    @property
    def shortfall(self) -> float:
        """The least tolerance that the solution meets."""
        return max(self.gap, self.worst_row)


CERTIFICATE = np.dtype([(name, np.float64) for name in Certificate._fields])


@kernel
def _dual_norms(correlations: Array, depth: float, scores: Array) -> float:
    """Fill in the dual norm of every row, and return the largest; it is not finite if
    any correlation is not.
    """
    r, p = correlations.shape
    peaks = np.zeros(p)
    for k in range(p):
        scores[k] = 0.0
    for i in range(r):
        for k in range(p):
            size = abs(correlations[i, k])
            scores[k] += size if depth else size * size
            peaks[k] = size if size > peaks[k] else peaks[k]
    largest = total = 0.0
    for k in range(p):
        total += scores[k]
        scores[k] = max(scores[k] / depth, peaks[k]) if depth else math.sqrt(scores[k])
        largest = max(largest, scores[k])
    return largest if math.isfinite(total) else math.nan


@kernel
def _renew(
    rows: Indices, coef: Array, scores: Array, lam: float, every_row: bool, n: int
) -> tuple[Indices, Indices]:
    """The next working set, and where in `rows` its first members were.

    It holds the rows worth keeping, and then the most promising others.
    """
    least = -math.inf if every_row else NEAR * lam  # the score that a zero row needs
    (r, size), p = coef.shape, len(scores)
    kept, outside = np.empty(size, np.int64), np.empty(p, np.int64)
    for k in range(p):
        outside[k] = 1
    n_kept = n_active = n_outside = 0
    for k in range(size):
        active = False
        for i in range(r):
            active |= coef[i, k] != 0
        n_active += active
        # Gram entries are dear when n is large.
        if active or scores[rows[k]] > least or 8 * size < n:
            kept[n_kept], outside[rows[k]], n_kept = k, 0, n_kept + 1
    low = high = least
    for k in range(p):
        if outside[k] and scores[k] > low:
            outside[n_outside], n_outside, high = k, n_outside + 1, max(high, scores[k])
    room = p if every_row else max(int(2 * math.sqrt(p)), 16, n_active // 2)
    # Raise the bar until about `room` rows clear it.
    while n_outside > room and high - low > 1e-12 * high:
        bar, count = math.sqrt(low) * math.sqrt(high), 0
        for k in range(n_outside):
            count += scores[outside[k]] > bar
        if count < 0.9 * room:
            high = bar
        else:
            low, count = bar, 0
            for k in range(n_outside):
                outside[count] = outside[k]
                count += scores[outside[k]] > bar
            n_outside = count
    renewed = np.empty(n_kept + min(n_outside, room), np.int64)
    for k in range(len(renewed)):
        renewed[k] = rows[kept[k]] if k < n_kept else outside[k - n_kept]
    return renewed, kept[:n_kept]


@kernel
def _loss(table: Indices, residuals: Array) -> float:
    loss = 0.0
    for i in range(len(residuals)):
        squares = 0.0
        for j in range(residuals.shape[1]):
            squares += residuals[i, j] * residuals[i, j]
        loss += squares / (2 * table[i % len(table), 1])
    return loss


@kernel
def relative_gap(
    at_zero: float, loss: float, penalty: float, aligned: float, excess: float
) -> float:
    """The duality gap over the objective at B = 0, from a `Certificate`'s terms."""
    shrink = 1 / max(excess, 1.0)
    return (
        max((1 - shrink) * (1 - shrink) * loss + penalty - shrink * aligned, 0.0)
        / at_zero
        if at_zero
        else 0.0
    )


@entry
def solve_path(
    table: Indices,
    responses: Array,
    lams: Array,
    depth: float,
    tol: float,
    max_sweeps: int,
    max_rows: int,
    warm: bool,
    coefs: Array,
    certificates: NDArray[Any],
    solved: Indices,
) -> tuple[Array, float, Status]:
    """Fill the zeroed `coefs` (len(lams), p, r), starting from coefs[0] if `warm`.

    Each λ also fills a record of `certificates`, and adds r to solved[0]. Returns the
    last correlations, their largest dual norm (with no λ, λ_max), and the status.
    """
    (r, n), p = responses.shape, table[0, 2]
    residuals, correlations, scores = np.empty((r, n)), np.empty((r, p)), np.empty(p)
    rows, size = np.empty(p if warm else 0, np.int64), 0
    for k in range(len(rows)):
        rows[size], active = k, False
        for i in range(r):
            active |= coefs[0, k, i] != 0
        size += active
    rows, coef = rows[:size], np.empty((r, size))
    for i in range(r):
        for k in range(size):
            coef[i, k] = coefs[0, rows[k], i]
    atoms = np.empty((len(table), 0, 0))
    by_gram = False
    at_zero = _loss(table, responses)
    correlate(table, responses, rows, coef, residuals, correlations)
    largest = (
        _dual_norms(correlations, depth, scores) if math.isfinite(at_zero) else math.nan
    )
    # On a tall design, one Gram matrix of every column costs less than checking each λ
    # against X.
    every_row = 2 * p <= n and p <= 20 * len(lams)
    loss = _loss(table, residuals)

    for index in range(len(lams)):
        lam, inner_tol, budget = lams[index], tol / 2, max_sweeps
        inside = math.inf if len(rows) else 0.0
        while math.isfinite(largest):
            penalty = aligned = outside = 0.0
            for k in range(len(rows)):
                penalty += lam * row_norm(coef, k, depth)
                for i in range(r):
                    aligned += coef[i, k] * correlations[i, rows[k]]
                scores[
                    rows[k]
                ] *= -1  # hidden from the search for the worst row outside the set
            for k in range(p):
                outside = max(outside, scores[k] / lam - 1 - ROUNDING)
                scores[k] = abs(scores[k])
            gap = relative_gap(at_zero, loss, penalty, aligned, largest / lam)
            certificate = certificates[index]
            certificate.at_zero = at_zero
            certificate.loss = loss
            certificate.penalty = penalty
            certificate.aligned = aligned
            certificate.excess = largest / lam
            certificate.worst_row = max(inside, outside)
            certificate.gap = gap
            # A row that should enter does so, even by a whisker.
            settled = outside <= 1e-4 * tol
            if (
                (settled and max(gap, inside) <= tol)
                or budget <= 0
                or inner_tol < 1e-8 * tol
            ):
                break

            if not settled or inside == math.inf:
                renewed, kept = _renew(rows, coef, scores, lam, every_row, n)
                if len(renewed) > max_rows:
                    return correlations, largest, Status.CROWDED
                previous, coef = coef, np.zeros((r, len(renewed)))
                for i in range(r):
                    for k in range(len(kept)):
                        coef[i, k] = previous[i, kept[k]]
                reusable, by_gram = len(kept) * by_gram, len(renewed) <= max(2 * n, 400)
                if not by_gram:
                    atoms = scaled_columns(table, renewed, n)
                elif not reusable == len(rows) == len(renewed):
                    atoms = grow_grams(table, renewed, atoms, kept[:reusable])
                rows = renewed
            elif inside <= tol:  # the rows are near enough, but the gap is not
                inner_tol /= 10
            state = np.empty((r, len(rows) if by_gram else n))
            for i in range(r):
                root_n = math.sqrt(table[i % len(table), 1])
                for j in range(state.shape[1]):
                    state[i, j] = (
                        correlations[i, rows[j]]
                        if by_gram
                        else residuals[i, j] / root_n
                    )
            # While the set is still changing, descend no longer than checking every row
            # would take.
            rough_tol = max(inner_tol, min(0.1 * outside, 0.3))
            patience = 3.0 * n * p * (len(table) + r / 8)
            # Then X has no more to tell.
            complete = len(rows) == p and by_gram and index < len(lams) - 1
            before = coef.copy() if complete else coef
            inside, sweeps = descend(
                atoms,
                by_gram,
                state,
                coef,
                lam,
                depth,
                inner_tol,
                rough_tol,
                patience,
                budget,
            )
            budget -= sweeps
            if complete:
                for i in range(r):
                    for k in range(p):
                        loss -= (
                            (coef[i, k] - before[i, k])
                            * (correlations[i, rows[k]] + state[i, k])
                            / 2
                        )
                        correlations[i, rows[k]] = state[i, k]
            else:
                correlate(table, responses, rows, coef, residuals, correlations)
                loss = _loss(table, residuals)
            largest = _dual_norms(correlations, depth, scores)
        if warm and index == 0:
            for k in range(p):
                for i in range(r):
                    coefs[0, k, i] = 0.0
        for k in range(len(rows)):
            for i in range(r):
                coefs[index, rows[k], i] = coef[i, k]
        solved[0] += r
    status = Status.DONE if math.isfinite(largest) else Status.NOT_FINITE
    return correlations, largest, status

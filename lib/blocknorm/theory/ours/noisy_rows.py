"""What one row update does to noisy copies of all p rows of a truth, on average."""

from typing import NamedTuple

import numpy as np

from blocknorm.core.arguments import Array, require_room
from blocknorm.core.penalties import Penalty
from blocknorm.models.model import Model
from blocknorm.models.truths import TYPICAL_GIB, TypicalRows, even_points, typical_rows
from blocknorm.solver.uneven_prox import uneven_prox
from blocknorm.theory.ours.polar import choose_rays, points_outside

POINTS = 2048  # about this many noisy copies stand for the true rows
EVEN_ENOUGH = 0.01  # the share of their rows in which alike tasks may differ
FEWEST_COPIES = 8  # of any one row


class Totals(NamedTuple):
    """Expected sums over the rows."""

    errors: Array  # each task's squared error
    freedoms: Array  # each task's degrees of freedom
    true_rows: float  # that are selected
    false_rows: float


class NoisyRows:
    """The rows of a model, or of a (p, r) matrix, each with Gaussian noise added."""

    def __init__(self, truth: Model | Array, penalty: Penalty) -> None:
        self.is_alike = isinstance(truth, Model) and are_tasks_alike(truth, penalty)
        if isinstance(truth, Model):
            copies = _copies(len(truth.distinct_rows.counts))
            if truth.r > 2 and not self.is_alike:  # no averaging over tasks helps
                copies *= 4
            self.true = typical_rows(truth, penalty, copies)
            self.unused = float(truth.p - truth.u)
        else:
            self.true = _copies_of(truth[truth.any(axis=1)])
            self.unused = float(np.sum(~truth.any(axis=1)))
        self.r = self.true.rows.shape[1]
        self.penalty = penalty
        self.rays = choose_rays(penalty, self.r, self.is_alike)
        self._last_errors: Array | float = 0.0  # in units of the noise

    def update(self, noise: Array, steps: Array) -> Totals:
        """The totals, where each task has its own level of noise and its own step."""
        rows, counts, normals = self.true
        outside, weights = points_outside(
            noise / steps, self.penalty, self.rays, self.unused
        )
        truth = np.vstack([rows, np.zeros(outside.shape)])
        normals = np.vstack([normals, outside])
        # NumPy works far faster along long columns than along short rows.
        truth, normals = np.asfortranarray(truth), np.asfortranarray(normals)
        noisy = truth + noise * normals
        start = truth + noise * self._last_errors
        errors = uneven_prox(self.penalty, noisy, steps, start, 5e-5 * noise) - truth
        self._last_errors = errors / noise

        is_selected = self.penalty.dual_norm(noisy[: len(rows)] / steps) > 1
        all_weights = np.append(counts, weights)
        return Totals(
            errors=all_weights @ errors**2,
            freedoms=all_weights @ (errors * normals) / noise,  # by Stein's lemma
            true_rows=float(counts @ is_selected),
            false_rows=float(weights.sum()),
        )


def are_tasks_alike(model: Model, penalty: Penalty) -> bool:
    """Whether the model and the penalty treat every task in the same way."""
    _, probes = even_points(64, model.r)
    turned = np.roll(probes, 1, axis=1)
    is_symmetric = np.allclose(penalty.norm(probes), penalty.norm(turned), atol=0)
    if not is_symmetric or model.sizes or (model.m and model.magnitude_gap):
        return False

    # A pattern's rows are dealt in turn, so some tasks may get more of one kind.
    rows, counts = model.distinct_rows
    sharers = np.count_nonzero(rows, axis=1)
    unevenness = sum(
        np.ptp((counts * (sharers == kind)) @ (rows > 0)) for kind in model.pattern
    )
    return bool(unevenness <= EVEN_ENOUGH * model.s)


def _copies(distinct_rows: int) -> int:
    """How many noisy copies of each row to make: a power of two."""
    return max(FEWEST_COPIES, 1 << (POINTS // distinct_rows).bit_length() >> 1)


def _copies_of(rows: Array) -> TypicalRows:
    distinct, counts = np.unique(rows, axis=0, return_counts=True)
    copies = 2 * _copies(len(distinct))
    total = len(distinct) * copies
    what = f"noisy copies of {len(distinct)} distinct rows"
    require_room(what, total * rows.shape[1], gib=TYPICAL_GIB)
    # Each row gets its own stretch of the sequence, so that their errors cancel.
    _, normals = even_points(1 << (total - 1).bit_length(), rows.shape[1])
    weights = counts.repeat(copies) / copies
    return TypicalRows(distinct.repeat(copies, axis=0), weights, normals[:total])

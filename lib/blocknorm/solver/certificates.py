"""The evidence that a solution is near optimal."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from blocknorm.solver.kernels.margins import THRESHOLD_ERROR, WHISKER
from blocknorm.solver.products import of_each_row
from blocknorm.solver.working_sets import Checked, WorkingSet


class Certificate(NamedTuple):
    """How near a solution is to optimal, and the terms from which that follows."""

    at_zero: float  # the objective at B = 0
    loss: float
    penalty: float  # λ included
    aligned: float  # ⟨B, correlations⟩
    excess: float  # the largest dual norm of the correlations, over λ
    inside: float  # the distance from optimal, over λ, of the working set's worst row
    outside: float  # and that of the worst other row
    other_gap: float = math.inf  # from another dual point, and not over `at_zero`

    @property
    def objective(self) -> float:
        return self.loss + self.penalty

    @property
    def worst_row(self) -> float:
        return max(self.inside, self.outside)

    @property
    def gap(self) -> float:
        """The duality gap over `at_zero`. The residuals, shrunk until they are dual
        feasible, bound the optimum from below.
        """
        shrink = 1 / max(self.excess, 1.0)
        gap = (1 - shrink) ** 2 * self.loss + self.penalty - shrink * self.aligned
        gap = min(gap, self.other_gap)
        return max(gap, 0.0) / self.at_zero if self.at_zero else 0.0

    def meets(self, tol: float) -> bool:
        return self.worst_row <= tol and self.gap <= tol

    def has_every_row(self, tol: float) -> bool:
        """A row that should come in must do so, even if only by a whisker."""
        return self.outside <= WHISKER * tol

    def is_final(self, tol: float) -> bool:
        return self.has_every_row(tol) and self.meets(tol)


def certify(
    working_set: WorkingSet, checked: Checked, inside: list[float]
) -> list[Certificate]:
    """A certificate for each solution of a stack, given what its descent reached."""
    norms = of_each_row(working_set.penalty.norm, checked.coefs).sum(axis=1)
    correlations = checked.correlations.take(working_set.rows, axis=2)
    terms = zip(
        checked.losses.tolist(),
        (checked.lams * norms).tolist(),
        np.einsum("aik,aik->a", checked.coefs, correlations).tolist(),
        checked.excess,
        inside,
        [score - 1 - THRESHOLD_ERROR for score in checked.outside],
        strict=True,
    )
    return [Certificate(working_set.at_zero, *own) for own in terms]


def join(parts: Sequence[Certificate]) -> Certificate:
    """The certificate of independent problems, taken as one."""
    return Certificate(
        at_zero=sum(part.at_zero for part in parts),
        loss=sum(part.loss for part in parts),
        penalty=sum(part.penalty for part in parts),
        aligned=sum(part.aligned for part in parts),
        excess=max(part.excess for part in parts),
        inside=max(part.inside for part in parts),
        outside=max(part.outside for part in parts),
    )

"""The evidence that a solution is near optimal."""

from collections.abc import Sequence
from typing import NamedTuple


class Certificate(NamedTuple):
    """How near a solution is to optimal, and the terms from which that follows."""

    at_zero: float  # the objective at B = 0
    loss: float
    penalty: float  # λ included
    aligned: float  # ⟨B, correlations⟩
    excess: float  # the largest dual norm of the correlations, over λ
    worst_row: float  # its distance from optimal, over λ

    @property
    def objective(self) -> float:
        return self.loss + self.penalty

    @property
    def gap(self) -> float:
        """The duality gap over `at_zero`. The residuals, shrunk until they are dual
        feasible, bound the optimum from below.
        """
        shrink = 1 / max(self.excess, 1.0)
        gap = (1 - shrink) ** 2 * self.loss + self.penalty - shrink * self.aligned
        return max(gap, 0.0) / self.at_zero if self.at_zero else 0.0

    def meets(self, tol: float) -> bool:
        return self.worst_row <= tol and self.gap <= tol


def join(parts: Sequence[Certificate]) -> Certificate:
    """The certificate of independent problems, taken as one."""
    at_zero, loss, penalty, aligned, excess, worst_row = zip(*parts, strict=True)
    return Certificate(
        sum(at_zero), sum(loss), sum(penalty), sum(aligned), max(excess), max(worst_row)
    )

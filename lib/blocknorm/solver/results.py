"""What the solver returns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from blocknorm.core.arguments import Array, Mask, Signs
from blocknorm.core.penalties.base import (
    Event,
    Penalty,
    SignRule,
    recovers,
    signed_support,
)
from blocknorm.core.printing import some, summary
from blocknorm.core.problem import read_coefficients


class ConvergenceWarning(UserWarning):
    """A solve stopped short of its tolerance. The message gives the gap reached."""


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A solution of program (6) with its certificate, from `solve`.

    Attributes
    ----------
    coef
        B, of shape (p, r).
    dual
        Z = Xᵀ(y − XB)/(λn), of shape (p, r).
    objective
        The program's value at B.
    duality_gap
        How far that may be above the optimum, as a share of the value at B = 0.
    converged
        Whether the solve reached its tolerance.
    penalty, lam
        The row norm and its weight λ.

    Examples
    --------
    >>> bn.solve(np.eye(2), [[3.0, -3.0], [0.2, 0.0]], lam=0.5)
    Fit of linf at lam = 0.5, with p = 2 and r = 2
      rows in use (1): 0
      objective: 1.385
      converged, with a relative duality gap of ...
    """

    coef: Array
    dual: Array
    objective: float
    duality_gap: float
    converged: bool
    penalty: Penalty
    lam: float

    @property
    def support(self) -> Mask:
        """Which of the p rows are not zero."""
        return np.asarray(self.coef.any(axis=1))

    def signed_support(self, rule: SignRule | None = None) -> Signs:
        """The (p, r) matrix of signs, with 0 where a task does not use a feature.

        Parameters
        ----------
        rule
            "primal" keeps every sign, and "dual" only those of a row's largest
            entries. The default is "dual" for "linf", and otherwise "primal".

        Examples
        --------
        >>> fit = bn.solve([[1.0]], [[3.0, -1.0]], lam=0.5)
        >>> fit.signed_support(), fit.signed_support("primal")
        (array([[1, 0]]), array([[ 1, -1]]))
        """
        return signed_support(self.penalty, self.coef, rule)

    def recovers(self, truth: ArrayLike, event: Event = "signed") -> bool:
        """Whether the fit has the truth's support.

        Parameters
        ----------
        truth
            The true (p, r) coefficients.
        event
            "union" asks for exactly the true rows, and "signed" for every entry's
            sign as well.

        Examples
        --------
        >>> fit = bn.solve([[1.0]], [[3.0, -1.0]], lam=0.5)
        >>> fit.recovers([[3, -1]]), fit.recovers([[3, -1]], "union")
        (False, True)
        """
        truth = read_coefficients("truth", truth, *self.coef.shape)
        return bool(recovers(self.penalty, self.coef, truth, event))

    def __repr__(self) -> str:
        p, r = self.coef.shape
        rows = np.flatnonzero(self.support).tolist()
        outcome = "converged" if self.converged else "NOT converged"
        return summary(
            f"Fit of {self.penalty} at lam = {self.lam:.4g}, with p = {p} and r = {r}",
            f"rows in use ({len(rows)}): {some(rows) or 'none'}",
            f"objective: {self.objective:.4g}",
            f"{outcome}, with a relative duality gap of {self.duality_gap:.2g}",
        )


@dataclass(frozen=True, eq=False, repr=False)
class Path:
    """Solutions along a sequence of λ, from `path`.

    Attributes
    ----------
    lams
        The values of λ, in the order in which they were given.
    coefs
        B at each, of shape (len(lams), p, r).
    duality_gaps
        `Fit.duality_gap` at each.
    penalty
        The row norm.

    Examples
    --------
    >>> bn.path(np.eye(2), [[3.0, -3.0], [0.1, 0.0]])
    Path of linf, with p = 2 and r = 2
      100 values of lam, from 3 to 0.03
      rows in use: from 0 to 2
      largest relative duality gap: ...
    """

    lams: Array
    coefs: Array
    duality_gaps: Array
    penalty: Penalty

    def recovers(self, truth: ArrayLike, event: Event = "signed") -> Mask:
        """Whether the solution at each λ has the truth's support.

        Parameters
        ----------
        truth, event
            As in `Fit.recovers`.

        Examples
        --------
        >>> path = bn.path(np.eye(2), [[3.0, -3.0], [0.1, 0.0]], lams=[5, 1, 0.01])
        >>> path.recovers([[3, -3], [0, 0]])
        array([False,  True, False])
        """
        truth = read_coefficients("truth", truth, *self.coefs.shape[1:])
        return recovers(self.penalty, self.coefs, truth, event)

    def __repr__(self) -> str:
        count, p, r = self.coefs.shape
        rows_in_use = np.any(self.coefs, axis=2).sum(axis=1)
        highest, lowest = self.lams.argmax(), self.lams.argmin()
        return summary(
            f"Path of {self.penalty}, with p = {p} and r = {r}",
            f"{count} values of lam, from {self.lams[highest]:.4g} "
            f"to {self.lams[lowest]:.4g}",
            f"rows in use: from {rows_in_use[highest]} to {rows_in_use[lowest]}",
            f"largest relative duality gap: {self.duality_gaps.max():.2g}",
        )

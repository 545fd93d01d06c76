"""The primal-dual witness: four steps that decide recovery from the true rows alone."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from blocknorm.core.arguments import Array, Mask, Signs, number
from blocknorm.core.penalties import Event, Penalty, PenaltyLike, SignRule, read_penalty
from blocknorm.core.penalties.base import recovers, require_event, signed_support
from blocknorm.core.printing import summary
from blocknorm.core.problem import Data, Task, read_coefficients, read_problem
from blocknorm.solver.program import solve


@dataclass(frozen=True, eq=False, repr=False)
class Witness:
    """The pair that `witness` builds, and the outcome of its two tests.

    Attributes
    ----------
    coef
        The (p, r) solution with the rows outside U held at zero: step (A).
    dual
        The (p, r) dual Z: steps (B) and (C).
    noise_part, design_part
        The paper's M₁ and M₂. Outside U they sum to `dual`, and on U both are zero.
    outside
        Which of the p rows are not in U.
    signs_agree
        Whether `coef` has the right support: step (D).
    penalty
        The row norm.

    Examples
    --------
    >>> X, y, truth = bn.Model(p=64, s=4, overlap=0.5).draw(n=300)
    >>> bn.witness(X, y, 0.1, truth)
    Witness for linf: succeeded
      step (C) holds: the largest dual norm on the 58 unused rows is 0..., below 1
      step (D) holds: the support on the 6 true rows is right
    """

    coef: Array
    dual: Array
    noise_part: Array
    design_part: Array
    outside: Mask
    signs_agree: bool
    penalty: Penalty

    @property
    def dual_norms(self) -> Array:
        """Vₖ for every row; it is 1 on the rows that `coef` uses."""
        return self.penalty.dual_norm(self.dual)

    @property
    def max_dual(self) -> float:
        """The largest Vₖ outside U."""
        return float(self.dual_norms.max(where=self.outside, initial=0.0))

    @property
    def strictly_feasible(self) -> bool:
        """Step (C): no row outside U would come in."""
        return self.max_dual < 1

    @property
    def succeeded(self) -> bool:
        """Steps (C) and (D). By Lemma 2, the one solution has the right support."""
        return self.strictly_feasible and self.signs_agree

    def signed_support(self, rule: SignRule | None = None) -> Signs:
        """The (p, r) signs of `coef`.

        Parameters
        ----------
        rule
            As in `Fit.signed_support`.

        Examples
        --------
        >>> truth = [[3.0, -3.0], [0.0, 0.0]]
        >>> bn.witness(np.eye(2), truth, 0.5, truth).signed_support()
        array([[ 1, -1],
               [ 0,  0]])
        """
        return signed_support(self.penalty, self.coef, rule)

    def __repr__(self) -> str:
        unused = int(self.outside.sum())
        used = len(self.outside) - unused
        feasible = self.strictly_feasible
        outcome = "succeeded" if self.succeeded else "failed"
        return summary(
            f"Witness for {self.penalty}: {outcome}",
            f"step (C) {'holds' if feasible else 'fails'}: the largest dual norm on "
            f"the {unused} unused rows is {self.max_dual:.4g}, "
            f"{'below' if feasible else 'not below'} 1",
            f"step (D) {'holds' if self.signs_agree else 'fails'}: the support on "
            f"the {used} true rows is {'right' if self.signs_agree else 'wrong'}",
        )


def witness(
    X: Data,
    y: Data,
    lam: float,
    truth: ArrayLike,
    penalty: PenaltyLike = "linf",
    *,
    event: Event = "signed",
    tol: float = 1e-10,
) -> Witness:
    """Solve on the true rows U alone, then test the other rows and the signs.

    Parameters
    ----------
    X, y, lam, penalty, tol
        As in `solve`. Each task needs independent columns on U, and so n ≥ u.
    truth
        The true (p, r) coefficients.
    event
        What step (D) asks for: the "signed" support, or only the "union".

    Examples
    --------
    >>> model = bn.Model(p=64, s=4, overlap=0.5)
    >>> for n in (10, 300):
    ...     X, y, truth = model.draw(n)
    ...     print(n, bn.witness(X, y, 0.1, truth).succeeded)
    10 False
    300 True
    """
    problem = read_problem(X, y)
    problem.require_finite()
    lam = number("lam", lam)
    truth = read_coefficients("truth", truth, problem.p, problem.r)
    norm = read_penalty(penalty, problem.r)
    require_event(norm, event)
    tasks = problem.tasks()
    inside = np.asarray(truth.any(axis=1))

    # Step (A): solve with the rows outside U held at zero.
    coef = np.zeros_like(truth)
    if inside.any():
        restricted = [task.X[:, inside] for task in tasks]
        _require_independent_columns(restricted)
        responses = [task.y for task in tasks]
        coef[inside] = solve(restricted, responses, lam, penalty, tol).coef

    # Steps (B) and (C): read the dual off the residuals.
    dual = problem.correlations(coef) / lam
    noise_part = np.zeros_like(truth)
    for i, task in enumerate(tasks):
        noise_part[:, i] = task.X.T @ _unexplained(task, inside) / (lam * task.n)
    design_part = dual - noise_part
    noise_part[inside] = 0
    design_part[inside] = 0

    # Step (D): compare the supports.
    signs_agree = bool(recovers(norm, coef, truth, event))
    return Witness(coef, dual, noise_part, design_part, ~inside, signs_agree, norm)


def _unexplained(task: Task, inside: Mask) -> Array:
    """(I − Π)y, where Π projects onto the true columns. It equals (I − Π)w."""
    basis = np.linalg.qr(task.X[:, inside]).Q
    return np.asarray(task.y - basis @ (basis.T @ task.y))


def _require_independent_columns(designs: list[Array]) -> None:
    for i, X in enumerate(designs):
        n, u = X.shape
        if n < u:
            raise ValueError(
                f"the witness needs n ≥ u, but task {i} has n = {n} samples "
                f"for u = {u} true rows"
            )
        lengths = np.maximum(np.linalg.norm(X, axis=0), 1e-300)
        if np.linalg.matrix_rank(X / lengths) < u:
            raise ValueError(
                "the witness needs an invertible Gram matrix, "
                f"but task {i}'s true columns are dependent"
            )

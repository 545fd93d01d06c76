"""The primal-dual witness: the paper's four steps, which decide recovery without solving the whole program."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blocknorm.core.penalties import Dirty, Penalty, read_penalty
from blocknorm.core.problem import Array, number, read_coefficients, read_problem
from blocknorm.solver.program import solve


@dataclass(frozen=True, eq=False)
class Witness:
    """`coef` comes from step (A) and `dual` from steps (B) and (C). Every array is (p, r).

    Outside the true rows U, `dual` = `noise_part` + `design_part`. On U both parts are zero.
    """

    coef: Array
    dual: Array
    noise_part: Array
    design_part: Array
    outside: NDArray[np.bool_]  # (p,): the rows that are not in U
    signs_agree: bool  # step (D)
    penalty: Penalty

    @property
    def dual_norms(self) -> Array:
        """Vₖ for every row; it is 1 on the rows that `coef` uses."""
        return np.asarray(self.penalty.dual_norm(self.dual))

    @property
    def max_dual(self) -> float:
        """The largest Vₖ outside U."""
        return float(self.dual_norms.max(where=self.outside, initial=0.0))

    @property
    def strictly_feasible(self) -> bool:
        """Step (C)."""
        return self.max_dual < 1

    @property
    def succeeded(self) -> bool:
        """Steps (C) and (D): by Lemma 2, the program's one solution has the right support."""
        return self.strictly_feasible and self.signs_agree

    def signed_support(self, rule: str | None = None) -> NDArray[np.int64]:
        """As `Fit.signed_support`."""
        return self.penalty.signed_support(self.coef, rule)


def witness(
    X: Any, y: Any, lam: float, truth: Any, penalty: str | Dirty = "linf", *, event: str = "signed", tol: float = 1e-10
) -> Witness:
    """Solve on the truth's rows alone, then test the other rows and the signs (or, for "union", the rows)."""
    problem, lam = read_problem(X, y).require_finite(), number("lam", lam)
    truth = read_coefficients("truth", truth, problem.p, problem.r)
    norm, tasks, inside = read_penalty(penalty, problem.r), problem.tasks(), np.any(truth, axis=1)
    norm.require_event(event)
    restricted, u = [x[:, inside] for x, _ in tasks], int(inside.sum())
    for i, x in enumerate(restricted):
        if len(x) < u:
            raise ValueError(f"the witness needs n ≥ u, but task {i} has n = {len(x)} samples for u = {u} true rows")
        if u and np.linalg.matrix_rank(x / np.maximum(np.linalg.norm(x, axis=0), 1e-300)) < u:
            raise ValueError(f"the witness needs an invertible Gram matrix, but task {i}'s true columns are dependent")

    coef, dual, noise_part = np.zeros((3, *truth.shape))
    if u:
        coef[inside] = solve(restricted, [y for _, y in tasks], lam, penalty, tol).coef
    for i, (x, y) in enumerate(tasks):
        basis = np.linalg.qr(restricted[i]).Q
        dual[:, i] = x.T @ (y - x @ coef[:, i]) / (lam * len(y))
        noise_part[:, i] = x.T @ (y - basis @ (basis.T @ y)) / (lam * len(y))  # (I − Π)y = (I − Π)w
    design_part = dual - noise_part
    noise_part[inside] = design_part[inside] = 0
    return Witness(coef, dual, noise_part, design_part, ~inside, bool(norm.recovers(coef, truth, event)), norm)

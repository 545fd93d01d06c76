"""The same programs in cvxpy: slow and plain, for teaching and as the tests' oracle."""

from typing import Any

import cvxpy
import numpy as np

from blocknorm.core.penalties import Dirty, read_penalty
from blocknorm.core.problem import number, read_problem
from blocknorm.solver.program import Fit

cp: Any = cvxpy  # its atoms carry no types


def solve_cvxpy(X: Any, y: Any, lam: float, penalty: str | Dirty = "linf", **options: Any) -> Fit:
    """Program (6) by cvxpy, which takes the `options`. Zeros and ties are inexact: read supports from `solve`."""
    problem, lam = read_problem(X, y).require_finite(), number("lam", lam)
    norm, tasks = read_penalty(penalty, problem.r), problem.tasks()

    B = cp.Variable((problem.p, problem.r))
    loss = sum(cp.sum_squares(y - x @ B[:, i]) / (2 * len(y)) for i, (x, y) in enumerate(tasks))
    if norm.name == "dirty":
        own = cp.Variable(B.shape)
        size = cp.sum(cp.max(cp.abs(B - own), axis=1)) + norm.scale * cp.sum(cp.abs(own))
    else:
        size = cp.sum(cp.norm(B, {"linf": "inf", "l1": 1, "l2": 2}[norm.name], axis=1))
    program = cp.Problem(cp.Minimize(loss + lam * size))
    program.solve(**(options or {"solver": "CLARABEL", "tol_gap_abs": 1e-10, "tol_gap_rel": 1e-10}))
    if B.value is None:
        raise RuntimeError(f"cvxpy found no solution: its status is {program.status!r}")

    residuals = [y - x @ B.value[:, i] for i, (x, y) in enumerate(tasks)]
    dual = np.column_stack([x.T @ e / (lam * len(e)) for (x, _), e in zip(tasks, residuals, strict=True)])
    shrink = 1 / max(1.0, norm.dual_norm(dual).max())
    objective = sum(e @ e / (2 * len(e)) for e in residuals) + lam * norm.norm(B.value).sum()
    at_zero = sum(y @ y / (2 * len(y)) for _, y in tasks)
    bound = at_zero - sum(np.mean((y - shrink * e) ** 2) / 2 for (_, y), e in zip(tasks, residuals, strict=True))
    gap = float((objective - bound) / at_zero) if at_zero else 0.0
    return Fit(B.value, dual, float(objective), gap, program.status == cp.OPTIMAL, norm)

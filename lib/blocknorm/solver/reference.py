"""The same programs in cvxpy: slow and plain, for teaching and as the tests' oracle."""

import warnings
from typing import Any

import cvxpy
import numpy as np

from blocknorm.core.arguments import Array, number
from blocknorm.core.penalties import (
    Dirty,
    Lq,
    Penalty,
    PenaltyLike,
    is_built_in,
    read_penalty,
)
from blocknorm.core.problem import Data, Task, read_problem
from blocknorm.solver.results import ConvergenceWarning, Fit

cp: Any = cvxpy  # its atoms carry no types

CLARABEL = {"solver": "CLARABEL", "tol_gap_abs": 1e-10, "tol_gap_rel": 1e-10}
CONVERGED_GAP = 1e-6


def solve_cvxpy(
    X: Data, y: Data, lam: float, penalty: PenaltyLike = "linf", **options: Any
) -> Fit:
    """Solve program (6) with cvxpy. Zeros and ties are inexact: read them from `solve`.

    The fit is `converged` if its relative duality gap, recomputed from X and y, is at
    most 1e-6. Otherwise there is a `ConvergenceWarning`.

    Parameters
    ----------
    X, y, lam, penalty
        As in `solve`, except for a `Penalty` of your own.
    **options
        For cvxpy's `Problem.solve`. The default is Clarabel, with tight tolerances.

    Examples
    --------
    >>> X, y, truth = bn.Model(p=16, s=2).draw(n=50)
    >>> slow, fast = bn.solve_cvxpy(X, y, lam=0.1), bn.solve(X, y, lam=0.1)
    >>> np.allclose(slow.coef, fast.coef, atol=1e-5)
    True
    """
    problem = read_problem(X, y)
    problem.require_finite()
    lam = number("lam", lam)
    norm = read_penalty(penalty, problem.r)
    if not is_built_in(norm) and type(norm) is not Lq:
        raise ValueError(f"cvxpy cannot read the NumPy code of {norm}: use solve")
    tasks = problem.tasks()
    if "solver" not in options:
        options = CLARABEL | options

    fit = _certify(tasks, np.zeros((problem.p, problem.r)), lam, norm)
    if norm.dual_norm(fit.dual).max() > 1:  # else λ ≥ λ_max, and zero is the solution
        fit = _certify(tasks, _solve_rescaled(tasks, lam, norm, options), lam, norm)
    if not fit.converged:
        warnings.warn(
            f"cvxpy stopped at a relative duality gap of {fit.duality_gap:.3g}. "
            "Tighten its tolerances, or use solve.",
            ConvergenceWarning,
            stacklevel=2,
        )
    return fit


def _solve_rescaled(
    tasks: list[Task], lam: float, norm: Penalty, options: dict[str, Any]
) -> Array:
    """Solve in units in which y and each column have size 1, as cvxpy's tolerances ask.

    Row k of B is then the row of the answer times y_size/column_sizes[k].
    """
    y_size = np.sqrt(np.mean([np.mean(task.y**2) for task in tasks]))
    if not 0 < y_size < np.inf:
        raise ValueError("y is too large or too small to square: rescale it")
    mean_squares = [np.mean(task.X**2, axis=0) for task in tasks]
    column_sizes = np.sqrt(np.mean(mean_squares, axis=0))
    column_sizes = np.maximum(column_sizes, lam / y_size)  # so that no weight passes 1

    B = cp.Variable((len(column_sizes), len(tasks)))
    loss = 0
    for i, task in enumerate(tasks):
        residual = task.y / y_size - (task.X / column_sizes) @ B[:, i]
        loss += cp.sum_squares(residual) / (2 * task.n)
    weights = lam / (y_size * column_sizes)
    row_norms, constraints = _row_norms(B, norm)
    program = cp.Problem(cp.Minimize(loss + weights @ row_norms), constraints)
    program.solve(**options)
    if B.value is None:
        raise RuntimeError(f"cvxpy found no solution: its status is {program.status!r}")
    return np.asarray(B.value * y_size / column_sizes[:, None])


def _row_norms(B: Any, norm: Penalty) -> tuple[Any, list[Any]]:
    """The norm of each row of a cvxpy variable, and any constraints that define it."""
    if isinstance(norm, Lq):
        return _lq_norms(B, norm.q)
    if isinstance(norm, Dirty):
        own = cp.Variable(B.shape)
        shared = cp.norm(B - own, "inf", axis=1)
        return shared + norm.ratio * cp.norm(own, 1, axis=1), []
    order = {"linf": "inf", "l1": 1, "l2": 2}[str(norm)]
    return cp.norm(B, order, axis=1), []


def _lq_norms(B: Any, q: float) -> tuple[Any, list[Any]]:
    """‖b‖ ≤ t if t splits into parts sᵢ with |bᵢ| ≤ sᵢ^(1/q)·t^(1 − 1/q).

    cvxpy's own ℓq norm takes only one row at a time.
    """
    parts = cp.Variable(B.shape)
    totals = cp.sum(parts, axis=1)
    tasks = range(B.shape[1])
    return totals, [cp.PowCone3D(parts[:, i], totals, B[:, i], 1 / q) for i in tasks]


def _certify(tasks: list[Task], coef: Array, lam: float, norm: Penalty) -> Fit:
    """The objective, the dual and the duality gap of any coefficients."""
    residuals = [task.y - task.X @ coef[:, i] for i, task in enumerate(tasks)]
    pairs = list(zip(tasks, residuals, strict=True))
    dual = np.column_stack([task.X.T @ e / (lam * task.n) for task, e in pairs])
    objective = _loss(residuals) + lam * float(norm.norm(coef).sum())

    # The residuals, shrunk until they are dual feasible, bound the optimum from below.
    shrink = 1 / max(1.0, norm.dual_norm(dual).max())
    at_zero = _loss([task.y for task in tasks])
    lower_bound = at_zero - _loss([task.y - shrink * e for task, e in pairs])
    gap = (objective - lower_bound) / at_zero if at_zero else 0.0
    return Fit(coef, dual, objective, gap, gap <= CONVERGED_GAP, norm, lam)


def _loss(residuals: list[Array]) -> float:
    return float(sum(np.mean(residual**2) / 2 for residual in residuals))

"""Many small problems at once, as a simulation needs them."""

import math

import numpy as np

from blocknorm.core.arguments import Array
from blocknorm.core.penalties.built_in import BuiltIn
from blocknorm.solver.descents import Course, by_sweeps
from blocknorm.solver.kernels.descent import Goal
from blocknorm.solver.kernels.subproblem import Subproblem
from blocknorm.solver.program import solve

SWEEPS = 5000  # for any one problem, before the whole solver takes over


def solve_stack(
    X: Array, start: Array, residuals: Array, penalty: BuiltIn, lam: float, tol: float
) -> Array:
    """Minimise Σᵢ ‖yⁱ − Xⁱβⁱ‖²/2 + λ Σₖ ‖Bₖ‖ for each problem.

    Here y = X·start + residuals. X is (problems, r, n, p), and `residuals` is
    (problems, r, n, 1). The start and the answer are (problems, r, p).
    """
    _, r, n, p = X.shape
    stack = Subproblem(
        by_gram=True,
        atoms=(X.mT @ X).reshape(-1, p, p),
        state=(X.mT @ residuals).reshape(-1, p),
        coef=np.array(start, order="C").reshape(-1, p),
    )
    course = Course(np.array([lam]), lam, trend=np.zeros(stack.coef.shape))
    goal = Goal(tol, tol, math.inf, math.inf, SWEEPS, credit=0.0)
    descended = by_sweeps(stack, penalty, course, goal, r)
    coefs = stack.coef.reshape(start.shape)

    if not descended.worst_rows[0] <= tol:
        responses = X @ start[..., None] + residuals
        for designs, y, coef in zip(X, responses[..., 0], coefs, strict=True):
            coef[:] = solve(designs, y.T, lam / n, penalty, tol, start=coef.T).coef.T
    return coefs

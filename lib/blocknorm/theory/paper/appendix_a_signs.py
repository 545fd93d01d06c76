"""Appendix A's third way to each task's signs: select the rows, then run Lassos."""

import numpy as np

from blocknorm.core.arguments import Signs
from blocknorm.core.problem import Data, Support, read_problem, read_support
from blocknorm.solver.program import solve


def lasso_signs(X: Data, y: Data, support: Support, lam: float) -> Signs:
    """The (p, r) signs of a Lasso for each task, run on some of the rows alone.

    Parameters
    ----------
    X, y, lam
        As in `solve`.
    support
        The rows to use, such as `Fit.support`: a mask, row numbers or coefficients.

    Examples
    --------
    >>> X, y, truth = bn.Model(p=64, s=4, overlap=0.5).draw(n=300)
    >>> rows = bn.solve(X, y, lam=0.1).support
    >>> np.array_equal(bn.lasso_signs(X, y, rows, lam=0.1), np.sign(truth))
    True
    """
    problem = read_problem(X, y)
    problem.require_finite()
    rows = read_support(support, problem.p)
    signs = np.zeros((problem.p, problem.r), dtype=np.int64)
    if rows.any():
        designs = [task.X[:, rows] for task in problem.tasks()]
        responses = [task.y for task in problem.tasks()]
        signs[rows] = solve(designs, responses, lam, "l1").signed_support()
    return signs

"""Within the true rows: a second way to find each task's signs, and the closed form that decides the ties."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from blocknorm.core.problem import Array, number, read_coefficients, read_problem, read_support
from blocknorm.solver.program import solve


def lasso_signs(X: Any, y: Any, support: Any, lam: float) -> NDArray[np.int64]:
    """Appendix A's third way: the (p, r) signs of a Lasso for each task, run on the rows of `support` alone."""
    problem = read_problem(X, y).require_finite()
    rows, tasks = read_support(support, problem.p), problem.tasks()
    signs = np.zeros((problem.p, problem.r), dtype=np.int64)
    if rows.any():
        signs[rows] = solve([x[:, rows] for x, _ in tasks], [y for _, y in tasks], lam, "l1").signed_support()
    return signs


class SharedDuals(NamedTuple):
    """Three terms whose sum is task 1's share of the dual on each shared row."""

    balance: Array  # near ½
    gap: Array  # from the difference of the true magnitudes
    noise: Array  # from the noise and the private rows: the paper's f terms


def shared_duals(X: Any, y: Any, lam: float, truth: Any) -> SharedDuals:
    """Lemma 7, for two tasks. It equals the witness's dual when the estimate ties on every shared row."""
    problem, lam = read_problem(X, y).require_finite(), number("lam", lam)
    truth = read_coefficients("truth", truth, problem.p, problem.r)
    shared, private = np.all(truth, axis=1), np.count_nonzero(truth, axis=1) == 1
    if problem.r != 2 or min(map(len, problem.designs.values())) < (shared | private).sum():
        raise ValueError("Lemma 7 needs two tasks, each with at least as many samples as there are true rows")
    inverses, pushes = [], []
    for (x, response), beta in zip(problem.tasks(), truth.T, strict=True):
        signed, n = x[:, shared] * np.sign(beta[shared]), len(x)
        through_private = np.linalg.lstsq(x[:, private], signed)[0]
        rest = signed - x[:, private] @ through_private
        f = rest.T @ (response - x @ beta) / n + lam * through_private.T @ np.sign(beta[private])
        inverses.append(np.linalg.inv(rest.T @ rest / n))
        pushes.append(inverses[-1] @ f)
    terms = inverses[1].sum(axis=1), np.abs(truth[shared]) @ [1, -1] / lam, (pushes[0] - pushes[1]) / lam
    return SharedDuals(*np.linalg.solve(inverses[0] + inverses[1], np.transpose(terms)).T)

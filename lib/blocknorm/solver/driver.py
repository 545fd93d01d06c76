"""The way from a checked problem to its solutions, at any number of λs."""

import math
import warnings
from typing import NamedTuple

import numpy as np

from blocknorm.core.arguments import Array, number, whole
from blocknorm.core.penalties.base import Penalty
from blocknorm.core.penalties.built_in import L1
from blocknorm.core.problem import Problem
from blocknorm.core.progress import Progress
from blocknorm.solver.certificates import Certificate, join
from blocknorm.solver.effort import Stopping
from blocknorm.solver.kernels.margins import FEW_ROWS
from blocknorm.solver.outer_loop import Crowded, OuterLoop
from blocknorm.solver.pool import Pool, gram_limit
from blocknorm.solver.results import ConvergenceWarning
from blocknorm.solver.sharper_gap import sharper_gap
from blocknorm.solver.working_sets import NotFinite

MAX_SWEEPS = 100_000
TINY = 1e-150  # the square of anything smaller loses its digits


def read_stopping(tol: float, max_sweeps: int) -> Stopping:
    return Stopping(number("tol", tol), whole("max_sweeps", max_sweeps, high=1e18))


class Solutions(NamedTuple):
    coefs: Array  # (len(lams), p, r)
    certificates: list[Certificate]  # one for each λ
    correlations: Array  # Xᵀ(y − XB)/n at the last λ, as (r, p)


class _Job(NamedTuple):
    problem: Problem
    penalty: Penalty
    lams: Array
    stopping: Stopping
    start: Array | None
    progress: Progress

    def lasso(self, task: int) -> "_Job":
        """One task's Lasso. It takes half the tolerance, so that the sum is in it."""
        return self._replace(
            problem=self.problem.only(task),
            stopping=self.stopping._replace(tol=self.stopping.tol / 2),
            start=None if self.start is None else self.start[:, task : task + 1],
        )


def solve_each(
    problem: Problem,
    penalty: Penalty,
    lams: Array,
    stopping: Stopping,
    start: Array | None = None,
    progress: Progress | None = None,
) -> Solutions:
    """Solve at each of some falling λs, and warn of any that misses the tolerance.

    `start` is a guess at the first solution. `progress` advances by r for each λ.
    """
    if lams[-1] < TINY and 0 < find_lambda_max(problem, L1()) < TINY:
        raise _not_finite(problem)
    job = _Job(problem, penalty, lams, stopping, start, progress or Progress())
    coefs = np.zeros((len(lams), problem.p, problem.r))
    is_lassos = type(penalty) is L1 and problem.r > 1
    solver = _solve_lassos if is_lassos else _solve_together
    try:
        with np.errstate(all="ignore"):
            solutions = solver(job, coefs)
    except NotFinite:
        raise _not_finite(problem) from None
    _sharpen_near_misses(job, solutions)
    _warn_of_misses(lams, solutions.certificates, stopping.tol)
    return solutions


def find_lambda_max(problem: Problem, penalty: Penalty) -> float:
    """The largest dual norm of the correlations at B = 0."""
    with np.errstate(all="ignore"):
        empty = Pool(problem, penalty)
        correlations = empty.correlate(empty.responses)
        largest = float(penalty.dual_norm(correlations.T).max())
    if not math.isfinite(largest + empty.at_zero):
        raise _not_finite(problem)
    return largest


def _not_finite(problem: Problem) -> ValueError:
    problem.require_finite()
    return ValueError(
        "X and y are too large or too small to square in floating point: rescale them"
    )


def _solve_together(job: _Job, coefs: Array, max_rows: float = math.inf) -> Solutions:
    """Fill in `coefs`. It stops short of a λ that needs more than `max_rows` rows, and
    leaves its best guess there.
    """
    problem, penalty, lams, stopping, start, progress = job
    loop = OuterLoop(problem, penalty, lams, stopping, progress, max_rows)
    certificates = []
    correlations = np.empty(0)
    try:
        for index, solution in enumerate(loop.run(start)):
            coefs[index, solution.rows] = solution.coef.T
            certificates.append(solution.certificate)
            correlations = solution.correlations
            progress.advance(problem.r)
    except Crowded:
        coefs[len(certificates), loop.set.rows] = loop.set.coef.T
    return Solutions(coefs, certificates, correlations)


def _solve_lassos(job: _Job, coefs: Array) -> Solutions:
    """Lassos share each pass over X while they use few rows, and then go apart."""
    r, n = job.problem.responses.shape
    is_shared = len(job.problem.designs) == 1
    # On separate designs, each task pays for the Gram entries of all the others' rows.
    max_rows = gram_limit(n) if is_shared else FEW_ROWS / r
    together = _solve_together(job, coefs, max_rows)
    solved = len(together.certificates)
    if solved == len(job.lams):
        return together

    job = job._replace(lams=job.lams[solved:], start=coefs[solved].copy())
    coefs[solved] = 0
    tasks = [
        _solve_together(job.lasso(task), coefs[solved:, :, task : task + 1])
        for task in range(r)
    ]
    certificates_by_lam = zip(*(task.certificates for task in tasks), strict=True)
    return Solutions(
        coefs,
        certificates=together.certificates + list(map(join, certificates_by_lam)),
        correlations=np.concatenate([task.correlations for task in tasks]),
    )


def _sharpen_near_misses(job: _Job, solutions: Solutions) -> None:
    """Try a second certificate where every row is near optimal, but the gap is not."""
    coefs, certificates, _ = solutions
    for index, found in enumerate(certificates):
        if found.worst_row <= job.stopping.tol < found.gap:
            gap = sharper_gap(job.problem, job.penalty, job.lams[index], coefs[index])
            certificates[index] = found._replace(other_gap=gap)


def _warn_of_misses(lams: Array, certificates: list[Certificate], tol: float) -> None:
    missed = [i for i, found in enumerate(certificates) if not found.meets(tol)]
    if not missed:
        return
    index = max(missed, key=lambda i: certificates[i].worst_row)
    worst = certificates[index]
    warnings.warn(
        f"{len(missed)} of {len(lams)} solves did not converge to tol={tol:g}. "
        f"At lam={lams[index]:g} the relative duality gap reached is {worst.gap:.3g}, "
        f"and the worst row is {worst.worst_row:.3g}·lam from optimal. "
        "Raise max_sweeps, tol or lam.",
        ConvergenceWarning,
        stacklevel=4,  # the caller of `solve` or `path`
    )

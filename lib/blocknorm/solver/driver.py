"""The way from a checked problem to the compiled solver, and back."""

import math
import warnings
from typing import NamedTuple

import numpy as np

from blocknorm.core.arguments import Array, number, whole
from blocknorm.core.penalties import Penalty
from blocknorm.core.problem import Problem
from blocknorm.core.progress import Counter, new_counter
from blocknorm.solver.kernels.native import Indices
from blocknorm.solver.kernels.working_set import (
    CERTIFICATE,
    Certificate,
    Status,
    relative_gap,
    solve_path,
)
from blocknorm.solver.results import ConvergenceWarning

MAX_SWEEPS = 100_000


class Stopping(NamedTuple):
    """When a solve ends."""

    tol: float
    max_sweeps: int


def read_stopping(tol: float, max_sweeps: int) -> Stopping:
    return Stopping(number("tol", tol), whole("max_sweeps", max_sweeps, high=1e18))


class Solutions(NamedTuple):
    coefs: Array  # (len(lams), p, r)
    certificates: list[Certificate]  # one for each λ
    correlations: Array  # Xᵀ(y − XB)/n at the last λ, as (r, p)
    largest_correlation: float  # in the kernel's dual norm, which has no scale
    status: Status


class _Job(NamedTuple):
    """A problem as the kernel takes it."""

    table: Indices  # a row for each design: its address, shape and strides
    responses: Array
    p: int
    lams: Array  # times the penalty's scale
    depth: float
    stopping: Stopping
    start: Array | None
    solved: Counter

    def lasso(self, task: int) -> "_Job":
        """One task's Lasso. It takes half the tolerance, so that the sum is in it."""
        design = task if len(self.table) > 1 else 0
        return self._replace(
            table=self.table[design : design + 1],
            responses=self.responses[task : task + 1],
            depth=1.0,
            stopping=self.stopping._replace(tol=self.stopping.tol / 2),
            start=None if self.start is None else self.start[:, task : task + 1],
        )


def solve_each(
    problem: Problem,
    penalty: Penalty,
    lams: Array,
    stopping: Stopping,
    start: Array | None = None,
    solved: Counter | None = None,
) -> Solutions:
    """Solve at each λ in turn, and warn of any that misses the tolerance.

    `start` is a guess at the first solution. `solved` rises by r for each λ.
    """
    layouts = [(X.ctypes.data, *X.shape, *X.strides) for X in problem.designs.values()]
    job = _Job(
        np.array(layouts),
        problem.responses,
        problem.p,
        lams * penalty.scale,
        penalty.depth,
        stopping,
        start,
        new_counter() if solved is None else solved,
    )
    several_lassos = problem.r > 1 and penalty.depth == problem.r
    if several_lassos and len(lams):
        solutions = _solve_lassos(job)
    else:
        solutions = _solve_together(job, max_rows=problem.p)

    if solutions.status is Status.NOT_FINITE:
        problem.require_finite()
        raise ValueError(
            "X and y are too large or too small to square in floating point: "
            "rescale them"
        )
    _warn_of_misses(lams, solutions.certificates, stopping.tol)
    return solutions


def find_lambda_max(problem: Problem, penalty: Penalty) -> float:
    """With no λ to solve at, the kernel just measures the correlations at 0."""
    at_zero = solve_each(problem, penalty, np.empty(0), Stopping(1.0, max_sweeps=1))
    return at_zero.largest_correlation / penalty.scale


def _solve_together(job: _Job, max_rows: int) -> Solutions:
    """One call of the kernel, which gives up if its working set passes `max_rows`."""
    coefs = np.zeros((len(job.lams), job.p, len(job.responses)))
    warm = job.start is not None
    if job.start is not None and job.responses.any():  # for y = 0, the best is B = 0
        coefs[0] = job.start
    records = np.zeros(len(job.lams), CERTIFICATE)
    correlations, largest, status = solve_path(
        job.table,
        job.responses,
        job.lams,
        job.depth,
        job.stopping.tol,
        job.stopping.max_sweeps,
        max_rows,
        warm,
        coefs,
        records,
        job.solved,
    )
    certificates = [Certificate(*record) for record in records.tolist()]
    return Solutions(coefs, certificates, correlations, largest, status)


def _solve_lassos(job: _Job) -> Solutions:
    """The tasks of a Lasso are independent, so they may be solved together or apart.

    Together, they share the passes over one design, but each is swept on the rows
    of all. That pays on a tall design, and on a wide one while the rows are few.
    """
    r, n = job.responses.shape
    if len(job.table) == 1:
        is_tall = n >= 2 * job.p
        # A sweep costs about rows², and a pass over X about n·p.
        max_rows = job.p if is_tall else math.isqrt(n * job.p) // 4
        together = _solve_together(job, max_rows)
        if together.status is not Status.CROWDED:
            return together
        job.solved[0] = 0
    return _join([_solve_together(job.lasso(task), job.p) for task in range(r)])


def _join(tasks: list[Solutions]) -> Solutions:
    """The solutions of the whole program, from those of each task's Lasso."""
    certificates_by_lam = zip(*(task.certificates for task in tasks), strict=True)
    finite = all(task.status is Status.DONE for task in tasks)
    return Solutions(
        coefs=np.concatenate([task.coefs for task in tasks], axis=2),
        certificates=[_join_certificates(parts) for parts in certificates_by_lam],
        correlations=np.concatenate([task.correlations for task in tasks]),
        largest_correlation=max(task.largest_correlation for task in tasks),
        status=Status.DONE if finite else Status.NOT_FINITE,
    )


def _join_certificates(parts: tuple[Certificate, ...]) -> Certificate:
    """The objective's terms add up over the tasks, and the worst row is some task's."""
    at_zero = loss = penalty = aligned = excess = worst_row = 0.0
    for part in parts:
        at_zero += part.at_zero
        loss += part.loss
        penalty += part.penalty
        aligned += part.aligned
        excess = max(excess, part.excess)
        worst_row = max(worst_row, part.worst_row)
    gap = relative_gap(at_zero, loss, penalty, aligned, excess)
    return Certificate(at_zero, loss, penalty, aligned, excess, worst_row, gap)


def _warn_of_misses(lams: Array, certificates: list[Certificate], tol: float) -> None:
    shortfalls = [certificate.shortfall for certificate in certificates]
    missed = sum(shortfall > tol for shortfall in shortfalls)
    if not missed:
        return
    index = int(np.argmax(shortfalls))
    worst = certificates[index]
    warnings.warn(
        f"{missed} of {len(lams)} solves did not converge to tol={tol:g}. "
        f"At lam={lams[index]:g} the relative duality gap reached is {worst.gap:.3g}, "
        f"and the worst row is {worst.worst_row:.3g}·lam from optimal. "
        "Raise max_sweeps, tol or lam.",
        ConvergenceWarning,
        stacklevel=4,  # the caller of `solve` or `path`
    )

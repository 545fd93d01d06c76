"""The outer loop: renew the working set, descend on it, and check every row of X.

On a path, each round descends through several λs and checks them with one product.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from blocknorm.core.arguments import Array, Indices
from blocknorm.core.penalties import Penalty
from blocknorm.core.problem import Problem
from blocknorm.core.progress import Progress
from blocknorm.solver.certificates import Certificate, certify
from blocknorm.solver.descents import Course, Descended, descend
from blocknorm.solver.effort import STALL_WORK, Effort, Stopping
from blocknorm.solver.kernels.subproblem import Subproblem
from blocknorm.solver.pool import Pool
from blocknorm.solver.proximal import ProximalProblem
from blocknorm.solver.rescue import rescue, rescue_work
from blocknorm.solver.selection import choose_rows, working_set_for
from blocknorm.solver.whole_sets import WholeGram
from blocknorm.solver.working_sets import Checked

BATCH = 12  # values of λ that one pass over X checks, at most
BATCH_ENTRIES = 2**21  # of the correlations that are held at once


class Solution(NamedTuple):
    rows: Indices  # all others are zero
    coef: Array  # (r, rows)
    correlations: Array  # (r, p)
    certificate: Certificate


class Crowded(Exception):
    """The working set would pass the size that the caller allowed."""


class OuterLoop:
    """The solutions at some falling values of λ, each started from the one before."""

    def __init__(
        self,
        problem: Problem,
        penalty: Penalty,
        lams: Array,
        stopping: Stopping,
        progress: Progress,
        max_rows: float = math.inf,
    ) -> None:
        self.penalty = penalty
        self.lams = lams  # those not yet solved
        self.stopping = stopping
        self.progress = progress
        self.max_rows = max_rows
        self.set = working_set_for(problem, penalty, len(lams))
        self.effort = Effort(stopping)
        self.last_rescue_work = math.inf

        entries = problem.r * max(problem.p, self.set.n)
        most = len(lams) if isinstance(self.set, WholeGram) else BATCH
        self.largest_batch = max(1, min(most, BATCH_ENTRIES // entries))
        self.batch = self.largest_batch

    def run(self, start: Array | None) -> Iterator[Solution]:
        """`latest` is where the set now stands, with any points checked beyond it."""
        latest = self.set.begin(start, self.lams[:1])
        while True:
            self.progress.heartbeat()
            outside = self._renew(latest)
            descended = self._descend(latest, outside)
            checked = self.set.check(descended.coefs, self.lams[: len(descended.coefs)])
            solutions = self._accept(descended, checked)
            yield from solutions

            solved = len(solutions)
            self.lams = self.lams[solved:]
            if not len(self.lams):
                return
            latest = checked.since(min(solved, len(checked.lams) - 1))
            self.set.coef[:] = latest.coefs[0]
            if solved == len(checked.lams):
                self.batch = min(max(self.batch, 2 * solved), self.largest_batch)
            else:
                self.batch = max(1, solved, self.batch // 2)

    def _renew(self, latest: Checked) -> float:
        """Returns the share by which the worst row outside the old set passes λ."""
        pool = self.set
        if not isinstance(pool, Pool):
            return 0.0
        ahead = latest.lams[0] / self.lams[0]
        promise = latest.scores.max(axis=0) * ahead
        in_use = np.flatnonzero(pool.coef.any(axis=0))
        wanted = choose_rows(promise, pool.rows[in_use], is_last=len(self.lams) == 1)
        if len(wanted) > self.max_rows:
            raise Crowded
        pool.admit(wanted, promise, len(in_use))
        return float(latest.outside[0] * ahead - 1)

    def _descend(self, latest: Checked, outside: float) -> Descended:
        problem = self.set.subproblem(latest)
        max_work = self._rescue_if_stalled(problem, outside)
        goal = self.effort.goal(outside, self.set.check_work(), max_work)
        lams = self.lams[: self.batch]
        course = Course(lams, float(latest.lams[0]), self.set.trend)
        return descend(problem, self.penalty, course, goal)

    def _rescue_if_stalled(self, problem: Subproblem, outside: float) -> float:
        """Returns the work that sweeps may do before the next rescue."""
        effort = self.effort
        if effort.work < STALL_WORK / 10:  # not yet worth an estimate
            expected = 100.0 * problem.atoms.size
        else:
            expected = min(rescue_work(problem, self.set.n), self.last_rescue_work / 2)
        if effort.work_before_rescue(expected) <= 0:
            outcome = rescue(
                ProximalProblem(problem, self.penalty, float(self.lams[0])),
                self.set.narrowest_columns(),
                effort.rough_tol(outside) / 2,
                effort.sweeps_left,
                self.progress.heartbeat,
            )
            effort.add_rescue(outcome.sweeps)
            self.last_rescue_work = outcome.work
        return effort.work_before_rescue(expected)

    def _accept(self, descended: Descended, checked: Checked) -> list[Solution]:
        """The solutions before the first that needs more work, and can have it."""
        rows = self.set.rows.copy()
        certificates = certify(self.set, checked, descended.worst_rows)
        solutions = []
        for index, certificate in enumerate(certificates):
            if not certificate.is_final(self.stopping.tol):
                is_last = index + 1 == len(certificates)
                self._charge(certificate, descended, is_last)
                if not self.effort.is_spent:
                    break
            coef = checked.coefs[index]
            correlations = checked.correlations[index]
            solutions.append(Solution(rows, coef, correlations, certificate))
            self.effort = Effort(self.stopping)
        return solutions

    def _charge(self, missed: Certificate, descended: Descended, is_last: bool) -> None:
        """Count a descent that was not enough. Only its last λ can have been slow."""
        effort = self.effort
        if is_last:
            effort.add(descended.sweeps, descended.work)
            effort.credit = descended.credit
        else:
            effort.add(1, 0.0)
        if missed.has_every_row(self.stopping.tol) and missed.inside <= effort.tol:
            effort.tol /= 10  # the rows are near enough, but the gap is not

"""The outer loop: renew the working set, descend on it, and check every row of X.

On a path, each round descends through several λs and checks them with one product.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from blocknorm.core.arguments import Array, Indices
from blocknorm.core.penalties.base import Penalty
from blocknorm.core.problem import Problem
from blocknorm.core.progress import Progress
from blocknorm.solver.certificates import Certificate
from blocknorm.solver.descents import Course, Descended, descend
from blocknorm.solver.kernels.descent import Goal
from blocknorm.solver.kernels.rounding import THRESHOLD_ERROR, WHISKER
from blocknorm.solver.kernels.subproblem import Subproblem
from blocknorm.solver.proximal import ProximalProblem
from blocknorm.solver.rescue import rescue, rescue_work
from blocknorm.solver.working_sets import Checked, Pool, WholeGram, WorkingSet

# Work is counted in rough nanoseconds.
SLICE = 1.5e8  # of one descent, for which Ctrl-C must wait
ROUND = 1e5  # the cost of a round's own Python
LEAST_RESCUE = 3e7
RESCUE_SWEEPS = 5000  # a rescue comes after this many, even if they were cheap

BATCH_ENTRIES = 2**21  # of the correlations that are checked at once
PATIENCE = 6
ROOM = 0.6
FLOOR = 0.5


class Stopping(NamedTuple):
    """When a solve ends."""

    tol: float
    max_sweeps: int


class Solution(NamedTuple):
    rows: Indices
    coef: Array  # (r, rows)
    correlations: Array  # (r, p)
    certificate: Certificate


class Crowded(Exception):
    """The working set would pass the size that the caller allowed."""


class NotFinite(Exception):
    """The data, or their squares, are NaN or inf."""


class _Effort:
    """What has gone into the present λ."""

    def __init__(self, tol: float) -> None:
        self.inner_tol = tol / 2
        self.sweeps = 0
        self.work = 0.0
        self.sweeps_at_rescue = 0
        self.work_since_rescue = 0.0

    def add(self, sweeps: int, work: float) -> None:
        self.sweeps += max(sweeps, 1)
        self.work += work
        self.work_since_rescue += work


class OuterLoop:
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
        self.lams = lams
        self.stopping = stopping
        self.progress = progress
        self.max_rows = max_rows
        self.set = _first_set(problem, len(lams))
        self.done = 0
        self.effort = _Effort(stopping.tol)
        self.previous_lam = float(lams[0])
        self.most = max(1, BATCH_ENTRIES // (problem.r * max(problem.p, self.set.n)))
        self.batch = self.most if isinstance(self.set, WholeGram) else min(self.most, 8)
        self.last_rescue = math.inf

    def run(self, start: Array | None) -> Iterator[Solution]:
        working = self.set
        if start is not None and working.at_zero:
            if isinstance(working, Pool):
                working.admit(
                    np.flatnonzero(start.any(axis=1)), np.zeros(working.p), False
                )
            working.coef[:] = start[working.rows].T
        checked = working.check(working.coef[None])
        scores = self._scores(checked)
        index = 0
        while self.done < len(self.lams):
            self.progress.advance(0)
            outside = self._renew(scores[index:])
            problem = working.subproblem(checked, index)
            descended = self._descend(problem, outside)
            checked = working.check(descended.coefs)
            scores = self._scores(checked)
            accepted = 0
            for solution in self._accept(descended, checked, scores):
                accepted += 1
                yield solution
            index = min(accepted, len(scores) - 1)
            working.coef[:] = descended.coefs[index]
            self.previous_lam = float(self.lams[self.done + index])
            if accepted < len(scores):
                scores = scores * (
                    self.previous_lam
                    / self.lams[self.done : self.done + len(scores), None]
                )
                self.batch = max(1, accepted, self.batch // 2)
            else:
                self.batch = min(self.most, max(self.batch, 2 * accepted))
            self.done += accepted

    def _scores(self, checked: Checked) -> Array:
        count, r, p = checked.correlations.shape
        rows = checked.correlations.swapaxes(0, 1).reshape(r, -1).T
        scores = self.penalty.dual_norm(rows).reshape(count, p)
        if not math.isfinite(scores.sum() + checked.losses[-1]):
            raise NotFinite
        return scores

    def _renew(self, scores: Array) -> float:
        working = self.set
        if not isinstance(working, Pool):
            return 0.0
        lam = self.lams[self.done]
        promise = scores.max(axis=0)
        in_use = working.rows[working.coef.any(axis=0)]
        others = promise.copy()
        others[working.rows] = 0
        outside = others.max() / lam - 1
        promise[in_use] = math.inf
        is_last = self.done == len(self.lams) - 1
        room = max(
            int(2 * math.sqrt(working.p)),
            16,
            int(len(in_use) * (0.5 if is_last else ROOM)),
        )
        wanted = np.flatnonzero(promise > lam * (0.9 if is_last else FLOOR))
        size = len(in_use) + room
        if len(wanted) > size:
            wanted = wanted[np.argpartition(-promise[wanted], size)[:size]]
        if not len(wanted):
            wanted = promise.argmax(keepdims=True)
        if len(wanted) > self.max_rows:
            raise Crowded
        wanted.sort()
        working.admit(wanted, promise, by_gram=len(in_use) <= max(1.6 * working.n, 320))
        return float(outside)

    def _descend(self, problem: Subproblem, outside: float) -> Descended:
        effort = self.effort
        working = self.set
        rough_tol = max(effort.inner_tol, min(0.1 * outside, 0.3))
        until_rescue = LEAST_RESCUE
        if effort.work_since_rescue:
            due = max(
                LEAST_RESCUE, min(rescue_work(problem, working.n), self.last_rescue)
            )
            if (
                effort.work_since_rescue >= due
                or effort.sweeps - effort.sweeps_at_rescue >= RESCUE_SWEEPS
            ):
                self._rescue(problem, rough_tol)
            until_rescue = due - effort.work_since_rescue
        goal = Goal(
            tol=effort.inner_tol,
            rough_tol=rough_tol,
            patience=min(SLICE, PATIENCE * (working.check_work() + ROUND)),
            max_work=min(SLICE, until_rescue),
            max_sweeps=min(self.stopping.max_sweeps - effort.sweeps, RESCUE_SWEEPS),
            credit=effort.work,
        )
        lams = self.lams[self.done : self.done + self.batch]
        course = Course(lams, self.previous_lam, working.trend)
        return descend(problem, self.penalty, course, goal)

    def _rescue(self, problem: Subproblem, tol: float) -> None:
        effort = self.effort
        working = self.set
        start = problem.coef.copy()
        proximal = ProximalProblem(problem, self.penalty, float(self.lams[self.done]))
        if isinstance(working, Pool) and (
            working.n <= len(working.rows) or not problem.by_gram
        ):
            columns = working.columns
        else:
            root = np.sqrt(proximal.units)
            values, vectors = np.linalg.eigh(problem.atoms * root * root[:, None])
            columns = (vectors * np.sqrt(values.clip(0))[:, None] / root[:, None])[
                ..., -working.n :
            ]
        outcome = rescue(
            proximal,
            columns,
            tol / 2,
            self.stopping.max_sweeps - effort.sweeps,
            lambda: self.progress.advance(0),
        )
        proximal.settle(start)
        effort.sweeps += outcome.sweeps
        effort.sweeps_at_rescue = effort.sweeps
        effort.work_since_rescue = 0.0
        self.last_rescue = outcome.work / 2

    def _accept(
        self, descended: Descended, checked: Checked, scores: Array
    ) -> Iterator[Solution]:
        working = self.set
        tol, max_sweeps = self.stopping
        coefs = descended.coefs
        count, r, size = coefs.shape
        lams = self.lams[self.done : self.done + count].tolist()
        rows = working.rows.copy()
        norms = (
            self.penalty.norm(coefs.swapaxes(0, 1).reshape(r, -1).T)
            .reshape(count, size)
            .sum(axis=1)
            .tolist()
        )
        aligned = np.einsum(
            "aik,aik->a", coefs, checked.correlations.take(rows, axis=2)
        ).tolist()
        largest = scores.max(axis=1).tolist()
        others = scores.copy()
        others[:, rows] = 0
        largest_outside = others.max(axis=1).tolist()
        losses = checked.losses.tolist()
        for a, lam in enumerate(lams):
            effort = self.effort
            outside = largest_outside[a] / lam - 1 - THRESHOLD_ERROR
            inside = descended.worst_rows[a]
            certificate = Certificate(
                working.at_zero,
                losses[a],
                lam * norms[a],
                aligned[a],
                largest[a] / lam,
                max(inside, outside),
            )
            is_settled = outside <= WHISKER * tol
            if not (is_settled and certificate.meets(tol)):
                if a == count - 1:
                    effort.add(descended.sweeps, descended.work)
                else:
                    effort.add(1, 0.0)
                if is_settled and inside <= effort.inner_tol:
                    effort.inner_tol /= 10
                if effort.sweeps < max_sweeps and effort.inner_tol >= 1e-8 * tol:
                    return
            self.effort = _Effort(tol)
            yield Solution(rows, coefs[a], checked.correlations[a], certificate)


def _first_set(problem: Problem, lam_count: int) -> WorkingSet:
    n, p = problem.responses.shape[1], problem.p
    is_small = len(problem.designs) * n * p * p <= 5e6 and p <= 400
    is_tall = n >= 2 * p and p <= max(256, 20 * lam_count)
    return WholeGram(problem) if is_small or is_tall else Pool(problem)

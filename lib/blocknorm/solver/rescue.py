"""The rescue for a descent that stalls. It needs only a penalty's three methods.

This is the semismooth Newton augmented Lagrangian method of Li, Sun and Toh (2018).
Each round replaces B by the P that minimises the objective plus ‖P − B‖²/(2t), for a
step t that grows. Newton's method finds P through the change W in the fitted values:

    P(W) = prox(B + t·(correlations − XᵀW)),   and the equation is  W = X(P(W) − B).

Unlike a sweep, it is not slowed by columns that are nearly collinear.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from blocknorm.core.arguments import Array, Indices
from blocknorm.solver.jacobians import Jacobian, differentiate_prox
from blocknorm.solver.kernels.descent import Outcome
from blocknorm.solver.kernels.subproblem import Subproblem
from blocknorm.solver.newton_systems import solve_newton_system, system_work
from blocknorm.solver.products import times
from blocknorm.solver.proximal import ProximalProblem

FIRST_STEP = 10.0
LONGEST_STEP = 1e12
ROUNDS = 60
NEWTON_STEPS = 40  # in one round, at most
USUAL_STEPS = 40  # of Newton's, in a whole rescue


class _Point(NamedTuple):
    """One guess at W, and what follows from it."""

    fitted: Array  # W
    target: Array  # the prox's argument
    coef: Array  # P(W)
    miss: Array  # W − X(P − B)


def rescue_work(problem: Subproblem, n: int) -> float:
    """Roughly the nanoseconds that a rescue would take."""
    r, size = problem.coef.shape
    in_use = int(np.count_nonzero(problem.coef.any(axis=0)))
    shape = (len(problem.atoms), in_use, min(n, size))
    return USUAL_STEPS * _newton_step_work(shape, r, in_use * r)


def _newton_step_work(shape: tuple[int, ...], r: int, directions: int) -> float:
    return 1e6 + 300 * shape[1] * r * r + system_work(shape, r, directions)


def rescue(
    problem: ProximalProblem,
    columns: Array,
    tol: float,
    max_steps: int,
    heartbeat: Callable[[], None],
) -> Outcome:
    """Improve `problem.coef` until its worst row is within `tol`, if that can be done.

    `columns` is (designs, rows, width), and has the subproblem's Gram matrices.
    """
    start = problem.coef.copy()
    rounds = _Rounds(problem, columns, heartbeat)
    for _ in range(ROUNDS):
        worst_row = problem.worst_row(problem.gradient_step(1.0) - problem.coef, 1.0)
        if not worst_row > tol or rounds.steps >= max_steps:
            break
        rounds.run_one(tol)
    problem.settle(start)
    return Outcome(worst_row, rounds.steps, rounds.work)


class _Rounds:
    def __init__(
        self, problem: ProximalProblem, columns: Array, heartbeat: Callable[[], None]
    ) -> None:
        self.problem = problem
        self.columns = columns
        self.heartbeat = heartbeat
        self.step = FIRST_STEP
        self.fitted = np.zeros((len(problem.coef), columns.shape[2]))
        self.steps = 0
        self.work = 0.0

    def run_one(self, tol: float) -> None:
        """Find the next B. A round that fails, as rounding makes long ones do, shortens
        the step.
        """
        point = self._at(self.fitted)
        steps = 0
        while not (is_solved := self._is_solved(point, tol)) and steps < NEWTON_STEPS:
            self.heartbeat()
            steps += 1
            better = self._search(point, self._newton_direction(point))
            if better is None:
                break
            point = better
        self.steps += max(steps, 1)

        has_moved = self.problem.move_if_lower(point.coef)
        self.fitted = point.miss if has_moved else 0 * point.miss
        if is_solved:
            growth = 10 if steps <= 3 else 4
            self.step = min(growth * self.step, LONGEST_STEP)
        else:
            self.step = max(self.step / 100, 1.0)

    def _at(self, fitted: Array) -> _Point:
        problem = self.problem
        correlations = problem.correlations - times(fitted, self.columns.mT)
        target = problem.coef + self.step * problem.units * correlations
        coef = problem.prox(target, self.step)
        miss = fitted - times(coef - problem.coef, self.columns)
        return _Point(fitted, target, coef, miss)

    def _is_solved(self, point: _Point, tol: float) -> bool:
        """The miss must be small beside the move, or too small to matter."""
        problem = self.problem
        move = point.coef - problem.coef
        allowed = 0.25 * np.vdot(move, move / problem.units) / self.step
        if np.vdot(point.miss, point.miss) <= allowed:
            return True
        errors = times(point.miss, self.columns.mT) * problem.units
        return problem.worst_row(errors, 1.0) <= tol / 10

    def _newton_direction(self, point: _Point) -> Array:
        in_use = np.flatnonzero(point.coef.any(axis=0))
        if not len(in_use):
            return -point.miss
        jacobian = self._jacobian(point, in_use)
        lengths = np.sqrt(self.step * self.problem.units[in_use])
        columns = self.columns[:, in_use] * lengths[:, None]
        directions = int(np.count_nonzero(jacobian.gains))
        self.work += _newton_step_work(columns.shape, len(point.coef), directions)
        return solve_newton_system(columns, jacobian, -point.miss)

    def _jacobian(self, point: _Point, in_use: Indices) -> Jacobian:
        thresholds = self.problem.thresholds(self.step)[in_use, None]
        targets = point.target.T[in_use] / thresholds
        rows = point.coef.T[in_use] / thresholds
        return differentiate_prox(self.problem.penalty, targets, rows)

    def _search(self, point: _Point, direction: Array) -> _Point | None:
        """The best point along a direction. The miss is the gradient of a convex
        function, so its part along the direction rises through zero there.
        """
        from scipy.optimize import brentq

        def slope(share: float) -> float:
            moved = self._at(point.fitted + share * direction)
            return float(np.vdot(direction, moved.miss))

        at_start = float(np.vdot(direction, point.miss))
        if not at_start < 0:
            return None
        whole_step = self._at(point.fitted + direction)
        if np.vdot(direction, whole_step.miss) <= -0.01 * at_start:
            return whole_step
        share = brentq(slope, 0, 1, xtol=1e-15, rtol=1e-4, maxiter=60, disp=False)
        return self._at(point.fitted + share * direction)

"""The two ways to descend on a working set: compiled sweeps for a built-in penalty,
and proximal gradient steps in NumPy for any other.
"""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from blocknorm.core.arguments import Array
from blocknorm.core.penalties import is_built_in
from blocknorm.core.penalties.base import Penalty
from blocknorm.core.penalties.built_in import L2, BuiltIn
from blocknorm.solver.kernels.descent import Goal, Outcome
from blocknorm.solver.kernels.rows import RowPenalty
from blocknorm.solver.kernels.subproblem import Subproblem
from blocknorm.solver.kernels.walk import walk
from blocknorm.solver.proximal import ProximalProblem

MEMORY = 10  # a gradient step must get below the worst of this many objectives
LONGEST_STEP = 1e4


class Course(NamedTuple):
    """The values of λ ahead, and what is known of the way."""

    lams: Array
    previous_lam: float  # where the subproblem was last solved
    trend: Array  # dB/dλ there, which a descent keeps up to date


class Descended(NamedTuple):
    """The solutions at the first few λs of a course."""

    coefs: Array  # (solutions, r, rows)
    worst_rows: list[float]
    sweeps: int  # at the last λ
    work: float
    credit: float = 0.0


def descend(
    problem: Subproblem, penalty: Penalty, course: Course, goal: Goal
) -> Descended:
    """Solve at one λ or more. Only the last may have missed the goal."""
    if is_built_in(penalty):
        return by_sweeps(problem, penalty, course, goal, len(problem.coef))
    return _by_gradient_steps(problem, penalty, course, goal)


def by_sweeps(
    problem: Subproblem, penalty: BuiltIn, course: Course, goal: Goal, r: int
) -> Descended:
    """The subproblem may hold many independent problems in turn, each of r tasks."""
    is_euclidean = isinstance(penalty, L2)
    depth = 1.0 if isinstance(penalty, L2) else penalty.depth(r)
    group = r
    if depth >= r:  # then each task is a Lasso of its own
        group = 1
        is_euclidean = False
        depth = 1.0

    coefs = np.empty((len(course.lams), *problem.coef.shape))
    worst_rows = np.empty(len(course.lams))
    reached, sweeps, work, credit = walk(
        problem,
        RowPenalty(penalty.scale * course.previous_lam, is_euclidean, depth),
        group,
        penalty.scale * course.lams,
        course.trend,
        goal,
        coefs,
        worst_rows,
    )
    return Descended(
        coefs[:reached], worst_rows[:reached].tolist(), sweeps, work, credit
    )


def _by_gradient_steps(
    problem: Subproblem, penalty: Penalty, course: Course, goal: Goal
) -> Descended:
    lam = float(course.lams[0])
    start = problem.coef.copy()
    proximal = ProximalProblem(problem, penalty, lam)
    change = lam - course.previous_lam
    if change:
        proximal.move_if_lower(start + change * course.trend * (start != 0))
    worst_row, steps, work, _ = _gradient_steps(proximal, goal)
    if change:
        course.trend[:] = (problem.coef - start) / change
    return Descended(problem.coef[None].copy(), [worst_row], steps, work)


def _gradient_steps(problem: ProximalProblem, goal: Goal) -> Outcome:
    """Barzilai and Borwein's rule: a step is 1 over the curvature along the last."""
    each_step = gradient_step_work(problem.problem)
    loss = 0.0  # as a change since the start
    objectives = deque([problem.cost(problem.coef)], MEMORY)
    step = 1.0
    steps = 0
    while True:
        work = (steps + 1) * each_step
        tol = goal.rough_tol if work > goal.patience else goal.tol
        is_spent = steps >= goal.max_sweeps or work > goal.max_work
        trial = problem.gradient_step(step)
        move = trial - problem.coef
        # A step longer than 1 moves further, and a shorter one misses by more.
        worst_row = problem.worst_row(move, min(step, 1), math.inf if is_spent else tol)
        if not worst_row > tol or is_spent:
            return Outcome(worst_row, steps, work)

        steps += 1
        effect = problem.effect(move)
        bend = float(np.vdot(move, effect))
        new_loss = loss + bend / 2 - float(np.vdot(move, problem.correlations))
        objective = new_loss + problem.cost(trial)
        length = float(np.vdot(move, move / problem.units))
        safe_step = length / bend if bend > 0 else math.inf
        if step <= 1.5 * safe_step or objective <= max(objectives):
            problem.move_to(trial, effect)
            loss = new_loss
            objectives.append(objective)
        step = min(safe_step, LONGEST_STEP)


def gradient_step_work(problem: Subproblem) -> float:
    r, size = problem.coef.shape
    products = 1 if problem.by_gram else 2
    matrices = products * (0.15 * len(problem.atoms) + 0.025 * r)
    return float(1e5 + size * (300 * r + matrices * problem.atoms.shape[2]))

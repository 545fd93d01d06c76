"""Solving a subproblem at one λ: sweeps, with a leap after every few."""

import math
from typing import NamedTuple

import numpy as np

from blocknorm.solver.kernels.anderson import extrapolate, remember
from blocknorm.solver.kernels.compiling import inlined
from blocknorm.solver.kernels.leaps import Leap, Trial, leap, make_trial
from blocknorm.solver.kernels.newton import (
    factorise,
    find_face,
    list_unknowns,
    newton_step,
    newton_work,
)
from blocknorm.solver.kernels.rows import RowPenalty
from blocknorm.solver.kernels.subproblem import (
    Subproblem,
    gram_matrices,
    read_correlations,
)
from blocknorm.solver.kernels.sweeps import lay_out_panels, sweep, sweep_work

MEMORY = 6  # sweeps to a leap
NEWTON_STEPS = 20  # in a row, at most
LONGEST_NEWTON_STEP = 3e8  # of work; Ctrl-C must wait for it


class Goal(NamedTuple):
    """When to stop. A tolerance is on the worst row's distance from optimal, over λ."""

    tol: float
    rough_tol: float  # this will do once the work has passed `patience`
    patience: float
    max_work: float
    max_sweeps: int
    credit: float  # work that Newton's steps may do, from earlier calls at this λ


class Outcome(NamedTuple):
    worst_row: float
    sweeps: int
    work: float
    credit: float = 0.0  # what is left of it


@inlined
def descend(problem: Subproblem, penalty: RowPenalty, goal: Goal) -> Outcome:
    trial = make_trial(problem)
    panels = lay_out_panels(problem)
    history = np.empty((MEMORY + 1, len(problem.coef), problem.coef.shape[1]))
    each_sweep = sweep_work(problem)
    sweeps = 0
    work = 0.0
    credit = goal.credit  # Newton's steps may cost about as much as the sweeps have
    first_worst = worst = math.inf
    while True:
        tol = goal.rough_tol if work > goal.patience else goal.tol
        is_spent = sweeps >= goal.max_sweeps or work > goal.max_work
        # A sweep sees each row before later rows move, so one more must only look.
        may_move = worst > tol and not is_spent
        remember(problem.coef, history, sweeps % MEMORY)
        worst = sweep(problem, penalty, panels, may_move)
        work += each_sweep
        if not may_move:
            if is_spent or not worst > tol:
                return Outcome(worst, sweeps, work, credit)
            continue

        sweeps += 1
        if sweeps % MEMORY == 1:
            first_worst = worst
        if sweeps % MEMORY or worst <= tol:
            continue
        credit += 2 * MEMORY * each_sweep
        remember(problem.coef, history, np.int64(MEMORY))
        fall = math.log(max(first_worst / worst, 1.001))
        sweeps_to_go = MEMORY * math.log(worst / max(tol, 1e-16)) / fall
        worth = min(credit, sweeps_to_go * each_sweep / 2, LONGEST_NEWTON_STEP)
        spent = _newton_steps(problem, penalty, trial, worth, goal.max_work - work)
        if spent == 0:
            leap(problem, penalty, extrapolate(history, panels), trial)
        credit -= spent
        work += spent + each_sweep


@inlined
def _newton_steps(
    problem: Subproblem,
    penalty: RowPenalty,
    trial: Trial,
    worth: float,
    max_work: float,
) -> float:
    """If a step costs no more than it is `worth`, take steps until one meets no kink.

    Returns the work spent.
    """
    by_gram, grams, correlations, coef = problem
    spent = 0.0
    for _ in range(NEWTON_STEPS):
        face = find_face(coef, penalty)
        unknowns = list_unknowns(face, len(grams))
        work = newton_work(unknowns) + 3 * sweep_work(problem)
        if spent == 0:
            work += 0.0 if by_gram else 0.035 * grams.size * coef.shape[1]
            if work > worth:
                break
            if not by_gram:
                grams = gram_matrices(problem.atoms)
                correlations = np.empty(coef.shape)
        spent += work
        hessian = factorise(grams, face, unknowns, penalty.lam)
        if not hessian.exists:
            break
        if not by_gram:
            read_correlations(problem, np.int64(0), correlations)
        step = newton_step(
            Subproblem(True, grams, correlations, coef),
            penalty,
            face,
            unknowns,
            hessian,
        )
        if leap(problem, penalty, step, trial) != Leap.TO_A_KINK or spent > max_work:
            break
    return spent

"""Walking down some values of λ on one working set.

The set is chosen for the whole walk, so at any one λ many of its rows are idle. The
descent runs on a compact copy of the others.
"""

import numpy as np

from blocknorm.core.arguments import Array, Indices
from blocknorm.solver.kernels import rows
from blocknorm.solver.kernels.anderson import remember
from blocknorm.solver.kernels.compiling import allocating, entry, inlined, kernel
from blocknorm.solver.kernels.descent import Goal, Outcome, descend
from blocknorm.solver.kernels.leaps import leap, make_trial
from blocknorm.solver.kernels.margins import FEW_ROWS, NEAR, THRESHOLD_ERROR, WHISKER
from blocknorm.solver.kernels.rows import RowPenalty
from blocknorm.solver.kernels.subproblem import (
    Subproblem,
    absorb,
    read_correlations,
    restrict,
    take_columns,
)

BAR = 0.35  # of the largest dual norm
MOSTLY = 0.85  # with this share of the rows in play, a copy would not pay
MANY = 2000
MOSTLY_OF_MANY = 0.55  # nor with this share of many, for which it takes much memory


@entry
def walk(
    whole: Subproblem,
    penalty: RowPenalty,
    group: int,
    lams: Array,
    trend: Array,
    goal: Goal,
    coefs: Array,
    worst_rows: Array,
) -> tuple[int, int, float, float]:
    """Solve at each λ, and fill in `coefs` and `worst_rows`.

    Each `group` of consecutive tasks is a problem of its own, and goes at its own pace.
    `penalty.lam` is where `whole` was last solved, and `trend` is dB/dλ there. The walk
    ends early once a λ misses `goal.tol`, or the work passes `goal.max_work`.

    Returns how many λs it reached, and the sweeps, work and credit at the last.
    """
    r = len(whole.coef)
    previous = penalty.lam
    reached = sweeps = 0
    work = credit = total_work = 0.0
    for lam in lams:
        at_lam = RowPenalty(lam, penalty.is_euclidean, penalty.depth)
        remember(whole.coef, coefs, reached)
        worst = work = credit = 0.0
        sweeps = 0
        for first in range(0, r, group):
            tasks = _some_tasks(whole, first, group)
            guess = _scaled(trend[first : first + group], lam - previous)
            outcome = _settle(tasks, at_lam, guess, _share_of(goal, group / r))
            worst = max(worst, outcome.worst_row)
            sweeps = max(sweeps, outcome.sweeps)
            work += outcome.work
            credit += outcome.credit

        if lam != previous:
            _update_trend(coefs[reached], whole.coef, lam - previous, trend)
        remember(whole.coef, coefs, reached)
        worst_rows[reached] = worst
        previous = lam
        reached += 1
        total_work += work
        if not worst <= goal.tol or total_work > goal.max_work:
            break
    return reached, sweeps, work, credit


@inlined
def _settle(
    whole: Subproblem, penalty: RowPenalty, guess: Array, goal: Goal
) -> Outcome:
    """Descend on the rows in play, until no other row of the set would come in."""
    size = whole.coef.shape[1]
    correlations = np.empty(whole.coef.shape)
    in_play = np.empty(size, np.int64)
    read_correlations(whole, np.int64(0), correlations)
    count, _ = _find_rows_in_play(whole, correlations, penalty, in_play[:0], in_play)
    sweeps = 0
    work = 0.0
    credit = goal.credit
    while count:
        chosen = in_play[:count]
        is_copied = count < size or (not whole.by_gram and count <= FEW_ROWS)
        part = restrict(whole, chosen, correlations) if is_copied else whole
        if work == 0:
            leap(part, penalty, take_columns(guess, chosen), make_trial(part))
        outcome = descend(part, penalty, _what_is_left(goal, sweeps, work, credit))
        credit = outcome.credit
        sweeps += outcome.sweeps
        work += outcome.work + 0.5 * part.atoms.size
        if not is_copied:
            return Outcome(outcome.worst_row, sweeps, work, credit)

        absorb(whole, chosen, part.coef)
        in_play = np.empty(size, np.int64)
        read_correlations(whole, np.int64(0), correlations)
        count, outside = _find_rows_in_play(
            whole, correlations, penalty, chosen, in_play
        )
        is_spent = sweeps >= goal.max_sweeps or work > goal.max_work
        allowed = WHISKER * goal.tol
        if work > goal.patience and goal.rough_tol > goal.tol:
            allowed = goal.rough_tol
        if not outside > allowed or is_spent:
            return Outcome(max(outcome.worst_row, outside), sweeps, work, credit)
    return Outcome(0.0, sweeps, work, credit)


@kernel
def _find_rows_in_play(
    whole: Subproblem,
    correlations: Array,
    penalty: RowPenalty,
    solved: Indices,
    in_play: Indices,
) -> tuple[int, float]:
    """List the rows that are in use or near it, among them any that were just solved.

    Returns their number, and how far the worst of the rows not solved is past λ.
    """
    coef = whole.coef
    r, size = coef.shape
    bar = NEAR
    if not whole.by_gram:  # each row costs Gram entries, so the strongest go first
        for k in range(size):
            bar = max(bar, BAR * rows.dual_norm(penalty, correlations, k) / penalty.lam)

    count = passed = 0
    outside = 0.0
    for k in range(size):
        score = rows.dual_norm(penalty, correlations, k) / penalty.lam
        is_wanted = score > bar
        for i in range(r):
            is_wanted |= coef[i, k] != 0
        if passed < len(solved) and solved[passed] == k:
            passed += 1
            is_wanted = True
        else:
            outside = max(outside, score - 1 - THRESHOLD_ERROR)
        in_play[count] = k
        count += is_wanted

    if count > (MOSTLY if count <= MANY else MOSTLY_OF_MANY) * size:
        count = size
        for k in range(size):
            in_play[k] = k
    return count, outside


@allocating
def _some_tasks(whole: Subproblem, first: int, count: int) -> Subproblem:
    """A view of the problem of consecutive tasks."""
    by_gram, atoms, state, coef = whole
    tasks = slice(first, first + count)
    own_atoms = atoms[tasks] if len(atoms) > 1 else atoms
    return Subproblem(by_gram, own_atoms, state[tasks], coef[tasks])


@kernel
def _share_of(goal: Goal, share: float) -> Goal:
    tol, rough_tol, patience, max_work, max_sweeps, credit = goal
    return Goal(
        tol, rough_tol, share * patience, share * max_work, max_sweeps, share * credit
    )


@kernel
def _what_is_left(goal: Goal, sweeps: int, work: float, credit: float) -> Goal:
    return Goal(
        goal.tol,
        goal.rough_tol,
        goal.patience - work,
        goal.max_work - work,
        goal.max_sweeps - sweeps,
        credit,
    )


@allocating
def _scaled(matrix: Array, factor: float) -> Array:
    scaled = np.empty(matrix.shape)
    for i in range(len(matrix)):
        for k in range(matrix.shape[1]):
            scaled[i, k] = factor * matrix[i, k]
    return scaled


@kernel
def _update_trend(before: Array, after: Array, change: float, trend: Array) -> None:
    for i in range(len(trend)):
        for k in range(trend.shape[1]):
            trend[i, k] = (after[i, k] - before[i, k]) / change

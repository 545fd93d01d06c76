"""Newton's step on a face, where sweeps would crawl.

The tasks meet only in the joint moves t. So each task's free moves f are eliminated
alone, which leaves one system for t: the Schur complement.
"""

from typing import NamedTuple

import numpy as np

from blocknorm.core.arguments import Array, Indices
from blocknorm.solver.kernels import rows
from blocknorm.solver.kernels.blas import (
    cholesky,
    cholesky_solve,
    inner_products,
    whiten,
)
from blocknorm.solver.kernels.compiling import allocating, inlined, kernel
from blocknorm.solver.kernels.face import Face
from blocknorm.solver.kernels.rows import RowPenalty
from blocknorm.solver.kernels.subproblem import Subproblem, subtract_moves

DAMPING = 1e-11  # of the diagonal, so that duplicate columns can be factorised
MANY_DESIGNS = 4  # from so many on, each task may take its own length of step
AT_ONCE = 0.01  # of a step; later kinks are passed faster by cutting the step off there


class Unknowns(NamedTuple):
    """Which rows have an f, and which a t."""

    free: Indices  # (r, rows): for each task, its rows with an f come first
    free_counts: Indices
    linked: Indices  # the rows with a t
    kinds: int  # of elimination: 1 if all tasks can share one, and else r


class Hessian(NamedTuple):
    """Cholesky factors."""

    free: Array  # one for each kind of task
    linked: Array
    exists: bool


@inlined
def find_face(coef: Array, penalty: RowPenalty) -> Face:
    shape = coef.shape
    face = Face(np.zeros(shape), np.zeros(shape), np.zeros(shape), np.zeros(shape))
    _describe_rows(coef, penalty, face)
    return face


@kernel
def _describe_rows(coef: Array, penalty: RowPenalty, face: Face) -> None:
    for k in range(coef.shape[1]):
        rows.describe(penalty, coef, k, face)


@allocating
def list_unknowns(face: Face, designs: int) -> Unknowns:
    r, size = face.free.shape
    free = np.empty((r, size), np.int64)
    free_counts = np.empty(r, np.int64)
    are_alike = designs == 1
    for i in range(r):
        count = 0
        for k in range(size):
            free[i, count] = k
            count += face.free[i, k] != 0
            are_alike &= face.free[i, k] == face.free[0, k]
        free_counts[i] = count

    linked = np.empty(size, np.int64)
    count = 0
    for k in range(size):
        linked[count] = k
        is_linked = False
        for i in range(r):
            is_linked |= face.joint[i, k] != 0
        count += is_linked
    return Unknowns(free, free_counts, linked[:count], 1 if are_alike else r)


@kernel
def newton_work(unknowns: Unknowns) -> float:
    linked = float(len(unknowns.linked))
    operations = linked * linked * linked / 3
    entries = len(unknowns.free) * linked * linked / 2
    for kind in range(unknowns.kinds):
        free = float(unknowns.free_counts[kind])
        operations += free * (free * free / 3 + free * linked + 2 * linked * linked)
        entries += (free + linked) * (free + linked) + 300
    return 0.017 * operations + 1.5 * entries


@inlined
def factorise(grams: Array, face: Face, unknowns: Unknowns, lam: float) -> Hessian:
    widest = 0
    for kind in range(unknowns.kinds):
        widest = max(widest, unknowns.free_counts[kind])
    factors = np.empty((unknowns.kinds, widest, widest))
    linked = unknowns.linked
    schur = np.zeros((len(linked), len(linked)))

    for kind in range(unknowns.kinds):
        gram = grams[kind % len(grams)]
        free = unknowns.free[kind][: unknowns.free_counts[kind]]
        _fill_free_block(gram, face.bend[kind], lam, free, factors[kind])
        if not cholesky(factors[kind], len(free)):
            return Hessian(factors, schur, False)
        if len(linked):
            left = _left_after_elimination(gram, free, linked, factors[kind])
            _add_to_schur(left, face.joint[kind :: unknowns.kinds], linked, schur)
    return Hessian(factors, schur, cholesky(schur, len(linked)))


@kernel
def _fill_free_block(
    gram: Array, bend: Array, lam: float, free: Indices, block: Array
) -> None:
    for a in range(len(free)):
        k = free[a]
        for b in range(a):
            block[a, b] = gram[k, np.uint64(free[b])]
        block[a, a] = gram[k, k] * (1 + DAMPING) + lam * bend[k] + 1e-300


@allocating
def _left_after_elimination(
    gram: Array, free: Indices, linked: Indices, factor: Array
) -> Array:
    """The lower half of the linked rows' Gram matrix, less what the f can take up."""
    left = np.zeros((len(linked), len(linked)))
    if len(free):
        coupling = np.empty((len(linked), len(free)))
        for a in range(len(linked)):
            for b in range(len(free)):
                coupling[a, b] = gram[linked[a], np.uint64(free[b])]
        whiten(factor, coupling)
        inner_products(coupling, coupling, left)
    for a in range(len(linked)):
        k = linked[a]
        for b in range(a + 1):
            left[a, b] = gram[k, np.uint64(linked[b])] - left[a, b]
        left[a, a] += DAMPING * gram[k, k]
    return left


@allocating
def _add_to_schur(left: Array, joints: Array, linked: Indices, schur: Array) -> None:
    """Add the part of each task of one kind. `joints` has a row for each of them."""
    joint = np.zeros(len(linked))
    for i in range(len(joints)):
        for a in range(len(linked)):
            joint[a] = joints[i, linked[a]]
            weight = joint[a]
            for b in range(a + 1 if weight else 0):
                schur[a, b] += weight * joint[b] * left[a, b]


@inlined
def newton_step(
    problem: Subproblem,
    penalty: RowPenalty,
    face: Face,
    unknowns: Unknowns,
    hessian: Hessian,
) -> Array:
    """First the t, with each f taken to follow it; and then the f."""
    lam = penalty.lam
    step = np.zeros(problem.coef.shape)
    if len(unknowns.linked):
        _add_free_moves(_downhill(problem, lam, face, step), unknowns, hessian, step)
        has_many_designs = len(problem.atoms) >= MANY_DESIGNS
        if has_many_designs and _stop_tasks_at_kinks(problem.coef, penalty, step):
            return step
        downhill = _downhill(problem, lam, face, step)
        step = _joint_moves(downhill, face.joint, unknowns.linked, hessian.linked)
    _add_free_moves(_downhill(problem, lam, face, step), unknowns, hessian, step)
    return step


@allocating
def _stop_tasks_at_kinks(coef: Array, penalty: RowPenalty, step: Array) -> bool:
    """If the f of several tasks meet a kink at once, end each just past its first.

    With the t held, the tasks are independent. One length of step for all would
    settle one kink at a time, and nearly collinear columns make hundreds.
    """
    shares = np.empty(len(coef))
    for i in range(len(coef)):
        shares[i] = 1.0
    for k in range(coef.shape[1]):
        rows.limit_tasks(penalty, coef, step, k, shares)
    stopped = 0
    for i in range(len(coef)):
        stopped += shares[i] < AT_ONCE
    if stopped < 2:
        return False
    for i in range(len(coef)):
        for k in range(coef.shape[1]):
            step[i, k] *= shares[i] * (1 + 1e-9)
    return True


@allocating
def _downhill(problem: Subproblem, lam: float, face: Face, step: Array) -> Array:
    """The correlations after a step, less λ times the norm's gradient before it."""
    downhill = np.empty(step.shape)
    is_step = False
    for i in range(len(step)):
        for k in range(step.shape[1]):
            downhill[i, k] = problem.state[i, k] - lam * face.slope[i, k]
            is_step |= step[i, k] != 0
    if is_step:
        subtract_moves(problem.atoms, np.int64(0), step, downhill)
    return downhill


@allocating
def _add_free_moves(
    downhill: Array, unknowns: Unknowns, hessian: Hessian, step: Array
) -> None:
    moves = np.zeros(step.shape[1])
    for i in range(len(step)):
        count = unknowns.free_counts[i]
        for a in range(count):
            moves[a] = downhill[i, unknowns.free[i, a]]
        cholesky_solve(hessian.free[i % unknowns.kinds], count, moves)
        for a in range(count):
            step[i, unknowns.free[i, a]] += moves[a]


@allocating
def _joint_moves(
    downhill: Array, joint: Array, linked: Indices, factor: Array
) -> Array:
    t = np.zeros(len(linked))
    for i in range(len(joint)):
        for a in range(len(linked)):
            t[a] += joint[i, linked[a]] * downhill[i, linked[a]]
    cholesky_solve(factor, len(linked), t)

    step = np.zeros(joint.shape)
    for i in range(len(joint)):
        for a in range(len(linked)):
            step[i, linked[a]] = joint[i, linked[a]] * t[a]
    return step

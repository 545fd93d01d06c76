"""Which kind of working set suits a problem, and which rows deserve a place in it."""

import math

import numpy as np

from blocknorm.core.arguments import Array, Indices
from blocknorm.core.penalties import Penalty
from blocknorm.core.problem import Problem
from blocknorm.solver.kernels.margins import NEAR
from blocknorm.solver.pool import Pool
from blocknorm.solver.whole_sets import WholeColumns, WholeGram
from blocknorm.solver.working_sets import WorkingSet

SMALL_P = 400
SMALL_GRAM = 2e6  # multiplications that cost less than a few rounds of the outer loop
SMALL_DESIGN = 1e5  # entries whose copy does too
ROOM = 0.5  # for rows not in use, as a share of those in use
MOST_ROOM = 1500  # so that a large set takes little more memory than it needs
FARTHEST = 0.5  # on a path, rows with this much promise may come in at a later λ


def working_set_for(problem: Problem, penalty: Penalty, lam_count: int) -> WorkingSet:
    """The whole Gram matrix pays on a small design, and on a path over a tall one."""
    n, p = problem.responses.shape[1], problem.p
    entries = len(problem.designs) * n * p
    is_tall = n >= 2 * p and p <= max(256, 20 * lam_count)
    if is_tall or (p <= SMALL_P and entries * p <= SMALL_GRAM * min(lam_count, 50)):
        return WholeGram(problem, penalty)
    if p <= SMALL_P and entries <= SMALL_DESIGN and lam_count == 1:
        return WholeColumns(problem, penalty)
    return Pool(problem, penalty)


def choose_rows(promise: Array, in_use: Indices, is_last: bool) -> Indices:
    """The rows in use, and the most promising others, in order.

    A row's promise is its dual norm over λ. That of the rows in use is set to inf.
    """
    promise[in_use] = math.inf
    (wanted,) = (promise > (NEAR if is_last else FARTHEST)).nonzero()
    room = max(16, 2 * math.sqrt(len(promise)), min(ROOM * len(in_use), MOST_ROOM))
    size = len(in_use) + int(room)
    if len(wanted) > size:
        wanted = wanted[promise[wanted].argpartition(-size)[-size:]]
        wanted.sort()
    return wanted if len(wanted) else np.array([promise.argmax()])

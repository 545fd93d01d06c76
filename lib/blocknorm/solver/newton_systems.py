"""The rescue's linear system, (I + X J Xᵀ)·d = side, in whichever way is cheapest.

J is the prox's Jacobian: a small symmetric matrix for each row in use. `columns` is X,
as (designs, rows, width), and d and the side are (r, width).
"""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from blocknorm.core.arguments import Array
from blocknorm.solver.jacobians import Jacobian
from blocknorm.solver.products import times

LARGEST = 4500  # unknowns in a system that is factorised; Ctrl-C must wait for it
CG_STEPS = 500


Method = Callable[[Array, Jacobian, Array], Array]


def solve_newton_system(columns: Array, jacobian: Jacobian, side: Array) -> Array:
    directions = int(np.count_nonzero(jacobian.gains))
    costs = _costs(columns.shape, len(side), directions)
    return min(costs, key=costs.__getitem__)(columns, jacobian, side)


def system_work(shape: tuple[int, ...], r: int, directions: int) -> float:
    """Roughly the nanoseconds that a system takes, for columns of this shape."""
    return min(_costs(shape, r, directions).values())


def _costs(shape: tuple[int, ...], r: int, directions: int) -> dict[Method, float]:
    designs, rows, width = shape
    samples = r * width
    costs: dict[Method, float] = {}
    if samples <= LARGEST:
        costs[_by_samples] = samples**2 * (0.005 * samples + 0.02 * rows + 3)
    if directions <= LARGEST:
        costs[_by_directions] = directions**2 * (0.005 * directions + 5 * designs)
    if not costs:  # it is the last resort, since it may stop short
        each_step = 3e4 + rows * (r * r + width * (0.3 * designs + 0.05 * r))
        costs[_by_conjugate_gradients] = CG_STEPS * each_step
    return costs


def _by_samples(columns: Array, jacobian: Jacobian, side: Array) -> Array:
    """Form the matrix itself, with an unknown for each sample of each task."""
    r, width = side.shape
    matrices = jacobian.matrices()
    each_task = np.broadcast_to(columns, (r, *columns.shape[1:]))
    system = np.zeros((r, width, r, width))
    for i in range(r):
        for j in range(i + 1):
            rows = np.flatnonzero(matrices[:, i, j])
            weighted = each_task[j, rows] * matrices[rows, i, j, None]
            system[i, :, j] = each_task[i, rows].T @ weighted
    square = system.reshape(side.size, side.size)
    return _solve_plus_identity(square, side.ravel()).reshape(side.shape)


def _by_directions(columns: Array, jacobian: Jacobian, side: Array) -> Array:
    """Woodbury's identity: an unknown for each direction in which a row can move."""
    rows, kept = np.nonzero(jacobian.gains)
    roots = np.sqrt(jacobian.gains[rows, kept])
    directions = jacobian.axes[rows, :, kept] * roots[:, None]
    system = np.zeros((len(rows), len(rows)))
    each_design = np.split(directions, len(columns), axis=1)
    for own_columns, own in zip(columns, each_design, strict=True):
        gram = own_columns @ own_columns.T
        system += gram[rows].take(rows, axis=1) * (own @ own.T)

    pulls = times(side, columns.mT).T[rows]
    amounts = _solve_plus_identity(system, np.vecdot(directions, pulls))
    moves = np.zeros(jacobian.gains.shape)
    np.add.at(moves, rows, directions * amounts[:, None])
    return side - times(moves.T, columns)


def _by_conjugate_gradients(columns: Array, jacobian: Jacobian, side: Array) -> Array:
    """Never form a matrix. Even an early iterate is a direction of descent."""
    from scipy.sparse.linalg import LinearOperator, cg

    matrices = jacobian.matrices()

    def apply(vector: Array) -> Array:
        pulls = times(vector.reshape(side.shape), columns.mT)
        moves = np.einsum("kij,jk->ik", matrices, pulls)
        return vector + times(moves, columns).ravel()

    system = LinearOperator((side.size, side.size), apply, dtype=np.float64)
    solution, _ = cg(system, side.ravel(), rtol=1e-3, maxiter=CG_STEPS)
    return np.reshape(solution, side.shape)


def _solve_plus_identity(matrix: Array, side: Array) -> Array:
    """Solve with I plus a semidefinite matrix, whose lower half is overwritten."""
    diagonal = np.einsum("kk->k", matrix)
    diagonal += 1 + 1e-13 * diagonal  # so that rounding cannot make it indefinite
    factor = linalg.cho_factor(matrix.T, overwrite_a=True, check_finite=False)
    return np.asarray(linalg.cho_solve(factor, side, check_finite=False))

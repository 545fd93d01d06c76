"""Program (6) on some of its rows, in the form on which the kernels work."""

from typing import NamedTuple

import numpy as np

from blocknorm.core.arguments import Array, Indices
from blocknorm.solver.kernels.blas import inner_products, subtract_product
from blocknorm.solver.kernels.compiling import Index, allocating, kernel
from blocknorm.solver.kernels.margins import FEW_ROWS


class Subproblem(NamedTuple):
    """In either form, moving row k by δ takes δ·atoms[design, k] from `state`.

    With `by_gram`, `atoms` holds the Gram matrices and `state` the correlations Xᵀe/n.
    Otherwise `atoms` holds the columns and `state` the residuals e, both over √n.
    """

    by_gram: bool
    atoms: Array  # (designs, rows, width); task i has design i % designs
    state: Array  # (r, width)
    coef: Array  # (r, rows)


@kernel
def subtract_moves(atoms: Array, first: Index, moves: Array, state: Array) -> None:
    """Bring a state up to date with the moves of consecutive rows, from `first` on."""
    stop = first + moves.shape[1]
    group = len(state) // len(atoms)
    for design in range(len(atoms)):
        tasks = slice(design * group, (design + 1) * group)
        subtract_product(moves[tasks], atoms[design][first:stop], state[tasks])


@kernel
def read_correlations(problem: Subproblem, first: Index, out: Array) -> None:
    """Fill `out` with the correlations of consecutive rows, from `first` on."""
    by_gram, atoms, state, coef = problem
    stop = min(first + out.shape[1], coef.shape[1])
    if by_gram:
        for i in range(len(state)):
            for k in range(stop - first):
                out[i, k] = state[i, np.uint64(first + k)]
        return
    group = len(state) // len(atoms)
    for design in range(len(atoms)):
        tasks = slice(design * group, (design + 1) * group)
        inner_products(state[tasks], atoms[design][first:stop], out[tasks])


@allocating
def gram_matrices(columns: Array) -> Array:
    designs, size, _ = columns.shape
    grams = np.empty((designs, size, size))
    for design in range(designs):
        inner_products(columns[design], columns[design], grams[design])
    return grams


@allocating
def take_columns(matrix: Array, columns: Indices) -> Array:
    """matrix[:, columns]."""
    taken = np.empty((len(matrix), len(columns)))
    for i in range(len(matrix)):
        for a in range(len(columns)):
            taken[i, a] = matrix[i, columns[a]]
    return taken


@allocating
def restrict(whole: Subproblem, rows: Indices, correlations: Array) -> Subproblem:
    """A compact copy of the problem on some rows. All others must be zero.

    On few rows it is in the Gram form, whichever form the whole has.
    """
    by_gram, atoms, state, coef = whole
    width = len(rows) if by_gram else atoms.shape[2]
    kept = np.empty(width, np.int64)  # the entries of each atom
    for j in range(width):
        kept[j] = rows[j] if by_gram else j

    compact = np.empty((len(atoms), len(rows), width))
    for design in range(len(atoms)):
        for a in range(len(rows)):
            k = rows[a]
            for j in range(width):
                # An unsigned index spares numba the test for a negative one.
                compact[design, a, j] = atoms[design, k, np.uint64(kept[j])]

    own_coef = take_columns(coef, rows)
    if not by_gram and len(rows) <= FEW_ROWS:
        grams = gram_matrices(compact)
        return Subproblem(True, grams, take_columns(correlations, rows), own_coef)
    return Subproblem(by_gram, compact, take_columns(state, kept), own_coef)


@kernel
def absorb(whole: Subproblem, rows: Indices, new_coef: Array) -> None:
    """Give some rows of a problem new coefficients."""
    _, atoms, state, coef = whole
    for a in range(len(rows)):
        k = rows[a]
        for i in range(len(coef)):
            move = new_coef[i, a] - coef[i, k]
            if move:
                coef[i, k] = new_coef[i, a]
                design = i % len(atoms)
                for j in range(state.shape[1]):
                    state[i, j] -= move * atoms[design, k, j]

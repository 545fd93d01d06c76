"""Products on (..., r, width) stacks, in which each task meets its own design."""

from collections.abc import Callable

import numpy as np

from blocknorm.core.arguments import Array


def by_design(stack: Array, designs: int) -> Array:
    """A view of a contiguous stack, with a matrix for each design."""
    return stack.reshape(-1, designs, stack.shape[-1]).swapaxes(0, 1)


def times(stack: Array, matrices: Array) -> Array:
    """Each task's rows of a (..., r, size) stack, times its (size, width) matrix."""
    designs, size, width = matrices.shape
    shape = (*stack.shape[:-1], width)
    if size == 0:
        return np.zeros(shape)
    product = by_design(stack, designs) @ matrices
    return product.swapaxes(0, 1).reshape(shape)


def of_each_row(norm: Callable[[Array], Array], stack: Array) -> Array:
    """A penalty's norm or dual norm of each row, for a (solutions, r, rows) stack."""
    solutions, r, size = stack.shape
    rows = stack.swapaxes(0, 1).reshape(r, solutions * size).T
    return np.asarray(norm(rows)).reshape(solutions, size)

"""Matrix products in which each task meets its own design, or all meet the one."""

import numpy as np

from blocknorm.core.arguments import Array


def by_design(stack: Array, designs: int) -> Array:
    """A view of a contiguous (..., r, width) stack, with a matrix for each design."""
    return stack.reshape(-1, designs, stack.shape[-1]).swapaxes(0, 1)


def times(stack: Array, matrices: Array) -> Array:
    """Each task's rows of a (..., r, size) stack, times its (size, width) matrix."""
    designs, size, width = matrices.shape
    if size == 0:
        return np.zeros((*stack.shape[:-1], width))
    product = np.empty((*stack.shape[:-1], width))
    np.matmul(by_design(stack, designs), matrices, out=by_design(product, designs))
    return product

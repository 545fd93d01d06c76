"""One exact row update for each of many rows that are independent of each other."""

from blocknorm.core.arguments import Array
from blocknorm.solver.kernels import rows
from blocknorm.solver.kernels.compiling import entry
from blocknorm.solver.kernels.rows import RowPenalty


@entry
def update_each(
    penalty: RowPenalty, pull: Array, curvature: Array, coef: Array
) -> None:
    """Fill in `coef`, which starts as zeros. The arrays are task-major."""
    for k in range(pull.shape[1]):
        if rows.dual_norm(penalty, pull, k) > penalty.lam:
            rows.minimise(penalty, pull, curvature, k, coef)

"""The estimator at one value of λ."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from blocknorm.core.arguments import Array, number
from blocknorm.core.penalties import PenaltyLike
from blocknorm.estimators.base import BlockRegressor, TaskWeight
from blocknorm.estimators.reduction import Reduction
from blocknorm.solver.driver import MAX_SWEEPS


class BlockLasso(BlockRegressor):
    """Several regressions that select their features together.

    Parameters
    ----------
    alpha
        The paper's λ.
    penalty, penalty_weights, tol, max_sweeps
        As in `solve`.
    fit_intercept
        Whether each task has an unpenalised intercept.
    task_weight
        With "rows", every row counts alike. With "equal", every task does, as in
        `solve`.
    warm_start
        Whether to start from the last fit, if its shape still suits.

    Attributes
    ----------
    coef_, intercept_
        Of shapes (r, p) and (r,). For a 1-D y without tasks, (p,) and a number.
    tasks_
        The label of each row of `coef_`, or None for a shared design.
    support_
        Which features some task uses.
    dual_gap_
        The relative duality gap.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(100, 4))
    >>> Y = X[:, :2] @ [[1, 1, 1], [2, -2, 2]]
    >>> bn.BlockLasso(alpha=0.3).fit(X, Y).support_
    array([ True,  True, False, False])
    """

    def __init__(
        self,
        alpha: float = 1.0,
        penalty: PenaltyLike = "linf",
        *,
        fit_intercept: bool = True,
        task_weight: TaskWeight = "rows",
        penalty_weights: ArrayLike | None = None,
        warm_start: bool = False,
        tol: float = 1e-8,
        max_sweeps: int = MAX_SWEEPS,
    ) -> None:
        self.alpha = alpha
        self.penalty = penalty
        self.fit_intercept = fit_intercept
        self.task_weight = task_weight
        self.penalty_weights = penalty_weights
        self.warm_start = warm_start
        self.tol = tol
        self.max_sweeps = max_sweeps

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        task: ArrayLike | None = None,
    ) -> Self:
        """Fit a shared design, or a long table with a task label for each row.

        Parameters
        ----------
        X
            The (n, p) features.
        y
            The responses, (n, r) or (n,). With `task`, they must be (n,).
        sample_weight
            A weight for each row.
        task
            A label for each row.

        Examples
        --------
        >>> X, y = [[0], [1], [0], [1]], [0, 2, 5, 3]
        >>> model = bn.BlockLasso(alpha=1e-6).fit(X, y, task=["a", "a", "b", "b"])
        >>> model.tasks_.tolist(), model.coef_.round(3).tolist()
        (['a', 'b'], [[2.0], [-2.0]])
        """
        alpha = number("alpha", self.alpha)
        reduction = Reduction(self._read(X, y, sample_weight, task))
        return self._solve(reduction, alpha, self._start(reduction))

    def _start(self, reduction: Reduction) -> Array | None:
        """The last fit, if it is wanted and still suits."""
        if not (self.warm_start and hasattr(self, "coef_")):
            return None
        previous = np.atleast_2d(self.coef_).T
        problem = reduction.problem
        return previous if previous.shape == (problem.p, problem.r) else None

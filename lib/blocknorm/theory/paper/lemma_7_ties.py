"""Lemma 7: the closed form for how two tasks split the dual of a row that ties."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from blocknorm.core.arguments import Array, Mask, number
from blocknorm.core.printing import summary
from blocknorm.core.problem import Data, Task, read_coefficients, read_problem


class SharedDuals(NamedTuple):
    """Three terms whose sum is task 1's share of the dual on each shared row."""

    balance: Array  # near ½
    gap: Array  # from the difference of the true magnitudes
    noise: Array  # from the noise and the private rows: the paper's f terms

    def __repr__(self) -> str:
        ranges = [
            f"{name}: from {term.min():.3g} to {term.max():.3g}"
            for name, term in self._asdict().items()
            if term.size
        ]
        return summary(f"SharedDuals on {len(self.balance)} shared rows", *ranges)


def shared_duals(X: Data, y: Data, lam: float, truth: ArrayLike) -> SharedDuals:
    """Lemma 7's three terms, `balance`, `gap` and `noise`, for two tasks.

    If the estimate ties on every shared row, their sum is the magnitude of the first
    task's dual there.

    Parameters
    ----------
    X, y, lam, truth
        As in `witness`.

    Examples
    --------
    >>> X, y, truth = bn.Model(p=16, s=2).draw(n=300)
    >>> terms = bn.shared_duals(X, y, 0.1, truth)
    >>> np.allclose(sum(terms), abs(bn.witness(X, y, 0.1, truth).dual[:2, 0]))
    True
    """
    problem = read_problem(X, y)
    problem.require_finite()
    lam = number("lam", lam)
    truth = read_coefficients("truth", truth, problem.p, problem.r)
    tasks = problem.tasks()
    sharers = np.count_nonzero(truth, axis=1)
    if problem.r != 2 or min(task.n for task in tasks) < np.count_nonzero(sharers):
        raise ValueError(
            "Lemma 7 needs two tasks, each with at least as many samples "
            "as there are true rows"
        )

    shared = sharers == 2
    private = sharers == 1
    inverse_1, f_1 = _task_terms(tasks[0], truth[:, 0], lam, shared, private)
    inverse_2, f_2 = _task_terms(tasks[1], truth[:, 1], lam, shared, private)
    both = inverse_1 + inverse_2
    gaps = np.abs(truth[shared, 0]) - np.abs(truth[shared, 1])
    pushes = inverse_1 @ f_1 - inverse_2 @ f_2
    terms = np.column_stack([inverse_2.sum(axis=1), gaps / lam, pushes / lam])
    return SharedDuals(*np.linalg.solve(both, terms).T)


def _task_terms(
    task: Task, beta: Array, lam: float, shared: Mask, private: Mask
) -> tuple[Array, Array]:
    """The lemma's M⁻¹ and f for one task."""
    signed = task.X[:, shared] * np.sign(beta[shared])
    slopes = np.linalg.lstsq(task.X[:, private], signed)[0]
    projected = signed - task.X[:, private] @ slopes  # clear of the private columns
    noise = task.y - task.X @ beta
    M = projected.T @ projected / task.n
    f = projected.T @ noise / task.n + lam * slopes.T @ np.sign(beta[private])
    return np.asarray(np.linalg.inv(M), dtype=float), f

"""A penalty as a user would write it, and the same program in cvxpy."""

import cvxpy as cp
import numpy as np
from measure import tasks

import blocknorm as bn


class SparseGroup(bn.Penalty):
    """‖b‖₁ + ‖b‖₂."""

    def __str__(self):
        return "a user's"

    def norm(self, rows):
        return np.abs(rows).sum(axis=-1) + np.linalg.norm(rows, axis=-1)

    def dual_norm(self, rows):
        """The t at which soft-thresholding by t leaves length t, by Newton's method."""
        sizes = np.abs(rows)
        t = sizes.max(axis=-1) / 2
        for _ in range(8):
            rest = np.maximum(sizes - t[:, None], 0)
            length = np.linalg.norm(rest, axis=-1)
            t += (length - t) / (1 + rest.sum(axis=-1) / np.maximum(length, 1e-300))
        return t

    def prox(self, rows, step):
        soft = rows - np.clip(rows, -step, step)
        lengths = np.linalg.norm(soft, axis=-1, keepdims=True)
        return soft * (1 - step / np.maximum(lengths, step))


def solve_in_cvxpy(X, y, lam, **settings):
    pairs = tasks(X, y)
    B = cp.Variable((pairs[0][0].shape[1], len(pairs)))
    loss = sum(
        cp.sum_squares(b - x @ B[:, i]) / (2 * len(b)) for i, (x, b) in enumerate(pairs)
    )
    norms = cp.sum(cp.abs(B)) + cp.sum(cp.norm(B, 2, axis=1))
    cp.Problem(cp.Minimize(loss + lam * norms)).solve(**settings)
    return B.value

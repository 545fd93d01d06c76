"""Penalties of a user's own that lack the symmetries of the named ones."""

from dataclasses import dataclass

import numpy as np

import blocknorm as bn


@dataclass(repr=False)
class Weighted(bn.Penalty):
    """A Lasso with a weight for each task. Its repr leaves the array out."""

    weights: np.ndarray

    def norm(self, rows):
        return abs(rows) @ self.weights

    def dual_norm(self, rows):
        return (abs(rows) / self.weights).max(axis=-1)

    def prox(self, rows, step):
        return rows - np.clip(rows, -step * self.weights, step * self.weights)


@dataclass(repr=False)
class Turned(bn.Penalty):
    """A norm of each row times an orthogonal matrix, so that the signs matter."""

    ball: bn.Penalty
    turn: np.ndarray

    def norm(self, rows):
        return self.ball.norm(rows @ self.turn)

    def dual_norm(self, rows):
        return self.ball.dual_norm(rows @ self.turn)

    def prox(self, rows, step):
        return self.ball.prox(rows @ self.turn, step) @ self.turn.T

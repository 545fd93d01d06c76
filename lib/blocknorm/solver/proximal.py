"""A subproblem as NumPy code sees it: through a penalty's three methods alone."""

import math

import numpy as np

from blocknorm.core.arguments import Array
from blocknorm.core.penalties.base import Penalty, prox_each, strength
from blocknorm.solver.kernels.margins import CORRELATION_ERROR
from blocknorm.solver.kernels.subproblem import Subproblem
from blocknorm.solver.products import times


class ProximalProblem:
    """Each row has its own unit of step, so that the columns' scales do not matter."""

    def __init__(self, problem: Subproblem, penalty: Penalty, lam: float) -> None:
        self.problem = problem
        self.penalty = penalty
        self.lam = lam
        self.coef = problem.coef
        if problem.by_gram:
            self.curvature = np.einsum("dkk->dk", problem.atoms)
        else:
            self.curvature = np.einsum("dkj,dkj->dk", problem.atoms, problem.atoms)
        steepest = self.curvature.max(axis=0)
        self.units = 1 / np.where(steepest > 0, steepest, 1.0)
        self.largest_axis = strength(penalty, len(self.coef))
        self.correlations = self._correlations_of(problem.state).copy()

    def thresholds(self, step: float) -> Array:
        """The factor on each row's norm, in the prox of a step."""
        return np.asarray(step * self.lam * self.units)

    def prox(self, points: Array, step: float) -> Array:
        """The prox of an (r, rows) array."""
        return prox_each(self.penalty, points.T, self.thresholds(step)[:, None]).T

    def gradient_step(self, step: float) -> Array:
        """Where one step of the proximal gradient method leads."""
        return self.prox(self.coef + step * self.units * self.correlations, step)

    def cost(self, coef: Array) -> float:
        """The penalty's term in the objective."""
        return self.lam * float(self.penalty.norm(coef.T).sum())

    def effect(self, move: Array) -> Array:
        """What a move takes from the correlations."""
        return self._correlations_of(times(move, self.problem.atoms))

    def move_to(self, coef: Array, effect: Array) -> None:
        self.coef[:] = coef
        self.correlations -= effect

    def move_if_lower(self, coef: Array) -> bool:
        """Move there, unless that would raise the objective by more than rounding."""
        move = coef - self.coef
        effect = self.effect(move)
        fall = np.vdot(move, self.correlations - effect / 2)
        is_lower = bool(self.cost(coef) - self.cost(self.coef) * (1 + 1e-13) <= fall)
        if is_lower:
            self.move_to(coef, effect)
        return is_lower

    def worst_row(self, moves: Array, step: float, tol: float = math.inf) -> float:
        """How far the worst row is from optimal, over λ, if a gradient step would make
        these moves. Rounding error is forgiven. Past `tol` it may be an underestimate.
        """
        fitted = np.sqrt((self.curvature * self.coef**2).sum(axis=1).max())
        rounding = CORRELATION_ERROR * fitted / np.sqrt(self.units)
        misses = moves / (step * self.units)
        misses -= np.minimum(np.maximum(misses, -rounding), rounding)
        # A dual norm may be slow, and this bound on it mostly settles the matter.
        at_least = np.abs(misses).max() / self.largest_axis / self.lam
        if at_least > tol:
            return float(at_least)
        return float(self.penalty.dual_norm(misses.T).max()) / self.lam

    def settle(self, start: Array) -> None:
        """Bring the subproblem's own state up to date with the moves since `start`."""
        self.problem.state[:] -= times(self.coef - start, self.problem.atoms)

    def _correlations_of(self, state: Array) -> Array:
        return state if self.problem.by_gram else times(state, self.problem.atoms.mT)

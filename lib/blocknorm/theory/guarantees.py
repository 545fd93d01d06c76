"""What am I guaranteed here? One call for each of Theorems 1 and 2."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from blocknorm.core.problem import number, read_coefficients, read_designs, real_array, whole
from blocknorm.models.model import Model
from blocknorm.theory.paper import bounds
from blocknorm.theory.paper.constants import Constants, covariance_constants, design_constants


class Condition(NamedTuple):
    name: str
    value: float
    relation: str  # ">", "≥" or "≤"
    limit: float

    @property
    def holds(self) -> bool:
        rounding = 1e-12 * abs(self.limit)
        tests = {">": self.value > self.limit, "≥": self.value >= self.limit - rounding}
        return bool(tests.get(self.relation, self.value <= self.limit + rounding))

    def __str__(self) -> str:
        outcome = "holds" if self.holds else f"fails by {abs(self.value - self.limit):.4g}"
        return f"{self.name} {self.relation} {self.limit:.6g} {outcome}: it is {self.value:.6g}"


@dataclass(frozen=True, repr=False)
class Guarantee:
    """With at least this `probability`, the solution at `lam` is unique, has no false row, and is within
    `error_bound` of the truth in every entry. If a condition fails, the probability is 0 and the bound inf."""

    conditions: tuple[Condition, ...]
    constants: Constants
    b_min: float
    lam: float | None = None  # None when γ ≤ 0 leaves no rule
    error_bound: float = math.inf
    probability: float = 0.0
    required_n: int | None = None  # Theorem 2 alone

    @property
    def failures(self) -> str:
        """The conditions that fail, and by how much; empty if none does."""
        return "; ".join(str(condition) for condition in self.conditions if not condition.holds)

    @property
    def holds(self) -> bool:
        return not self.failures

    @property
    def recovers_union(self) -> bool:
        """Whether the bound also rules out a missed row."""
        return self.b_min > self.error_bound

    def __repr__(self) -> str:
        summary = "Nothing is guaranteed."
        if self.holds:
            summary = (
                f"At lam = {self.lam:.4g}, with probability above {self.probability:.6g}: no false row, and no error "
                f"above {self.error_bound:.4g}. That {'rules' if self.recovers_union else 'does not rule'} out a "
                "missed row."
            )
        return "\n  ".join([summary, *map(str, self.conditions)])


def _begin(
    scale: Condition, constants: Constants, b_min: float, phi: float, lam: float | None, **rule: Any
) -> Guarantee:
    """The conditions that both theorems share."""
    conditions = [scale, Condition("C_min (0 if a Gram matrix is singular)", constants.c_min, ">", 0)]
    lam = lam if lam is None else number("lam", lam)
    if constants.c_min:
        conditions.append(Condition("incoherence γ", constants.gamma, ">", 0))
    if constants.gamma > 0:
        least = bounds.lambda_rule(gamma=constants.gamma, **rule)
        lam = least if lam is None else lam
        conditions.append(
            Condition("lam", lam, "≥", least) if least else Condition("lam (with no noise, pass any)", lam, ">", 0)
        )
    conditions.append(Condition("probability φ (else the bound is vacuous)", phi, ">", 0))
    return Guarantee(tuple(conditions), constants, b_min, lam)


def theorem1(X: Any, truth: Any, sigma: float, xi: float = 2.0, *, lam: float | None = None) -> Guarantee:
    """Theorem 1 for fixed designs, at `lam` or else the least λ that it allows. Unequal tasks count as the smallest."""
    designs, truth = read_designs(X), real_array("truth", truth)
    n, p = min(x.shape for x in designs.values())
    r = len(designs) if "X" not in designs else truth.shape[1] if truth.ndim == 2 else 1
    truth, sigma = read_coefficients("truth", truth, p, r), number("sigma", sigma, closed=True)
    constants, s = design_constants(X, truth), int(np.count_nonzero(truth, axis=0).max())
    scale = Condition("largest ‖column‖²/n", max((x**2).mean(axis=0).max() for x in designs.values()), "≤", 2)
    phi, b_min = bounds.phi1(xi=xi, p=p, r=r, s=s), float(np.abs(truth[truth != 0]).min())
    answer = _begin(scale, constants, b_min, phi, lam, xi=xi, n=n, p=p, r=r, sigma=sigma)
    if not (answer.holds and answer.lam):
        return answer
    bound = bounds.b1(xi=xi, lam=answer.lam, n=n, r=r, s=s, sigma=sigma, c_min=constants.c_min, d_max=constants.d_max)
    return replace(answer, error_bound=bound, probability=phi)


def theorem2(model: Model, n: int, xi: float = 2.0, kappa: float = 2.0, *, lam: float | None = None) -> Guarantee:
    """Theorem 2 for Gaussian designs, with `b2_guaranteed` as its bound."""
    n, p, r, s, u, sigma = whole("n", n), model.p, model.r, model.s, model.u, model.sigma
    if model.covariance is None:
        constants, variance = Constants(1.0, 1.0, 1.0), 1.0
    else:
        constants = covariance_constants(model.covariance, range(u))
        variance = model.covariance.diagonal(axis1=-2, axis2=-1).max()
    rare = math.exp(-number("kappa", kappa, 1) * (r + math.log(p)))  # that one eigenvalue or χ² bound fails
    phi = bounds.phi2(xi=xi, kappa=kappa, p=p, r=r, s=s) - 2 * r * rare
    scale = Condition("largest variance of a feature", variance, "≤", 1)
    answer = _begin(scale, constants, model.b_min, phi, lam, xi=xi, n=n, p=p, r=r, sigma=sigma)
    gamma, c_min, d_max = constants
    if gamma > 0:
        needed = bounds.theorem2_sample_size(kappa=kappa, p=p, r=r, s=s, c_min=c_min, gamma=gamma)
        answer = replace(answer, conditions=(*answer.conditions, Condition("n", n, "≥", needed)), required_n=needed)
    if not (answer.holds and answer.lam):
        return answer

    # φ₂'s rebuilt constants are first order too. Bound the chance of a false row directly, and charge any excess.
    x, kept = kappa * (r + math.log(p)), bounds.shrinkage(kappa=kappa, n=n, p=p, r=r, u=u)
    spread = (sigma / answer.lam / n) ** 2 * (r * n + 2 * math.sqrt(r * n * x) + 2 * x) + u / (n * c_min * kept)
    false_row = rare + math.exp(r * math.log(2) + math.log(p) - gamma**2 / (2 * spread))
    phi -= max(false_row - bounds.escape_chance(xi, p, r) - bounds.escape_chance(kappa, p, r), 0)
    if phi <= 0:
        return replace(answer, conditions=(*answer.conditions, Condition("probability, once mended,", phi, ">", 0)))
    bound = bounds.b2_guaranteed(
        xi=xi, lam=answer.lam, n=n, r=r, s=s, sigma=sigma, c_min=c_min, d_max=d_max, kappa=kappa, p=p, u=u
    )
    return replace(answer, error_bound=bound, probability=phi)

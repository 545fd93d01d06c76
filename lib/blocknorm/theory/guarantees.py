"""What am I guaranteed here? One call for each of Theorems 1 and 2."""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from blocknorm.core.arguments import Array, Whole, number, real_array, whole
from blocknorm.core.printing import summary
from blocknorm.core.problem import Data, is_per_task, read_coefficients, read_designs
from blocknorm.models.model import Model, require_covered
from blocknorm.theory.ours.mended_bound import (
    b2_guaranteed,
    false_row_excess,
    phi2_guaranteed,
)
from blocknorm.theory.paper.constants import (
    Constants,
    covariance_constants,
    design_constants,
)
from blocknorm.theory.paper.theorem_1_bound import b1, lambda_rule, phi1
from blocknorm.theory.paper.theorem_2_bound import theorem2_sample_size


class Condition(NamedTuple):
    """One assumption of a theorem, as a comparison of two numbers."""

    name: str
    value: float
    relation: Literal[">", ">=", "<="]
    limit: float

    @property
    def holds(self) -> bool:
        rounding = 1e-12 * abs(self.limit)
        if self.relation == ">=":
            return bool(self.value >= self.limit - rounding)
        if self.relation == "<=":
            return bool(self.value <= self.limit + rounding)
        return bool(self.value > self.limit)

    def __str__(self) -> str:
        shortfall = abs(self.value - self.limit)
        outcome = "holds" if self.holds else f"fails by {shortfall:.4g}"
        statement = f"{self.name} {self.relation} {self.limit:.6g}"
        return f"{statement} {outcome}: it is {self.value:.6g}"


@dataclass(frozen=True, repr=False)
class Guarantee:
    """What `theorem1` or `theorem2` promises. Printing one explains it.

    Attributes
    ----------
    conditions
        Each assumption, with its value and its limit.
    constants
        γ, C_min and D_max.
    b_min
        The truth's least non-zero magnitude.
    lam
        The λ that the promise is for; None if γ ≤ 0 leaves no rule.
    probability
        With at least this chance, the solution is unique and has no false row.
        It is 0 if a condition fails.
    error_bound
        No entry is then further than this from the truth; inf if a condition fails.
    required_n
        Theorem 2's sample size.

    Examples
    --------
    >>> promise = bn.theorem2(bn.Model(p=16, s=3), n=400)
    >>> promise.holds, promise.failures
    (False, 'n >= 459 fails by 59: it is 400')
    """

    conditions: tuple[Condition, ...]
    constants: Constants
    b_min: float
    lam: float | None = None
    error_bound: float = math.inf
    probability: float = 0.0
    required_n: int | None = None

    @property
    def failures(self) -> str:
        """The conditions that fail, and by how much; empty if none does."""
        failed = [condition for condition in self.conditions if not condition.holds]
        return "; ".join(map(str, failed))

    @property
    def holds(self) -> bool:
        """Whether every condition is met."""
        return not self.failures

    @property
    def recovers_union(self) -> bool:
        """Whether the bound also rules out a missed row."""
        return self.b_min > self.error_bound

    def __repr__(self) -> str:
        headline = "Nothing is guaranteed."
        if self.holds:
            rules = "rules" if self.recovers_union else "does not rule"
            headline = (
                f"At lam = {self.lam:.4g}, with probability above "
                f"{self.probability:.6g}: no false row, and no error above "
                f"{self.error_bound:.4g}. That {rules} out a missed row."
            )
        return summary(headline, *map(str, self.conditions))


def theorem1(
    X: Data,
    truth: ArrayLike,
    sigma: float,
    xi: float = 2.0,
    *,
    lam: float | None = None,
) -> Guarantee:
    """Check Theorem 1's conditions on fixed designs, and say what it promises.

    Parameters
    ----------
    X
        One shared design, or a list of them. Unequal tasks count as the smallest.
    truth
        The true (p, r) coefficients.
    sigma
        The standard deviation of the noise.
    xi
        The constant ξ > 1. A larger one buys probability with a looser bound.
    lam
        The default is the least λ that the theorem allows.

    Examples
    --------
    >>> truth = bn.Model(p=16, s=3).draw(1).truth
    >>> bn.theorem1(bn.orthogonal_designs(n=400, p=16), truth, sigma=0.1)
    At lam = 0.04369, with probability above 0.973824: no false row, and no error
    above 0.07046. That rules out a missed row.
      largest mean square of a column <= 2 holds: it is 1
      ...
    """
    designs = read_designs(X)
    n, p = min(design.shape for design in designs.values())
    truth = _read_truth(truth, p, len(designs) if is_per_task(X) else None)
    r = truth.shape[1]
    s = int(np.count_nonzero(truth, axis=0).max())
    sigma = number("sigma", sigma, closed=True)
    constants = design_constants(X, truth)
    phi = phi1(xi=xi, p=p, r=r, s=s)

    mean_square = max((design**2).mean(axis=0).max() for design in designs.values())
    scale = Condition("largest mean square of a column", mean_square, "<=", 2)
    b_min = float(np.abs(truth[truth != 0]).min())
    answer = _check_design(scale, constants, b_min, lam)
    if constants.gamma > 0:
        least = lambda_rule(xi=xi, n=n, p=p, r=r, sigma=sigma, gamma=constants.gamma)
        answer = _check_lam(answer, least)
    answer = _check_probability(answer, phi)
    if answer.lam is None or not answer.holds:
        return answer

    bound = b1(
        xi=xi,
        lam=answer.lam,
        n=n,
        r=r,
        s=s,
        sigma=sigma,
        c_min=constants.c_min,
        d_max=constants.d_max,
    )
    return replace(answer, error_bound=bound, probability=phi)


def theorem2(
    model: Model,
    n: Whole,
    xi: float = 2.0,
    kappa: float = 2.0,
    *,
    lam: float | None = None,
) -> Guarantee:
    """Check Theorem 2's conditions on Gaussian designs, and say what it promises.

    The bound is `b2_guaranteed`, and the probability is φ₂ less what that costs.

    Parameters
    ----------
    model, n
        The random problem, and the samples of each task.
    xi, lam
        As in `theorem1`.
    kappa
        The constant κ > 1. A larger one buys probability with samples.

    Examples
    --------
    >>> promise = bn.theorem2(bn.Model(p=16, s=3), n=1000)
    >>> promise.required_n, promise.holds, promise.recovers_union
    (459, True, True)
    """
    require_covered(model, "theorem2", refused=["shared", "sizes", "entries"])
    if model.rows == "random" and model.covariance is not None:
        raise ValueError("theorem2 needs the true rows' places, but rows='random'")
    n = whole("n", n)
    phi = phi2_guaranteed(model, xi, kappa)
    answer = _check_covariance(model, lam)
    if answer.constants.gamma > 0:
        answer = _check_sizes(answer, model, n, xi, kappa)
    if answer.lam is not None and answer.holds:
        phi -= false_row_excess(model, answer.constants, n, answer.lam, xi, kappa)
    answer = _check_probability(answer, phi)
    if answer.lam is None or not answer.holds:
        return answer

    bound = b2_guaranteed(
        xi=xi,
        lam=answer.lam,
        n=n,
        r=model.r,
        s=model.s,
        sigma=model.sigma,
        c_min=answer.constants.c_min,
        d_max=answer.constants.d_max,
        kappa=kappa,
        p=model.p,
        u=model.u,
    )
    return replace(answer, error_bound=bound, probability=phi)


def _read_truth(truth: ArrayLike, p: int, r: int | None) -> Array:
    """With a shared design, r is None: only the truth says how many tasks there are."""
    truth = real_array("truth", truth)
    if r is None:
        r = truth.shape[1] if truth.ndim == 2 else 1
    return read_coefficients("truth", truth, p, r)


def _with(answer: Guarantee, condition: Condition) -> Guarantee:
    return replace(answer, conditions=(*answer.conditions, condition))


def _check_design(
    scale: Condition, constants: Constants, b_min: float, lam: float | None
) -> Guarantee:
    """The first conditions of either theorem: scale, invertibility and incoherence."""
    name = "C_min (0 if a Gram matrix is singular)"
    conditions = [scale, Condition(name, constants.c_min, ">", 0)]
    if constants.c_min:
        conditions.append(Condition("incoherence gamma", constants.gamma, ">", 0))
    if lam is not None:
        lam = number("lam", lam)
    return Guarantee(tuple(conditions), constants, b_min, lam)


def _check_covariance(model: Model, lam: float | None) -> Guarantee:
    constants = Constants(gamma=1.0, c_min=1.0, d_max=1.0)
    variance = 1.0
    if model.covariance is not None:
        constants = covariance_constants(model.covariance, model.places)
        variance = model.covariance.diagonal(axis1=-2, axis2=-1).max()
    scale = Condition("largest variance of a feature", variance, "<=", 1)
    return _check_design(scale, constants, model.b_min, lam)


def _check_lam(answer: Guarantee, least: float) -> Guarantee:
    """Take the least λ that the rule allows, unless the user gave one."""
    lam = least if answer.lam is None else answer.lam
    if least:
        condition = Condition("lam", lam, ">=", least)
    else:
        condition = Condition("lam (with no noise, pass any)", lam, ">", 0)
    return _with(replace(answer, lam=lam), condition)


def _check_sizes(
    answer: Guarantee, model: Model, n: int, xi: float, kappa: float
) -> Guarantee:
    """Theorem 2's conditions on λ and n."""
    gamma, c_min, _ = answer.constants
    least = lambda_rule(
        xi=xi, n=n, p=model.p, r=model.r, sigma=model.sigma, gamma=gamma
    )
    needed = theorem2_sample_size(
        kappa=kappa, p=model.p, r=model.r, s=model.s, c_min=c_min, gamma=gamma
    )
    answer = replace(_check_lam(answer, least), required_n=needed)
    return _with(answer, Condition("n", n, ">=", needed))


def _check_probability(answer: Guarantee, phi: float) -> Guarantee:
    name = "probability phi (else the bound is vacuous)"
    return _with(answer, Condition(name, phi, ">", 0))

"""The mended b₂ and φ₂ that `theorem2` guarantees. The rebuilt ones are first order."""

import math

from blocknorm.core.arguments import number, require_positive
from blocknorm.models.model import Model
from blocknorm.theory.paper.constants import Constants
from blocknorm.theory.paper.theorem_1_bound import escape_chance, noise_term
from blocknorm.theory.paper.theorem_2_bound import phi2


def _surprise(kappa: float, p: float, r: int) -> float:
    """x = κ(r + log p). Each use of Lemma 12 or 13 below fails with chance e⁻ˣ."""
    return kappa * (r + math.log(p))


def _eigenvalue_share(kappa: float, n: float, p: float, r: int, u: int) -> float:
    """(1 − δ)²: the share of a true eigenvalue that a sample one keeps, by Lemma 13."""
    require_positive(kappa=kappa, n=n, p=p, r=r, u=u)
    delta = math.sqrt(u / n) + math.sqrt(2 * _surprise(kappa, p, r) / n)
    return max(1 - delta, 0) ** 2


def b2_guaranteed(
    *,
    xi: float,
    lam: float,
    n: float,
    r: int,
    s: int,
    sigma: float,
    c_min: float,
    d_max: float,
    kappa: float,
    p: float,
    u: int,
) -> float:
    """b₂ with √u((1 − δ)⁻² − 1)/C_min in place of its first-order term.

    Here δ = √(u/n) + √(2κ(r + log p)/n). If δ ≥ 1, the bound is inf.

    Parameters
    ----------
    xi, lam, n, r, s, sigma, c_min, d_max
        As in `b2`.
    kappa, p
        As in `theorem2_sample_size`.
    u
        The number of true rows.

    Examples
    --------
    >>> shared = dict(xi=2, lam=0.1, n=400, r=2, s=3, sigma=0.1, c_min=1, d_max=1)
    >>> bn.b2_guaranteed(**shared, kappa=2, p=16, u=4) > bn.b2(**shared)
    True
    """
    noise = noise_term(xi=xi, n=n, r=r, s=s, sigma=sigma, c_min=c_min)
    lam = number("lam", lam, closed=True)
    d_max = number("d_max", d_max)
    share = _eigenvalue_share(kappa, n, p, r, u)
    if not share:
        return math.inf
    inverse_error = math.sqrt(u) * (1 / share - 1) / c_min
    return 10 * noise + lam * (d_max + inverse_error)


def phi2_guaranteed(model: Model, xi: float, kappa: float) -> float:
    """φ₂, less the chance that an eigenvalue of some task passes Lemma 13's limits."""
    phi = phi2(xi=xi, kappa=kappa, p=model.p, r=model.r, s=model.s)
    return phi - 2 * model.r * math.exp(-_surprise(kappa, model.p, model.r))


def false_row_excess(
    model: Model, constants: Constants, n: int, lam: float, xi: float, kappa: float
) -> float:
    """By how much a direct bound on the chance of a false row passes φ₂'s allowance.

    An unused row's dual norm is at most 1 − γ plus the largest of 2ʳ signed sums of
    Gaussians. Lemmas 12 and 13 bound their variance.
    """
    p = model.p
    r = model.r
    x = _surprise(kappa, p, r)
    chi_square = r * n + 2 * math.sqrt(r * n * x) + 2 * x
    least_eigenvalue = constants.c_min * _eigenvalue_share(kappa, n, p, r, model.u)
    from_noise = (model.sigma / lam / n) ** 2 * chi_square
    from_design = model.u / (n * least_eigenvalue)
    log_tail = -(constants.gamma**2) / (2 * (from_noise + from_design))
    chance = math.exp(-x) + math.exp(r * math.log(2) + math.log(p) + log_tail)
    allowed = escape_chance(xi, p, r) + escape_chance(kappa, p, r)
    return max(chance - allowed, 0)

"""Theorem 2, for Gaussian designs: its n, its bound b₂ and its probability φ₂."""

import math

from blocknorm.core.arguments import number, require_positive
from blocknorm.theory.paper.theorem_1_bound import escape_chance, noise_term, phi1


def theorem2_sample_size(
    *, kappa: float, p: float, r: int, s: int, c_min: float, gamma: float
) -> int:
    """The least whole n above 8κrs(r + log p)/(C_min γ²).

    Parameters
    ----------
    kappa
        The constant κ > 1. A larger one buys probability with samples.
    p, r, s
        The numbers of features, of tasks, and of non-zeros in each task.
    c_min, gamma
        From `covariance_constants`.

    Examples
    --------
    >>> bn.theorem2_sample_size(kappa=2, p=16, r=2, s=3, c_min=1, gamma=1)
    459
    """
    require_positive(kappa=kappa, p=p, r=r, s=s, c_min=c_min, gamma=gamma)
    return math.floor(8 * kappa * r * s * (r + math.log(p)) / (c_min * gamma**2)) + 1


def b2(
    *,
    xi: float,
    lam: float,
    n: float,
    r: int,
    s: int,
    sigma: float,
    c_min: float,
    d_max: float,
) -> float:
    """Theorem 2's bound: ξ√(100σ² log(rs)/(C_min n)) + λ(D_max + 2rs/(C_min √n)).

    Its last term is rebuilt, and only first order. It can fail when s is tiny and λ
    far above the noise: see `b2_guaranteed`.

    Parameters
    ----------
    xi, lam, n, r, s, sigma
        As in `b1`.
    c_min, d_max
        From `covariance_constants`.

    Examples
    --------
    >>> bn.b2(xi=2, lam=0.1, n=400, r=2, s=3, sigma=0.1, c_min=1, d_max=1)
    0.2938...
    """
    noise = noise_term(xi=xi, n=n, r=r, s=s, sigma=sigma, c_min=c_min)
    lam = number("lam", lam, closed=True)
    inverse_error = 2 * r * s / (c_min * math.sqrt(n))  # of the sample covariance
    return 10 * noise + lam * (number("d_max", d_max) + inverse_error)


def phi2(*, xi: float, kappa: float, p: float, r: int, s: int) -> float:
    """The probability with which Theorem 2 holds: φ₁ − 2exp(−(κ − 1)(r + log p)).

    Parameters
    ----------
    xi, kappa, p, r, s
        As in `phi1` and `theorem2_sample_size`.

    Examples
    --------
    >>> round(bn.phi2(xi=2, kappa=2, p=16, r=2, s=3), 3)
    0.957
    """
    false_row = escape_chance(number("kappa", kappa, 1), p, r)
    return phi1(xi=xi, p=p, r=r, s=s) - false_row

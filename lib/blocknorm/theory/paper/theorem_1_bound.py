"""Theorem 1, for fixed designs: its rule for λ, its bound b₁ and its probability φ₁."""

import math

from blocknorm.core.arguments import number, require_positive


def lambda_rule(
    *, xi: float, n: float, p: float, r: int, sigma: float, gamma: float
) -> float:
    """The least λ that Theorems 1 and 2 allow: λ² = (4ξσ²/γ²)(r² + r log p)/n.

    Parameters
    ----------
    xi
        The constant ξ > 1. A larger one buys probability with a looser bound.
    n, p, r
        The numbers of samples, features and tasks.
    sigma
        The standard deviation of the noise.
    gamma
        The incoherence γ, from `design_constants` or `covariance_constants`.

    Examples
    --------
    >>> round(bn.lambda_rule(xi=2, n=400, p=16, r=2, sigma=0.1, gamma=1), 4)
    0.0437
    """
    require_positive(xi=xi, n=n, p=p, r=r, gamma=gamma)
    sigma = number("sigma", sigma, closed=True)
    return 2 * sigma / gamma * math.sqrt(xi * r * (r + math.log(p)) / n)


def noise_term(
    *, xi: float, n: float, r: int, s: int, sigma: float, c_min: float
) -> float:
    """ξ√(σ² log(rs)/(C_min n)), of which each bound has a multiple."""
    require_positive(xi=xi, n=n, r=r, s=s, c_min=c_min)
    sigma = number("sigma", sigma, closed=True)
    return xi * sigma * math.sqrt(math.log(r * s) / (c_min * n))


def b1(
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
    """Theorem 1's bound on max |B̂ − B̄|: ξ√(4σ² log(rs)/(C_min n)) + λ D_max.

    Parameters
    ----------
    xi, n, r, sigma
        As in `lambda_rule`.
    lam
        The weight λ of the penalty.
    s
        The most non-zeros that a task has.
    c_min, d_max
        From `design_constants`.

    Examples
    --------
    >>> bn.b1(xi=2, lam=0.1, n=400, r=2, s=3, sigma=0.1, c_min=1, d_max=1)
    0.1267...
    """
    noise = noise_term(xi=xi, n=n, r=r, s=s, sigma=sigma, c_min=c_min)
    lam = number("lam", lam, closed=True)
    return 2 * noise + lam * number("d_max", d_max)


def escape_chance(constant: float, p: float, r: int) -> float:
    """2exp(−(constant − 1)(r + log p)): what a theorem allows for a false row."""
    require_positive(p=p, r=r)
    return 2 * math.exp(-(constant - 1) * (r + math.log(p)))


def phi1(*, xi: float, p: float, r: int, s: int) -> float:
    """The probability with which Theorem 1 holds. Below 0, it says nothing.

    φ₁ = 1 − 2exp(−(ξ − 1)(r + log p)) − 2exp(−(ξ² − 1) log(rs)).

    Parameters
    ----------
    xi, p, r, s
        As in `lambda_rule` and `b1`.

    Examples
    --------
    >>> round(bn.phi1(xi=2, p=16, r=2, s=3), 3)
    0.974
    """
    require_positive(s=s)
    false_row = escape_chance(number("xi", xi, 1), p, r)
    large_error = 2 * math.exp(-(xi**2 - 1) * math.log(r * s))
    return 1 - false_row - large_error

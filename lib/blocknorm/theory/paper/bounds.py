"""The formulas of Theorems 1 and 2. docs/paper.md says which constants are the paper's and which are rebuilt."""

import math

from blocknorm.core.problem import number


def _positive(**values: float) -> None:
    for name, value in values.items():
        number(name, value)


def lambda_rule(*, xi: float, n: float, p: float, r: int, sigma: float, gamma: float) -> float:
    """The least λ that the theorems allow: λ² = (4ξσ²/γ²)(r² + r log p)/n."""
    _positive(xi=xi, n=n, p=p, r=r, gamma=gamma)
    return 2 * number("sigma", sigma, closed=True) / gamma * math.sqrt(xi * r * (r + math.log(p)) / n)


def _noise_term(xi: float, n: float, r: int, s: int, sigma: float, c_min: float) -> float:
    _positive(xi=xi, n=n, r=r, s=s, c_min=c_min)
    return xi * number("sigma", sigma, closed=True) * math.sqrt(math.log(r * s) / (c_min * n))


def b1(*, xi: float, lam: float, n: float, r: int, s: int, sigma: float, c_min: float, d_max: float) -> float:
    """Theorem 1's bound on max |B̂ − B̄|: ξ√(4σ² log(rs)/(C_min n)) + λ D_max."""
    noise = 2 * _noise_term(xi, n, r, s, sigma, c_min)
    return noise + number("lam", lam, closed=True) * number("d_max", d_max)


def b2(*, xi: float, lam: float, n: float, r: int, s: int, sigma: float, c_min: float, d_max: float) -> float:
    """Theorem 2's bound: ξ√(100σ² log(rs)/(C_min n)) + λ(D_max + 2rs/(C_min √n)).

    Its last term is first order, and can fail when s is tiny and λ far above the noise: see `b2_guaranteed`.
    """
    noise = 10 * _noise_term(xi, n, r, s, sigma, c_min)
    return noise + number("lam", lam, closed=True) * (number("d_max", d_max) + 2 * r * s / (c_min * math.sqrt(n)))


def shrinkage(*, kappa: float, n: float, p: float, r: int, u: int) -> float:
    """(1 − δ)², with δ = √(u/n) + √(2κ(r + log p)/n): how far a sample eigenvalue may fall short, by Lemma 13."""
    _positive(kappa=kappa, n=n, p=p, r=r, u=u)
    return max(1 - math.sqrt(u / n) - math.sqrt(2 * kappa * (r + math.log(p)) / n), 0) ** 2


def b2_guaranteed(
    *, xi: float, lam: float, n: float, r: int, s: int, sigma: float, c_min: float, d_max: float,
    kappa: float, p: float, u: int,
) -> float:  # fmt: skip
    """b₂ with √u((1 − δ)⁻² − 1)/C_min for its first-order term; inf if δ ≥ 1."""
    noise, kept = 10 * _noise_term(xi, n, r, s, sigma, c_min), shrinkage(kappa=kappa, n=n, p=p, r=r, u=u)
    return noise + lam * (d_max + math.sqrt(u) * (1 / kept - 1) / c_min) if kept else math.inf


def escape_chance(constant: float, p: float, r: int) -> float:
    """2exp(−(constant − 1)(r + log p)): the theorems' allowance for a false row, from the noise or from the design."""
    _positive(p=p, r=r)
    return 2 * math.exp(-(constant - 1) * (r + math.log(p)))


def phi1(*, xi: float, p: float, r: int, s: int) -> float:
    """The probability with which Theorem 1 holds. It says nothing when this is not positive."""
    _positive(s=s)
    return 1 - escape_chance(number("xi", xi, 1), p, r) - 2 * math.exp(-(xi**2 - 1) * math.log(r * s))


def phi2(*, xi: float, kappa: float, p: float, r: int, s: int) -> float:
    """The same for Theorem 2."""
    return phi1(xi=xi, p=p, r=r, s=s) - escape_chance(number("kappa", kappa, 1), p, r)


def theorem2_sample_size(*, kappa: float, p: float, r: int, s: int, c_min: float, gamma: float) -> int:
    """The least whole n above 8κrs(r + log p)/(C_min γ²)."""
    _positive(kappa=kappa, p=p, r=r, s=s, c_min=c_min, gamma=gamma)
    return math.floor(8 * kappa * r * s * (r + math.log(p)) / (c_min * gamma**2)) + 1

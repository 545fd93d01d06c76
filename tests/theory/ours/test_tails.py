"""The contour integrals against real integrals and closed forms."""

import math

import mpmath as mp
import numpy as np
import pytest
from numpy.polynomial.legendre import leggauss
from scipy import integrate, special, stats

import blocknorm as bn
from blocknorm.core.penalties import read_penalty
from blocknorm.theory.ours.tails import log_tail, none_of


def ours(variances, penalty):
    return log_tail(
        np.array([variances], dtype=float), read_penalty(penalty, len(variances))
    )[0]


def by_convolution(variances, cap):
    """P(Σ|Z| ≥ 1 or some |Z| ≥ cap), adding one task at a time.

    The chance of failing with a budget x left is smooth between the kinks at multiples
    of cap, so its logarithm is interpolated on each piece.
    """
    edges = np.unique(np.append(np.arange(0, 1, cap), 1.0))
    nodes, weights = leggauss(200)
    first, *rest = np.sqrt(variances)

    def single(x, deviation):
        return math.log(2) + special.log_ndtr(-np.minimum(x, cap) / deviation)

    def add(previous, deviation):
        def at(x):
            cuts = np.unique(
                np.append(x - edges, [0, min(x, cap)]).clip(0, min(x, cap))
            )
            half = np.diff(cuts)[:, None] / 2
            z = cuts[:-1, None] + half * (nodes + 1)
            inner = previous(x - z) + np.log(
                2 * half * weights / (deviation * math.sqrt(2 * math.pi))
            )
            return np.logaddexp(
                single(x, deviation),
                special.logsumexp(inner - (z / deviation) ** 2 / 2),
            )

        pieces = [
            np.polynomial.Chebyshev.interpolate(
                np.vectorize(at), 300 if min(variances) < 0.002 else 80, ends
            )
            for ends in zip(edges[:-1], edges[1:], strict=True)
        ]
        return lambda x: np.piecewise(
            x,
            [np.searchsorted(edges[1:-1], x) == i for i in range(len(pieces))],
            pieces,
        )

    fails = lambda x: single(x, first)  # noqa: E731
    for deviation in rest:
        fails = add(fails, deviation)
    return fails(np.array([1.0]))[0]


@pytest.mark.parametrize("total", [30, 1, 0.1, 0.01, 0.002, 0.0007])
@pytest.mark.parametrize("share", [0.5, 0.1, 1e-6])
def test_linf_for_two_tasks_matches_the_polar_integral(total, share):
    a, b = math.sqrt(total * share), math.sqrt(total * (1 - share))
    scaled, _ = integrate.quad(
        lambda phi: math.exp(
            0.5 / total - 0.5 / (a * math.cos(phi) + b * math.sin(phi)) ** 2
        ),
        0,
        math.pi / 2,
        epsabs=0,
        epsrel=1e-11,
        points=[math.atan2(b, a)],
        limit=200,
    )
    assert ours([a * a, b * b], "linf") == pytest.approx(
        math.log(2 / math.pi * scaled) - 0.5 / total, abs=1e-6
    )


@pytest.mark.parametrize("total", [2, 0.1, 0.01, 0.002])
@pytest.mark.parametrize(
    "r, cap",
    [(2, 0.7071), (2, 0.51), (3, 1), (3, 0.5), (5, 0.45), (10, 1), (10, 0.3162)],
)
@pytest.mark.slow
def test_linf_and_dirty_match_repeated_convolution(r, cap, total):
    variances = total * np.random.default_rng(r).dirichlet(np.full(r, 5))
    assert ours(variances, bn.Dirty(cap)) == pytest.approx(
        by_convolution(variances, cap), abs=1e-6
    )


@pytest.mark.parametrize("r", [1, 2, 3, 10, 30])
@pytest.mark.parametrize("variance", [50, 0.3, 0.02, 0.002])
def test_equal_variances_have_closed_forms(r, variance):
    assert ours([variance] * r, "l2") == pytest.approx(
        stats.chi2.logsf(1 / variance, r), abs=1e-6
    )
    with mp.workdps(200):
        expected = float(mp.log(1 - mp.erf(1 / mp.sqrt(2 * variance)) ** r))
    assert ours([variance] * r, "l1") == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("scale", [3, 0.1, 0.002])
def test_l2_with_unequal_pairs_is_a_sum_of_exponentials(scale):
    means = scale * np.array([2.0, 1.7, 1.0, 0.3, 0.001])
    expected = sum(
        math.exp(-1 / a) * math.prod(a / (a - b) for b in means if b != a)
        for a in means
    )
    assert ours(np.repeat(means / 2, 2), "l2") == pytest.approx(
        math.log(expected), abs=1e-6
    )


@pytest.mark.parametrize("r", [2, 4, 10])
def test_any_variances_give_ordered_probabilities(r):
    rng = np.random.default_rng(r)
    variances = 10 ** (
        rng.uniform(-14, 8, (300, 1))
        + rng.uniform(-8, 0, (300, r)) * rng.random((300, 1))
    )
    variances[0], variances[1, 0] = 0, 0
    l1, l2, linf, dirty = (
        log_tail(variances, read_penalty(name, r))
        for name in ("l1", "l2", "linf", "dirty")
    )
    matter = dirty > -5000
    assert np.isfinite([l1, l2, linf, dirty]).all() and (dirty <= 0).all()
    # Nested balls.
    assert all(
        (a <= b + 1e-6)[matter].all() for a, b in [(l1, l2), (l2, linf), (linf, dirty)]
    )


def test_none_of_keeps_its_accuracy_for_huge_counts():
    assert none_of(math.log(1e100), np.log([2e-100, 1, 1e-300])) == pytest.approx(
        [math.exp(-2), 0, 1]
    )
    assert none_of(math.log(3), np.log([0.5, 0.9])) == pytest.approx([0.125, 0.001])


@pytest.mark.slow
@pytest.mark.parametrize("r, cap", [(13, 0.3), (13, 0.7)])
@pytest.mark.parametrize("mean", [1.2, 0.6])
def test_many_tasks_match_repeated_convolution(r, cap, mean):
    """`mean` is that of Σ|Z|, which leaves the ball at 1."""
    deviations = np.random.default_rng(r).uniform(0.8, 1.2, r)
    variances = (deviations * mean / deviations.sum()) ** 2 * math.pi / 2
    expected = by_convolution(variances, cap)
    assert ours(variances, bn.Dirty(cap)) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("r", [100, 1000])
def test_l2_with_many_tasks_is_right_on_both_sides_of_the_mean(r):
    variances = (1 + np.linspace(-6, 30, 40) * math.sqrt(2 / r)) / r
    found = log_tail(np.outer(variances, np.ones(r)), read_penalty("l2", r))
    assert found == pytest.approx(stats.chi2.logsf(1 / variances, r), abs=1e-6)


@pytest.mark.parametrize("r", [13, 50, 200, 1000])
@pytest.mark.parametrize("penalty", ["linf", "l2", "dirty", bn.Dirty(0.1)])
def test_many_tasks_match_plain_sampling(r, penalty):
    rng = np.random.default_rng(r)
    norm = read_penalty(penalty, r)
    shape = 10 ** rng.uniform(-1, 0, r)
    sizes = norm.dual_norm(rng.standard_normal((4000, r)) * shape)
    scales = np.array([0.5, 0.9, 0.97, 1, 1.03, 1.1, 1.2, 1.3, 2, 1e4]) / np.median(
        sizes
    )
    chances = np.exp(log_tail(np.outer(scales, shape) ** 2, norm))
    for scale, chance in zip(scales, chances, strict=True):
        low, high = bn.mean_interval(scale * sizes >= 1, error=1e-7)
        assert low <= chance <= high

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import blocknorm as bn

MODEL = bn.Model(p=16, s=3, overlap=0.7)
TRUTH = MODEL.draw(1)[2]
DECOY = np.array([[1, 0, 0.6], [0, 1, 0.6], [0.6, 0.6, 1]])


def test_theorem_1_on_an_orthogonal_design():
    answer = bn.theorem1(bn.orthogonal_designs(400, 16), TRUTH, 0.1)
    assert answer.holds and answer.recovers_union and "no false row" in str(answer)
    assert answer.lam == pytest.approx(0.01 * math.sqrt(4 * (2 + math.log(16))))
    assert answer.error_bound == pytest.approx(
        0.02 * math.sqrt(math.log(6)) + answer.lam
    )
    assert answer.probability == bn.phi1(xi=2, p=16, r=2, s=3)


def test_theorem_2_uses_the_guaranteed_bound():
    answer = bn.theorem2(MODEL, 1000)
    sizes = {"xi": 2, "kappa": 2, "p": 16, "r": 2, "s": 3}
    assert answer.required_n == 459 and answer.probability == pytest.approx(
        bn.phi2(**sizes) - 4 / (16 * math.e**2) ** 2
    )
    assert answer.error_bound == bn.b2_guaranteed(
        **sizes, lam=answer.lam, n=1000, sigma=0.1, c_min=1, d_max=1, u=4
    )
    assert bn.theorem2(bn.Model(p=1e100, s=3), 10**9).holds


@pytest.mark.parametrize(
    "answer, failure",
    [
        (
            bn.theorem1([2 * x for x in bn.orthogonal_designs(20, 16)], TRUTH, 0.1),
            "<= 2 fails by 2",
        ),
        (bn.theorem1(np.ones((20, 16)), TRUTH, 0.1), "singular"),
        (
            bn.theorem1(bn.designs_with_gram(DECOY, 9), np.eye(3, 2), 0.1),
            "gamma > 0 fails by 0.2",
        ),
        (bn.theorem1(bn.orthogonal_designs(20, 16), TRUTH, 0.1, lam=0.01), "lam >="),
        (bn.theorem1(bn.orthogonal_designs(20, 16), TRUTH, 0), "pass any"),
        (bn.theorem1(bn.orthogonal_designs(20, 16), TRUTH, 0.1, xi=1.01), "vacuous"),
        (bn.theorem2(MODEL, 400), "n >= 459 fails by 59"),
        (
            bn.theorem2(replace(MODEL, covariance=2 * np.eye(16)), 10**6),
            "variance of a feature <= 1 fails by 1",
        ),
        (bn.theorem2(replace(MODEL, covariance=np.ones((16, 16))), 10**6), "singular"),
        (
            bn.theorem2(bn.Model(p=3, s=1, overlap=0, covariance=DECOY), 10**6),
            "gamma > 0 fails by 0.2",
        ),
    ],
)
def test_a_failed_condition_is_named_with_its_shortfall(answer, failure):
    assert failure in answer.failures and "nan" not in str(answer).lower()
    assert (
        answer.holds,
        answer.probability,
        answer.error_bound,
        answer.recovers_union,
    ) == (False, 0, math.inf, False)


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("theorem", [1, 2])
@pytest.mark.slow
def test_guarantees_survive_a_search_of_the_corners(theorem, seed):
    rng = np.random.default_rng(seed)
    r, s = [(2, 1), (12, 1), (1, 2), (3, 3)][seed % 4]
    overlap = rng.choice([0, 1])
    sigma = rng.choice([1e-6, 1])
    xi = rng.choice([2, 5])
    kappa = rng.choice([2, 10])
    p = r * s + 3
    gram = [
        np.eye(p),
        1e-3 * np.eye(p),
        bn.equicorrelated(p, 0.99),
        bn.toeplitz(p, -0.7),
    ][rng.integers(4)]
    model = bn.Model(p, s, overlap, r, sigma, covariance=gram)
    n = bn.theorem2(model, 1, xi, kappa).required_n
    X = bn.designs_with_gram(gram, p, r, rng)

    def ask(**lam):
        return (
            bn.theorem1(X, model.draw(1)[2], sigma, xi, **lam)
            if theorem == 1
            else bn.theorem2(model, n, xi, kappa, **lam)
        )

    answer = ask(lam=max(ask().lam, 0.01))
    model, broken = replace(model, b_min=2 * answer.error_bound), 0
    for _ in range(200):
        designs, y, truth = model.draw(n, rng, compact=True)
        if theorem == 1:
            designs = X
            y = [
                x @ b + sigma * rng.standard_normal(p)
                for x, b in zip(X, truth.T, strict=True)
            ]
        fit = bn.solve(designs, y, answer.lam)
        broken += (
            not fit.recovers(truth, "union")
            or np.abs(fit.coef - truth).max() > answer.error_bound
        )
    assert (
        answer.probability > 0.4
        and stats.binom.sf(broken - 1, 200, 1 - answer.probability) > 1e-6
    )

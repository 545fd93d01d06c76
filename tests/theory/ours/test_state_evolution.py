"""State evolution, against simulation and against the Lasso's closed forms."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, stats
from tests.solver.optimality import SparseGroup

import blocknorm as bn

MODEL = bn.Model(p=4000, s=200, overlap=0.6, sigma=1, b_min=0.5)
UNLIKE = replace(MODEL, overlap=0.8, b_min=0.2, magnitude_gap=0.3, sizes=[1.5, 0.8])


def soft_threshold_risk(mean, t):
    """E(soft(mean + g, t) − mean)², and the chance that the result is not zero."""
    inside = stats.norm.cdf(t - mean) - stats.norm.cdf(-t - mean)
    edges = (t - mean) * stats.norm.pdf(t + mean) + (t + mean) * stats.norm.pdf(
        t - mean
    )
    return 1 + t**2 + (mean**2 - t**2 - 1) * inside - edges, 1 - inside


@pytest.mark.parametrize(
    "p, r", [(1000, 1), (4000, 2), (1e6, 3), (1e12, 2), (5000, 10)]
)
def test_the_lasso_has_a_closed_form(p, r):
    s, n, b_min = 20, 900, 0.3
    t = np.sqrt(2 * np.log(p / s))
    tau = 1.0
    for _ in range(500):
        true_risk, power = soft_threshold_risk(b_min / tau, t)
        false_rate = 2 * stats.norm.sf(t)
        false_risk = (1 + t**2) * false_rate - 2 * t * stats.norm.pdf(t)
        error = tau**2 * (s * true_risk + (p - s) * false_risk)
        tau = np.sqrt((1 + error) / n)
    lam = t * tau * (1 - (s * power + (p - s) * false_rate) / n)

    model = bn.Model(p=p, s=s, r=r, sigma=1, b_min=b_min)
    found = bn.predict_error(model, n, lam, "l1")
    assert found.squared_error == pytest.approx(error, rel=0.01)
    assert found.true_rows == pytest.approx(s * (1 - (1 - power) ** r), rel=0.01)
    false_rows = (p - s) * -np.expm1(r * np.log1p(-false_rate))
    assert found.false_rows == pytest.approx(false_rows, rel=0.02)


@pytest.mark.slow
@pytest.mark.parametrize(
    "model, penalty, lam",
    [
        (MODEL, "linf", 0.1),
        (UNLIKE, "linf", 0.12),
        (UNLIKE, bn.Lq(3), 0.12),
        (replace(MODEL, spread=1, agreement=1), SparseGroup(), 0.04),
        (replace(MODEL, r=4), "dirty", 0.15),
    ],
)
def test_it_is_within_a_twentieth_of_simulation(model, penalty, lam):
    def trial(rng):
        X, y, truth = model.draw(1000, rng)
        coef = bn.solve(X, y, lam, penalty, tol=1e-4).coef
        chosen, is_true = coef.any(axis=1), truth.any(axis=1)
        error = np.sum((coef - truth) ** 2) / model.r
        return error, chosen[is_true].sum(), chosen[~is_true].sum()

    draws = bn.repeat(trial, 12)
    found = bn.predict_error(model, 1000, lam, penalty)
    predicted = np.array([found.squared_error, found.true_rows, found.false_rows])
    allowed = 0.05 * predicted + 2 * stats.sem(draws)
    assert (abs(draws.mean(axis=0) - predicted) < allowed).all()


def test_a_matrix_gives_what_its_model_does():
    truth = MODEL.draw(1).truth
    by_matrix = bn.predict_error(truth, 1200, 0.1, sigma=1)
    by_model = bn.predict_error(MODEL, 1200, 0.1)
    assert by_matrix.squared_error == pytest.approx(by_model.squared_error, rel=0.01)
    assert by_matrix.false_rows == pytest.approx(by_model.false_rows, rel=0.01)


def test_a_pattern_may_give_the_tasks_different_rows():
    model = bn.Model(p=60, r=3, overlap={2: 1}, sigma=0.01)
    found = bn.predict_error(model, 12, 0.05)
    by_matrix = bn.predict_error(model.draw(1).truth, 12, 0.05, sigma=0.01)
    assert found.squared_error == pytest.approx(by_matrix.squared_error, rel=0.02)
    assert found.false_rows == pytest.approx(by_matrix.false_rows, rel=0.02)
    with pytest.raises(ValueError, match="overlap"):
        bn.noiseless_threshold(model)


def test_the_ends_of_the_path():
    small = bn.Model(p=100, s=5, sigma=1)
    assert bn.predict_error(small, 300, 1e-7).squared_error == pytest.approx(0.5, 0.01)
    nothing = bn.predict_error(small, 300, 1e3)
    assert (nothing.squared_error, nothing.true_rows) == (pytest.approx(5), 0)


@pytest.mark.parametrize("sigma", [0, 1e-4, 0.01])
@pytest.mark.parametrize("penalty", bn.PENALTIES)
def test_as_many_samples_as_features_is_no_special_case(penalty, sigma):
    model = bn.Model(p=1000, s=50, overlap=0.5, sigma=sigma)
    for lam in (None, 4e-4, 1e-5):
        square = bn.predict_error(model, 1000, lam, penalty).squared_error
        wide = bn.predict_error(model, 999, lam, penalty).squared_error
        assert square == pytest.approx(wide, rel=0.05, abs=1e-8)


def test_the_best_is_no_worse_than_selecting_nothing():
    hopeless = bn.Model(p=796, s=72, overlap=0.25, b_min=60)
    assert bn.predict_error(hopeless, 1, None, "dirty").squared_error < 72.1 * 60**2


def test_the_noiseless_lasso_ignores_magnitudes():
    model = bn.Model(p=1000, s=100, b_min=1e-3, spread=1e9)
    assert bn.noiseless_threshold(model, "l1") == pytest.approx(329, abs=1)


@pytest.mark.parametrize("seed", range(20))
def test_no_lam_beats_the_best(seed):
    rng = np.random.default_rng(seed)
    r = rng.integers(1, 4)
    model = bn.Model(
        p=round(10 ** rng.uniform(2.5, 9)),
        s=rng.integers(1, 100),
        overlap=rng.random(),
        r=r,
        sigma=10 ** rng.uniform(-2, 1),
        spread=rng.integers(2),
        sizes=rng.uniform(0.5, 2, r) if seed % 3 == 0 else None,
    )
    n = round(10 ** rng.uniform(1, 6))
    penalty = bn.PENALTIES[seed % 4]
    best = bn.predict_error(model, n, None, penalty)
    for factor in (0.1, 0.7, 1.4, 10):
        other = bn.predict_error(model, n, factor * best.lam, penalty)
        assert other.squared_error > 0.99 * best.squared_error


@pytest.mark.parametrize("p, r", [(1000, 1), (1000, 2), (1e5, 10), (1e100, 2)])
def test_the_noiseless_lasso_is_donoho_and_tanners(p, r):
    def dimension(t):
        outside = (1 + t**2) * stats.norm.sf(t) - t * stats.norm.pdf(t)
        return np.log(100 * (1 + t**2) + (p - 100) * 2 * outside)

    least = np.exp(optimize.minimize_scalar(dimension, bounds=(0, 30)).fun)
    found = bn.noiseless_threshold(bn.Model(p=p, s=100, r=r), "l1")
    assert found == pytest.approx(least, rel=0.005)


@pytest.mark.parametrize("overlap", [0, 0.4, 1])
def test_noiseless_linf_is_a_lasso_on_sum_and_difference(overlap):
    turned = bn.Model(p=1000, s=round(50 * (4 - 3 * overlap)))
    found = bn.noiseless_threshold(bn.Model(p=1000, s=100, overlap=overlap))
    assert found == pytest.approx(bn.noiseless_threshold(turned, "l1"), rel=0.005)


def test_a_plan_for_an_error_gives_the_least_n():
    rows = bn.plan(MODEL, squared_error=2).set_index("penalty")
    for name, row in rows.iterrows():
        penalty = bn.Dirty(row.ratio) if name == "dirty" else name
        assert bn.predict_error(MODEL, row.n, row.lam, penalty).squared_error < 2.002
        assert bn.predict_error(MODEL, row.n - 5, None, penalty).squared_error > 2
    assert rows.n.idxmin() == "dirty"
    assert bn.plan(MODEL, penalties="l1", squared_error=1e3).n[0] == 1
    assert bn.plan(MODEL, penalties="l1", squared_error=1e-15).n[0] == np.inf


@pytest.mark.slow
def test_a_plan_may_aim_far_below_the_signal():
    def needs(target, **options):
        model = bn.Model(p=1000, s=100, **options)
        return bn.plan(model, penalties="l1", squared_error=target).n[0]

    assert needs(1e-3, b_min=1000) == pytest.approx(needs(1e-3, b_min=10), rel=0.01)
    assert needs(1e-9, sigma=0) == pytest.approx(329, abs=2)  # the noiseless threshold


@pytest.mark.parametrize(
    "option",
    [{"shared": True}, {"covariance": np.eye(8)}, {"entries": "rademacher"}],
)
def test_other_designs_are_refused_by_name(option):
    model = bn.Model(p=8, s=2, **option)
    (name,) = option
    with pytest.raises(ValueError, match=name):
        bn.predict_error(model, 10, 0.1)
    with pytest.raises(ValueError, match=name):
        bn.noiseless_threshold(model)
    with pytest.raises(ValueError, match=name):
        bn.plan(model, squared_error=1)


def test_bad_requests_name_their_cause():
    with pytest.raises(ValueError, match="sizes"):
        bn.noiseless_threshold(UNLIKE)
    with pytest.raises(ValueError, match="own sigma"):
        bn.predict_error(MODEL, 10, 0.1, sigma=1)
    with pytest.raises(ValueError, match="sigma must be a number"):
        bn.predict_error(np.ones((5, 2)), 10, 0.1)
    with pytest.raises(ValueError, match="or at a probability"):
        bn.plan(MODEL, 0.5, squared_error=1)

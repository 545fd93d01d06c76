"""The solver against cvxpy, and against optimality conditions recomputed from their
definitions.
"""

import tracemalloc

import numpy as np
import pytest
import scipy.sparse
from optimality import assert_optimal, gap_by_definition, problem

import blocknorm as bn

each_penalty = pytest.mark.parametrize("penalty", bn.PENALTIES)


@each_penalty
@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("r", [1, 2, 5])
def test_agrees_with_cvxpy(penalty, shared, r):
    X, y = problem(r, n=60, p=20, r=r, shared=shared, correlation=0.5)
    lam = 0.1 * bn.lambda_max(X, y, penalty)
    fit, oracle = bn.solve(X, y, lam, penalty), bn.solve_cvxpy(X, y, lam, penalty)
    assert fit.objective == pytest.approx(oracle.objective, rel=1e-7)
    assert np.allclose(fit.coef, oracle.coef, atol=1e-4) and np.allclose(
        fit.dual, oracle.dual, atol=1e-3
    )
    assert fit.converged and fit.duality_gap <= 1e-8 and abs(oracle.duality_gap) < 1e-4


@pytest.mark.parametrize("seed", range(300))
def test_random_problems_are_solved_exactly(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([1, 2, 7, 40, 150])
    p = rng.choice([1, 3, 30, 200])
    r = rng.choice([1, 2, 3, 4, 9])
    X, y = problem(seed, n, p, r, rng.random() < 0.5, rng.choice([0, 0.6, 0.99]))
    X = X if isinstance(X, list) else np.asarray(X, order=rng.choice(["C", "F"]))
    penalty = [
        *bn.PENALTIES,
        bn.Dirty(rng.uniform(1 / r, 1)),
        bn.Dirty(1 / rng.integers(1, r + 1)),
    ][seed % 6]
    lam = bn.lambda_max(X, y, penalty) * 10 ** rng.uniform(-3, 0)
    fit = bn.solve(X, y, lam, penalty)
    assert np.allclose(
        fit.dual, assert_optimal(X, y, lam, penalty, fit.coef), atol=1e-9
    )


@each_penalty
@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.slow
def test_working_sets_far_wider_than_n(penalty, shared):
    X, y = problem(0, n=50, p=1500, r=24, shared=shared)
    lam = 0.05 * bn.lambda_max(X, y, penalty)
    assert_optimal(X, y, lam, penalty, bn.solve(X, y, lam, penalty).coef)


@each_penalty
@pytest.mark.parametrize(
    "a, b", [(1e-8, 1e-8), (1e-8, 1e8), (1e8, 1e-8), (1e8, 1e8), (3.7, 0.2)]
)
def test_units_do_not_matter(penalty, a, b):
    X, y = problem(1, shared=True)
    plain = bn.solve(X, y, 0.1, penalty)
    scaled = bn.solve(a * X, b * y, a * b * 0.1, penalty)
    assert np.allclose(scaled.coef * a / b, plain.coef, atol=1e-6)
    assert (scaled.signed_support("dual") == plain.signed_support("dual")).all()


@each_penalty
def test_any_array_gives_the_same_answer_and_is_left_alone(penalty):
    rng = np.random.default_rng(0)
    X, y = rng.integers(-3, 4, (30, 12)), rng.integers(-9, 10, (30, 2))
    expected = bn.solve(X.astype(float), y.astype(float), 0.5, penalty).coef
    forms = [
        lambda a: a,
        lambda a: a.astype(np.float32),
        lambda a: a.astype(">f8"),
        lambda a: a.tolist(),
        lambda a: np.asfortranarray(a, float),
        lambda a: np.repeat(a.astype(float), 2, axis=1)[:, ::2],
        lambda a: a[::-1].astype(float)[::-1],
        lambda a: np.broadcast_to(a.astype(float), a.shape),
    ]
    for form in forms:
        design, response = form(X), form(y)
        assert np.allclose(
            bn.solve(design, response, 0.5, penalty).coef, expected, atol=1e-7
        )
        assert np.allclose(
            bn.solve([design, design], np.asarray(response), 0.5, penalty).coef,
            expected,
            atol=1e-7,
        )
        assert (design == X).all() and (response == y).all()


@each_penalty
@pytest.mark.parametrize("noise", [0, 1e-9, 1e-6, 1e-3])
def test_zero_and_duplicate_columns(penalty, noise):
    X, y = problem(2, n=60, p=20)
    for x in X:
        x[:, 10:] = x[:, :10] + noise * x[:, 10:]
        x[:, 3] = 0
    X[0][:, 5] = 0
    fit = bn.solve(X, y, 0.02, penalty)
    assert_optimal(X, y, 0.02, penalty, fit.coef)
    assert not fit.support[3] and fit.coef[5, 0] == 0


@each_penalty
def test_one_huge_coefficient_does_not_hide_the_rest(penalty):
    X, y, truth = bn.Model(p=60, s=5, overlap=0.6, sigma=0.01).draw(200, seed=0)
    y = [v + 1e5 * x[:, 0] * b for x, v, b in zip(X, y, truth[0], strict=True)]
    fit = bn.solve(X, y, 0.1, penalty)
    assert_optimal(X, y, 0.1, penalty, fit.coef)
    assert fit.recovers(truth, "union")


@each_penalty
def test_columns_of_very_different_scale(penalty):
    X, y = problem(3, n=80, p=30, shared=True, correlation=0.9)
    X = X * np.geomspace(1e-2, 1e4, 30)
    assert_optimal(X, y, 0.01, penalty, bn.solve(X, y, 0.01, penalty).coef, slack=1e-6)


@each_penalty
def test_lambda_max_is_where_the_first_row_enters(penalty):
    X, y = problem(4)
    top = bn.lambda_max(X, y, penalty)
    assert [
        bn.solve(X, y, top * c, penalty).support.sum() for c in (1e6, 1, 1 - 1e-9)
    ] == [0, 0, 1]
    assert bn.solve(X, y, top, penalty).duality_gap == pytest.approx(0, abs=1e-20)


@each_penalty
def test_zero_response(penalty):
    X, y = problem(4, shared=True)
    fit = bn.solve(X, 0 * y, 1.0, penalty, start=np.ones((40, 3)))
    assert (fit.coef == 0).all() and fit.objective == fit.duality_gap == bn.lambda_max(
        X, 0 * y, penalty
    ) == 0
    assert not bn.path(X, 0 * y, penalty=penalty).coefs.any()


def test_with_one_task_every_penalty_is_the_lasso():
    X, y = problem(5, r=1, shared=True)
    fits = [bn.solve(X, y[:, 0], 0.1, penalty).coef for penalty in bn.PENALTIES]
    assert fits[0].shape == (40, 1) and np.allclose(fits, fits[0], atol=1e-7)


@each_penalty
def test_path_and_warm_start(penalty):
    X, y = problem(6)
    path = bn.path(X, y, penalty=penalty)
    assert path.coefs.shape == (100, 40, 3) and path.lams[0] == bn.lambda_max(
        X, y, penalty
    )
    shuffled = bn.path(X, y, [0.05, 1.0, 0.01, 50.0, 0.2], penalty)
    for lam, coef in zip(
        [*path.lams, *shuffled.lams], [*path.coefs, *shuffled.coefs], strict=True
    ):
        assert_optimal(X, y, lam, penalty, coef)
    for start in (path.coefs[-1], np.ones((40, 3))):
        assert_optimal(
            X, y, 0.3, penalty, bn.solve(X, y, 0.3, penalty, start=start).coef
        )


def test_a_missed_tolerance_is_loud_and_the_gap_is_true():
    X, y = problem(7, shared=True, correlation=0.95)
    with pytest.warns(bn.ConvergenceWarning, match=r"duality gap reached is \d"):
        fit = bn.solve(X, y, 0.01, max_sweeps=2)
    residual = y - X @ fit.coef
    shrink = min(1, 0.01 / np.abs(X.T @ residual / 30).sum(1).max())
    dual = ((y**2).sum() - ((y - shrink * residual) ** 2).sum()) / 60
    assert not fit.converged and fit.duality_gap == pytest.approx(
        (fit.objective - dual) / ((y**2).sum() / 60)
    )


@pytest.mark.parametrize("order", "CF")
def test_the_design_is_not_copied(order):
    X, y = problem(0, n=400, p=3000, r=2, shared=True)
    X = np.asarray(X, order=order)
    lam = 0.5 * bn.lambda_max(X, y)
    tracemalloc.start()
    bn.solve(X, y, lam)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 4


@pytest.mark.parametrize(
    "call", [lambda X, y: bn.solve(X, y, 0.1), bn.lambda_max, bn.path]
)
@pytest.mark.parametrize(
    "value, name", [(np.nan, "NaN"), (np.inf, "inf"), (-np.inf, "inf")]
)
@pytest.mark.parametrize("r", [1, 3])
@pytest.mark.parametrize("scale", [0, 1])
def test_values_that_are_not_finite_are_named(call, value, name, r, scale):
    X, y = problem(0, r=r, shared=True)
    bad_X, bad_y = X.copy(), y.copy()
    bad_X[4, 7] = bad_y[2, 0] = value
    with pytest.raises(ValueError, match=rf"X contains {name} at index \(4, 7\)"):
        call(bad_X, scale * y)
    with pytest.raises(ValueError, match=rf"X\[1\] contains {name}"):
        call([X, bad_X], [y[:, 0], scale * y[:, 0]])
    with pytest.raises(ValueError, match=f"y .* contains {name}"):
        call(scale * X, bad_y)


X3, y3 = np.ones((3, 2)), np.ones(3)


@pytest.mark.parametrize(
    "arguments, message",
    [
        ((X3, y3, 0), "lam must be greater than 0"),
        ((X3, y3, -1), "lam must be greater than 0"),
        ((X3, y3, np.nan), "lam must be"),
        ((X3, y3, "1"), "lam must be a number"),
        ((X3, y3[:2], 1), "y has 2 rows but X has 3"),
        ((y3, y3, 1), "X must be a matrix"),
        ((X3[:0], y3[:0], 1), "X must be a matrix"),
        (([X3, X3], [y3], 1), "2 designs but y has 1"),
        (([X3, X3.T], [y3, y3], 1), r"X\[1\] has 3 columns"),
        (([X3, X3], [y3, y3[:2]], 1), r"y\[1\] has shape"),
        ((X3 * 1j, y3, 1), "X must be .* real"),
        (([["a"]], [1], 1), "X must be .* real"),
        ((scipy.sparse.csr_array(X3), y3, 1), "X is a sparse"),
        (([scipy.sparse.csr_array(X3)], [y3], 1), r"X\[0\] is a sparse"),
        ((np.ma.masked_equal(X3, 1), y3, 1), "X has masked"),
        ((X3, y3 * 1e200, 1), "too large"),
        ((X3, y3, 1, "l3"), "penalty must be one of"),
        ((X3, X3, 1, bn.Dirty(0.3)), r"\[1/r, 1\]"),
        ((X3, y3, 1, "l1", 0), "tol must be"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        bn.solve(*arguments)


@each_penalty
@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize(
    ("n", "p"),
    [(300, 25), (30, 120)],
    ids=["tall, from one Gram matrix", "wide, Lassos apart"],
)
def test_every_point_of_a_path_has_a_true_certificate(penalty, shared, n, p):
    X, y = problem(3, n=n, p=p, r=4, shared=shared, correlation=0.8)
    exact, rough = (bn.path(X, y, penalty=penalty, tol=tol) for tol in (1e-8, 0.05))
    for lam, coef in zip(exact.lams[::9], exact.coefs[::9], strict=True):
        assert_optimal(X, y, lam, penalty, coef)
    gaps = [
        gap_by_definition(X, y, lam, penalty, coef)
        for lam, coef in zip(rough.lams, rough.coefs, strict=True)
    ]
    assert max(gaps) > 1e-5 and rough.duality_gaps == pytest.approx(gaps, abs=1e-12)


@pytest.mark.parametrize("penalty", ["linf", "dirty"])
def test_saturated_fits_do_not_stall(penalty):
    """With as many unknowns as samples, only steps that stop at exactly the next kink
    make progress.
    """
    for seed in range(315, 325):
        X, y, _ = bn.Model(p=128, s=13, overlap=0.7, sigma=1).draw(59, seed)
        path = bn.path(
            X,
            y,
            bn.lambda_max(X, y, penalty) * np.geomspace(1, 1e-3, 60),
            penalty,
            max_sweeps=2000,
        )
        assert_optimal(X, y, path.lams[-1], penalty, path.coefs[-1])


@each_penalty
@pytest.mark.parametrize("shared", [False, True])
def test_a_path_takes_lams_in_any_order_with_repeats(penalty, shared):
    X, y = problem(8, shared=shared)
    lams = [0.01, 0.1, 100, 0.1, 1, 100, 0.01]
    path = bn.path(X, y, lams, penalty)
    assert path.lams.tolist() == lams and len(path.duality_gaps) == len(lams)
    for lam, coef in zip(lams, path.coefs, strict=True):
        assert_optimal(X, y, lam, penalty, coef)
    assert "from 100 to 0.01" in repr(path)


@pytest.mark.parametrize("shared", [False, True])
def test_lassos_that_go_apart_halfway_along_a_path(shared):
    X, y = problem(9, n=60, p=900, r=10, shared=shared)
    path = bn.path(X, y, penalty="l1")
    assert path.coefs[-1].any(axis=1).sum() > 320 and len(path.duality_gaps) == 100
    for lam, coef in zip(path.lams, path.coefs, strict=True):
        assert_optimal(X, y, lam, "l1", coef)


@each_penalty
@pytest.mark.parametrize("scale", [1e-170, 1e170])
def test_data_that_cannot_be_squared_are_refused(penalty, scale):
    X, y = problem(0, shared=True)
    with pytest.raises(ValueError, match="too large or too small"):
        bn.solve(scale * X, y, 0.1 * scale, penalty)

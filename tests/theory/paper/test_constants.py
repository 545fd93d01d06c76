from itertools import product

import numpy as np
import pytest

import blocknorm as bn


@pytest.mark.parametrize("r, u", [(1, 3), (2, 3), (3, 2)])
def test_gamma_is_the_worst_vertex_of_the_dual_ball(r, u):
    rng = np.random.default_rng(r)
    X = [rng.standard_normal((20 + i, 7)) for i in range(r)]
    A = np.array([np.linalg.lstsq(x[:, :u], x[:, u:])[0].T for x in X])
    vertices = product(np.vstack([np.eye(r), -np.eye(r)]), repeat=u)
    worst = max(
        np.abs(np.einsum("ikj,ji->ki", A, np.array(Z))).sum(1).max() for Z in vertices
    )
    constants = bn.design_constants(X, range(u))
    assert constants.gamma == pytest.approx(1 - worst)
    assert constants.c_min == pytest.approx(
        min(np.linalg.svd(x[:, :u])[1][-1] ** 2 / len(x) for x in X)
    )
    assert bn.covariance_constants(
        [x.T @ x / len(x) for x in X], np.arange(7) < u
    ) == pytest.approx(constants)


def test_known_covariances():
    assert bn.covariance_constants(bn.toeplitz(6, 0.5), [0, 1]) == pytest.approx(
        (0.5, 0.5, 2)
    )
    assert bn.covariance_constants(
        bn.equicorrelated(6, 0.25), [0, 2, 4]
    ) == pytest.approx((0.5, 0.75, 14 / 9))
    assert bn.covariance_constants(np.eye(2), [0, 1]) == (1, 1, 1)


def test_a_singular_gram_has_a_clear_answer():
    X = np.random.default_rng(0).standard_normal((3, 6))
    assert (
        bn.design_constants(X, range(4))
        == bn.design_constants(0 * X, [0])
        == (-np.inf, 0, np.inf)
    )


@pytest.mark.parametrize("support", [[], [7], [0.5], [-1], [True, False], [1, 0, 0, 1]])
def test_bad_supports_are_named(support):
    with pytest.raises(ValueError, match="support must"):
        bn.design_constants(np.eye(4), support)

import numpy as np
import pytest

import blocknorm as bn


def grams(designs):
    return np.array([x.T @ x / len(x) for x in designs])


def test_designs_have_the_gram_asked_for():
    assert np.allclose(grams(bn.orthogonal_designs(9, 4, r=3)), [np.eye(4)] * 3)
    assert np.allclose(grams(bn.coherent_designs(9, 2, 0.3)), [[1, 0.3], [0.3, 1]])
    assert np.allclose(
        grams(bn.designs_with_gram([bn.toeplitz(3, -0.5), np.eye(3)], 5))[:, 0],
        [[1, -0.5, 0.25], [1, 0, 0]],
    )
    with pytest.raises(ValueError, match="n ≥ p"):
        bn.orthogonal_designs(3, 4)


def test_a_union_of_bases_is_incoherent():
    gram = grams(bn.union_of_bases(50, r=3))
    assert (
        gram.shape == (3, 100, 100)
        and np.abs(gram - np.eye(100)).max() <= (2 / 50) ** 0.5 + 1e-12
    )

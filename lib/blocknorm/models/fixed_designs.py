"""Fixed designs that can meet Theorem 1's conditions."""

import numpy as np
import scipy.fft

from blocknorm.core.arguments import Array, Seed, require_room, whole
from blocknorm.core.problem import Data, is_per_task, read_designs
from blocknorm.models.covariances import MATRIX_GIB, equicorrelated


def _require_room(r: int, n: int, p: int) -> None:
    require_room(f"{r} designs of {n:.4g} by {p:.4g}", r * n * p, gib=MATRIX_GIB)


def designs_with_gram(gram: Data, n: int, r: int = 2, seed: Seed = 0) -> list[Array]:
    """Random n×p designs whose XᵀX/n is exactly `gram`.

    Parameters
    ----------
    gram
        One positive definite p×p matrix, or one for each task.
    n, r
        The rows of each design, at least p, and the number of designs.
    seed
        A number, or a NumPy Generator.

    Examples
    --------
    >>> gram = bn.toeplitz(3, 0.5)
    >>> first, second = bn.designs_with_gram(gram, n=10)
    >>> np.allclose(first.T @ first / 10, gram)
    True
    """
    grams = np.array(list(read_designs(gram, "gram").values()))
    n = whole("n", n)
    r = whole("r", r)
    p = grams.shape[1]
    if n < p:
        raise ValueError(
            f"a design with a set Gram matrix needs n ≥ p, but n = {n} and p = {p}"
        )
    if is_per_task(gram) and len(grams) != r:
        raise ValueError(f"gram holds {len(grams)} matrices but r = {r}")
    _require_room(r, n, p)

    gaussians = np.random.default_rng(seed).standard_normal((r, n, p))
    orthonormal = np.linalg.qr(gaussians).Q
    return list(orthonormal @ np.linalg.cholesky(n * grams, upper=True))


def coherent_designs(
    n: int, p: int, coherence: float, r: int = 2, seed: Seed = 0
) -> list[Array]:
    """Designs in which every pair of columns has the same correlation.

    Parameters
    ----------
    n, p
        The shape of each design, with n ≥ p. Each column has ‖Xₖ‖² = n.
    coherence
        The correlation.
    r, seed
        As in `designs_with_gram`.

    Examples
    --------
    >>> X = bn.coherent_designs(n=10, p=4, coherence=0.3)[0]
    >>> print(round(X[:, 0] @ X[:, 1] / 10, 6))
    0.3
    """
    return designs_with_gram(equicorrelated(p, coherence), n, r, seed)


def orthogonal_designs(n: int, p: int, r: int = 2, seed: Seed = 0) -> list[Array]:
    """Designs with orthogonal columns, for which γ = C_min = D_max = 1.

    Parameters
    ----------
    n, p, r, seed
        As in `coherent_designs`.

    Examples
    --------
    >>> designs = bn.orthogonal_designs(n=10, p=4)
    >>> np.allclose(bn.design_constants(designs, support=[0, 1]), 1)
    True
    """
    return coherent_designs(n, p, 0.0, r, seed)


def union_of_bases(n: int, r: int = 2, seed: Seed = 0) -> list[Array]:
    """n×2n designs of spikes and cosines, whose coherence is at most √(2/n).

    Parameters
    ----------
    n, r
        The rows of each design, and the number of designs. Each column has ‖Xₖ‖² = n.
    seed
        Of the order of the columns, which differs between the designs.

    Examples
    --------
    >>> [X.shape for X in bn.union_of_bases(n=16)]
    [(16, 32), (16, 32)]
    """
    n = whole("n", n)
    r = whole("r", r)
    _require_room(r, n, 2 * n)
    spikes = np.sqrt(n) * np.eye(n)
    cosines = scipy.fft.dct(spikes, norm="ortho")
    both = np.hstack([spikes, cosines])
    rng = np.random.default_rng(seed)
    return [both[:, rng.permutation(2 * n)] for _ in range(r)]

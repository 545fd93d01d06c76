"""Covariances, and fixed designs that meet Theorem 1's conditions. Columns have ‖Xₖ‖² = n, or a given Gram's."""

from typing import Any

import numpy as np
import scipy.fft

from blocknorm.core.problem import Array, is_per_task, number, read_designs, whole


def toeplitz(p: int, correlation: float) -> Array:
    """Features j and k have correlation^|j − k|."""
    steps = np.arange(whole("p", p))
    return np.asarray(number("correlation", correlation, -1, 1) ** np.abs(steps[:, None] - steps))


def equicorrelated(p: int, correlation: float) -> Array:
    """Every pair of features has the same correlation."""
    correlation = number("correlation", correlation, -1 / max(whole("p", p) - 1, 1), 1)
    return correlation + (1 - correlation) * np.eye(int(p))


def designs_with_gram(gram: Any, n: int, r: int = 2, seed: Any = 0) -> list[Array]:
    """Random n×p designs whose XᵀX/n is exactly `gram`: one positive definite matrix, or one for each task."""
    grams, rng = list(read_designs(gram, "gram").values()), np.random.default_rng(seed)
    if whole("n", n) < len(grams[0]):
        raise ValueError(f"a design with a set Gram matrix needs n ≥ p, but n = {n} and p = {len(grams[0])}")
    if is_per_task(gram) and len(grams) != r:
        raise ValueError(f"gram holds {len(grams)} matrices but r = {r}")
    frames = np.linalg.qr(rng.standard_normal((whole("r", r), int(n), len(grams[0])))).Q
    return list(frames @ np.linalg.cholesky(n * np.array(grams), upper=True))


def coherent_designs(n: int, p: int, coherence: float, r: int = 2, seed: Any = 0) -> list[Array]:
    """Designs in which every pair of columns has exactly this correlation."""
    return designs_with_gram(equicorrelated(p, coherence), n, r, seed)


def orthogonal_designs(n: int, p: int, r: int = 2, seed: Any = 0) -> list[Array]:
    """Designs with orthogonal columns, for which γ = C_min = D_max = 1."""
    return coherent_designs(n, p, 0.0, r, seed)


def union_of_bases(n: int, r: int = 2, seed: Any = 0) -> list[Array]:
    """n×2n designs of spikes and cosines, in a random order for each task. Their coherence is at most √(2/n)."""
    spikes, rng = np.sqrt(n := whole("n", n)) * np.eye(n), np.random.default_rng(seed)
    both = np.hstack([spikes, scipy.fft.dct(spikes, norm="ortho")])
    return [both[:, rng.permutation(2 * n)] for _ in range(whole("r", r))]

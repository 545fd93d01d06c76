"""Test problems, and optimality recomputed from its definitions."""

import numpy as np

import blocknorm as bn


class SparseGroup(bn.Penalty):
    """A user's penalty: ‖b‖₂ + ‖b‖₁. Its dual norm is found by bisection."""

    def norm(self, rows):
        return np.linalg.norm(rows, axis=-1) + np.abs(rows).sum(axis=-1)

    def dual_norm(self, rows):
        sizes = np.abs(rows)
        low = np.zeros(len(rows))
        high = sizes.max(axis=-1)
        for _ in range(56):
            middle = (low + high) / 2
            rest = np.linalg.norm(np.maximum(sizes - middle[:, None], 0), axis=-1)
            low = np.where(rest > middle, middle, low)
            high = np.where(rest > middle, high, middle)
        return high

    def prox(self, rows, step):
        soft = rows - np.clip(rows, -step, step)
        lengths = np.linalg.norm(soft, axis=-1, keepdims=True)
        return soft * (1 - step / np.maximum(lengths, step))


def problem(seed, n=30, p=40, r=3, shared=False, correlation=0.0):
    rng = np.random.default_rng(seed)
    sizes = [n] if shared else rng.integers(n // 2 + 1, n + 1, r)
    X = [rng.standard_normal((size, p)) for size in sizes]
    for x in X:
        for k in range(1, p):
            x[:, k] = correlation * x[:, k - 1] + np.sqrt(1 - correlation**2) * x[:, k]
    B = (
        rng.standard_normal((p, r))
        * (rng.random((p, 1)) < 0.2)
        * (rng.random((p, r)) < 0.7)
    )
    y = [
        x @ b + 0.3 * rng.standard_normal(len(x))
        for x, b in zip(X * (r // len(X)), B.T, strict=True)
    ]
    return (X[0], np.column_stack(y)) if shared else (X, y)


def norms(B, Z, penalty):
    """Each row's norm in B and dual norm in Z."""
    B, Z = np.abs(B), np.abs(Z)
    if isinstance(penalty, SparseGroup):
        return penalty.norm(B), penalty.dual_norm(Z)
    if isinstance(penalty, bn.Lq):
        q = penalty.q
        return np.linalg.norm(B, q, axis=1), np.linalg.norm(Z, q / (q - 1), axis=1)
    if penalty == "l2":
        return np.sqrt((B**2).sum(1)), np.sqrt((Z**2).sum(1))
    if penalty == "l1":
        return B.sum(1), Z.max(1)
    if penalty == "linf":
        return B.max(1), Z.sum(1)
    ratio = getattr(penalty, "ratio", B.shape[1] ** -0.5)
    splits = [
        level + ratio * (B - level[:, None]).clip(0).sum(1)
        for level in [0 * B[:, 0], *B.T]
    ]
    return np.min(splits, axis=0), np.maximum(Z.sum(1), Z.max(1) / ratio)


def each_task(X, y):
    """Pairs of a design and a response."""
    if isinstance(X, list):
        return list(zip(X, y, strict=True))
    return [(X, response) for response in np.atleast_2d(y.T)]


def assert_optimal(X, y, lam, penalty, coef, slack=1e-7):
    """Z is in the dual ball and ⟨Zₖ, Bₖ⟩ = ‖Bₖ‖ on every row, so dust in place of a
    zero would fail.
    """
    tasks = each_task(X, y)
    Z = np.column_stack(
        [
            x.T @ (v - x @ b) / (lam * len(v))
            for (x, v), b in zip(tasks, coef.T, strict=True)
        ]
    )
    size, dual_size = norms(coef, Z, penalty)
    assert dual_size.max() <= 1 + slack
    assert (np.abs((Z * coef).sum(1) - size) <= slack * size).all()
    if penalty == "linf":  # Lemma 1, with exact ties
        assert np.abs(Z[np.abs(coef) < size[:, None]]).max(initial=0) <= slack
    return Z


def gap_by_definition(X, y, lam, penalty, coef):
    tasks = each_task(X, y)
    residuals = [v - x @ b for (x, v), b in zip(tasks, coef.T, strict=True)]
    pull = np.column_stack(
        [x.T @ e / len(e) for (x, _), e in zip(tasks, residuals, strict=True)]
    )
    size, dual_size = norms(coef, pull, penalty)
    shrink = min(1, lam / dual_size.max())
    at_zero = sum(np.mean(v**2) / 2 for _, v in tasks)
    dual = at_zero - sum(
        np.mean((v - shrink * e) ** 2) / 2
        for (_, v), e in zip(tasks, residuals, strict=True)
    )
    return (
        sum(np.mean(e**2) / 2 for e in residuals) + lam * size.sum() - dual
    ) / at_zero

"""The random problems of the paper: r sparse regressions with Gaussian designs and noise."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from blocknorm.core.problem import Array, number, real_array, require_finite, whole

MAX_DRAW = 2**28  # numbers in one draw: 2 GiB


def bartlett(rng: np.random.Generator, stack: tuple[int, ...], n: int, columns: int) -> Array:
    """A stack of n×columns standard Gaussian matrices, each rotated to a triangle of at most `columns` rows."""
    rows = min(n, columns)
    triangles, diagonal = np.zeros((*stack, rows, columns)), np.arange(rows)
    normals, start = rng.standard_normal((*stack, rows * columns - rows * (rows + 1) // 2)), 0
    for j in range(rows):
        triangles[..., j, j + 1 :] = normals[..., start : (start := start + columns - j - 1)]
    triangles[..., diagonal, diagonal] = np.sqrt(rng.chisquare(float(n) - diagonal, (*stack, rows)))
    return triangles


@dataclass(frozen=True)
class Model:
    """r tasks over p features, each task with s non-zero coefficients.

    `overlap` is the share of a task's rows that all tasks have, and reads back as rounding left it. It may instead
    be a pattern {tasks sharing a row: number of such rows}, whose rows are dealt to the tasks in turn; `s` is then
    optional. Non-zeros have magnitude `b_min`, plus `magnitude_gap` for the first task on the rows that it shares.
    `covariance` is None for the identity, one p×p matrix, or one for each task.
    """

    p: int
    s: int = 0
    overlap: Any = 1.0
    r: int = 2
    sigma: float = 0.1
    b_min: float = 1.0
    magnitude_gap: float = 0.0
    covariance: Any = None

    def __post_init__(self) -> None:
        def store(**fields: Any) -> None:
            self.__dict__.update(fields)

        store(p=whole("p", self.p, high=1e300), r=whole("r", self.r, high=1000), b_min=number("b_min", self.b_min))
        store(**{name: number(name, getattr(self, name), closed=True) for name in ("sigma", "magnitude_gap")})
        if isinstance(self.overlap, Mapping):
            pattern = {
                whole("the tasks sharing a row in overlap", tasks, high=self.r): whole("a count in overlap", rows, 0)
                for tasks, rows in self.overlap.items()
            }
            busiest = -(-sum(tasks * rows for tasks, rows in pattern.items()) // self.r)
            if not busiest or 0 != self.s < busiest:
                raise ValueError(f"overlap gives a task {busiest} rows, but it must give from 1 to s = {self.s}")
            store(overlap=pattern, s=whole("s", self.s or busiest))
        else:
            s, overlap = whole("s", self.s), number("overlap", self.overlap, high=1, closed=True)
            store(s=s, overlap=math.floor(overlap * s + 0.5 + 1e-9) / s if self.r > 1 else 1.0)
        if self.u > self.p:
            raise ValueError(f"the supports need {self.u} rows, but p is only {self.p}")
        if self.covariance is not None:
            store(covariance=self._read_covariance())

    def _read_covariance(self) -> Array:
        matrices = real_array("covariance", self.covariance).copy()
        if matrices.shape not in ((self.p, self.p), (self.r, self.p, self.p)):
            raise ValueError(f"covariance must be one or {self.r} matrices of size {self.p}, got {matrices.shape}")
        require_finite("covariance", matrices)
        rounding = 1e-7 * np.abs(matrices).max()
        if np.abs(matrices - matrices.mT).max() > rounding or np.linalg.eigvalsh(matrices).min() < -rounding:
            raise ValueError("covariance must be symmetric and positive semi-definite")
        matrices.flags.writeable = False
        return matrices

    @property
    def pattern(self) -> dict[int, int]:
        """{tasks sharing a row: number of such rows}, the most shared first."""
        if isinstance(self.overlap, dict):
            counts = self.overlap
        else:
            shared = round(self.overlap * self.s)
            counts = {1: self.r * (self.s - shared), self.r: shared}
        return {tasks: rows for tasks, rows in sorted(counts.items(), reverse=True) if rows}

    @property
    def u(self) -> int:
        """The size of U, the union of the supports. They are the first u rows."""
        return sum(self.pattern.values())

    @property
    def m(self) -> int:
        """The number of rows that tasks share."""
        return self.u - self.pattern.get(1, 0)

    @property
    def log_outside(self) -> float:
        """log N, where N = p − u rows lie outside U."""
        if self.p - self.u < 2:
            raise ValueError(f"the limit laws need N = p − u ≥ 2 unused rows, but p = {self.p} and u = {self.u}")
        return math.log(self.p - self.u)

    @cached_property
    def magnitudes(self) -> Array:
        """|B̄| on U, as a (u, r) matrix."""
        sharing = np.repeat(list(self.pattern), list(self.pattern.values()))
        magnitudes = np.zeros((self.u, self.r))
        magnitudes[np.repeat(np.arange(self.u), sharing), np.arange(sharing.sum()) % self.r] = self.b_min
        magnitudes[(sharing > 1) & (magnitudes[:, 0] > 0), 0] += self.magnitude_gap
        magnitudes.flags.writeable = False
        return magnitudes

    @cached_property
    def _roots(self) -> Array:
        values, vectors = np.linalg.eigh(self.covariance)
        return np.asarray(vectors * np.sqrt(values.clip(0))[..., None, :] @ vectors.mT)

    def require_room(self, rows: int) -> None:
        """Refuse designs of this many rows if they would not fit in memory."""
        if self.r * rows * self.p > MAX_DRAW:
            raise ValueError(
                f"{self.r} designs of {rows:.4g} × {self.p:.4g} pass the memory limit of 2 GiB a draw. "
                "simulate(..., engine='exact') never draws them, and takes any size when covariance is None."
            )

    def draw(self, n: int, seed: Any = 0, *, compact: bool = False) -> tuple[list[Array], list[Array], Array]:
        """Designs, responses and the (p, r) truth, whose signs are random. `seed` may be a NumPy Generator.

        A `compact` draw has at most p + 1 rows however large n is, yet its XᵀX/n, Xᵀy/n and yᵀy/n, and so its
        solutions, have the law of n samples.
        """
        n, rng = whole("n", n), np.random.default_rng(seed)
        self.require_room(min(n, self.p + 1) if compact else n)
        truth = np.zeros((self.p, self.r))
        truth[: self.u] = self.magnitudes * rng.choice([-1, 1], (self.u, self.r)) + 0.0  # no negative zeros
        if compact:
            both = bartlett(rng, (self.r,), n, self.p + 1) * math.sqrt(min(n, self.p + 1) / n)
            X, noise = both[..., :-1].copy(), both[..., -1]
        else:
            X, noise = rng.standard_normal((self.r, n, self.p)), rng.standard_normal((self.r, n))
        if self.covariance is not None:
            X = X @ self._roots
        return list(X), [X[i] @ truth[:, i] + self.sigma * noise[i] for i in range(self.r)], truth

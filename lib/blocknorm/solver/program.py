"""Program (6) of the paper: minimise Σᵢ ‖yⁱ − Xⁱβⁱ‖²/(2nᵢ) + λ Σₖ ‖Bₖ‖ over the p×r matrix B."""

import math
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from blocknorm.core.penalties import Dirty, Penalty, read_penalty
from blocknorm.core.problem import Array, Problem, number, read_coefficients, read_problem, real_array, whole
from blocknorm.solver.kernels.working_set import CROWDED, relative_gap, solve_path

MAX_SWEEPS = 100_000


class ConvergenceWarning(UserWarning):
    """A solve stopped short of its tolerance."""


@dataclass(frozen=True, eq=False)
class Fit:
    """A solution and its certificate. `coef` is B and `dual` is Z = Xᵀ(y − XB)/(λn), both (p, r)."""

    coef: Array
    dual: Array
    objective: float
    duality_gap: float  # relative to the objective at B = 0
    converged: bool
    penalty: Penalty

    @property
    def support(self) -> NDArray[np.bool_]:
        """Which rows are not zero."""
        return np.asarray(self.coef.any(axis=1))

    def signed_support(self, rule: str | None = None) -> NDArray[np.int64]:
        """Signs by the "dual" or the "primal" rule; by default dual for `linf`, and primal for `l1` and `dirty`."""
        return self.penalty.signed_support(self.coef, rule)

    def recovers(self, truth: Any, event: str = "signed") -> bool:
        """Whether the fit has the truth's "signed" support, or just the "union" of its supports."""
        return bool(self.penalty.recovers(self.coef, read_coefficients("truth", truth, *self.coef.shape), event))


@dataclass(frozen=True, eq=False)
class Path:
    """Solutions along a sequence of λ: `coefs` is (len(lams), p, r)."""

    lams: Array
    coefs: Array
    duality_gaps: Array
    penalty: Penalty

    def recovers(self, truth: Any, event: str = "signed") -> NDArray[np.bool_]:
        """`Fit.recovers` at each λ."""
        truth = read_coefficients("truth", truth, *self.coefs.shape[1:])
        return np.asarray(self.penalty.recovers(self.coefs, truth, event))


def _call_kernel(problem: Problem, lams: Array, depth: float, tol: float, max_sweeps: int, start: Any) -> Any:
    """Lasso tasks are independent. They go together only while sharing the passes over X outweighs sharing rows."""
    table = np.array([(x.ctypes.data, *x.shape, *x.strides) for x in problem.designs.values()])
    (r, n), p, warm = problem.responses.shape, problem.p, start is not None
    separable = depth == r > 1 and len(lams) > 0

    def run(table: Any, tasks: slice, depth: float, tol: float, max_rows: int) -> Any:
        responses = problem.responses[tasks]
        coefs = np.zeros((len(lams), p, len(responses)))
        if warm and responses.any():
            coefs[0] = start[:, tasks]
        return coefs, *solve_path(table, responses, lams, depth, tol, max_sweeps, max_rows, warm, coefs)

    if not separable or len(table) == 1:
        together = run(table, slice(r), depth, tol, math.isqrt(n * p) // 4 if separable and 2 * p > n else p)
        if together[3] != CROWDED:
            return together
    apart = (run(table[i % len(table), None], slice(i, i + 1), 1.0, tol / 2, p) for i in range(r))
    coefs, certificates, correlations, largest = (np.array(part) for part in zip(*apart, strict=True))
    certificates = np.hstack([certificates[..., :4].sum(axis=0), certificates[..., 4:].max(axis=0)])
    return coefs[..., 0].transpose(1, 2, 0).copy(), certificates, correlations[:, 0], largest.max()


def _run(
    problem: Problem, penalty: Penalty, lams: Array, tol: float = 1.0, max_sweeps: int = 1, start: Any = None
) -> tuple[Array, list[tuple[float, float, float]], Array, float]:
    """For each λ the coefficients and (objective, gap, worst row); then the last correlations and their dual norm."""
    tol, max_sweeps = number("tol", tol), whole("max_sweeps", max_sweeps, high=1e18)
    start = None if start is None else read_coefficients("start", start, problem.p, problem.r)
    coefs, terms, correlations, largest = _call_kernel(
        problem, lams * penalty.scale, penalty.depth, tol, max_sweeps, start
    )
    if not math.isfinite(largest):
        problem.require_finite()
        raise ValueError("X and y are too large or too small to square in floating point: rescale them")
    certificates = [(row[1] + row[2], relative_gap(*row[:5]), row[5]) for row in terms.tolist()]
    missed = [(index, gap, row) for index, (_, gap, row) in enumerate(certificates) if max(gap, row) > tol]
    if missed:
        index, gap, row = max(missed, key=lambda miss: max(miss[1:]))
        warnings.warn(
            f"{len(missed)} of {len(lams)} solves did not converge to tol={tol:g}. At lam={lams[index]:g} the relative "
            f"duality gap reached is {gap:.3g}, and the worst row is {row:.3g}·lam from optimal. "
            "Raise max_sweeps, tol or lam.",
            ConvergenceWarning,
            stacklevel=3,
        )
    return coefs, certificates, correlations, float(largest) / penalty.scale


def solve(
    X: Any, y: Any, lam: float, penalty: str | Dirty = "linf", tol: float = 1e-8,
    *, start: Any = None, max_sweeps: int = MAX_SWEEPS,
) -> Fit:  # fmt: skip
    """Solve program (6) for X (n, p) with y (n, r) or (n,), or for a list of designs with a list of vectors.

    It stops when the relative duality gap is at most `tol` and every row is within `tol`·λ of optimal, and warns
    if `max_sweeps` come first. `start` is a (p, r) guess.
    """
    problem, lam = read_problem(X, y), number("lam", lam)
    norm = read_penalty(penalty, problem.r)
    coefs, certificates, correlations, _ = _run(problem, norm, np.array([lam]), tol, max_sweeps, start)
    objective, gap, worst_row = certificates[0]
    correlations /= lam
    return Fit(coefs[0], correlations.T, objective, gap, max(gap, worst_row) <= tol, norm)


def lambda_max(X: Any, y: Any, penalty: str | Dirty = "linf") -> float:
    """The least λ at which B = 0 is the solution."""
    problem = read_problem(X, y)
    return _run(problem, read_penalty(penalty, problem.r), np.empty(0))[3]


def path(
    X: Any, y: Any, lams: Any = None, penalty: str | Dirty = "linf", tol: float = 1e-8, *, max_sweeps: int = MAX_SWEEPS
) -> Path:
    """Solve at each of `lams`, each from the solution before; by default 100 values from λ_max down to λ_max/100."""
    problem = read_problem(X, y)
    norm = read_penalty(penalty, problem.r)
    if lams is None:
        lams = (_run(problem, norm, np.empty(0))[3] or 1.0) * np.geomspace(1, 0.01, 100)
    lams = np.array(real_array("lams", lams), ndmin=1)
    if lams.ndim > 1 or not lams.size:
        raise ValueError(f"lams must be a non-empty sequence of numbers, got shape {lams.shape}")
    for extreme in (lams.min(), lams.max()):
        number("every value in lams", extreme)
    coefs, certificates, _, _ = _run(problem, norm, lams, tol, max_sweeps)
    return Path(lams, coefs, np.array(certificates)[:, 1], norm)

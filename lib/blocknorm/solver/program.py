"""Program (6): minimise Σᵢ ‖yⁱ − Xⁱβⁱ‖²/(2nᵢ) + λ Σₖ ‖Bₖ‖ over the p×r matrix B."""

import numpy as np
from numpy.typing import ArrayLike

from blocknorm.core.arguments import Array, number, real_array
from blocknorm.core.penalties import PenaltyLike, read_penalty
from blocknorm.core.problem import Data, read_coefficients, read_problem
from blocknorm.core.progress import track
from blocknorm.solver.driver import (
    MAX_SWEEPS,
    find_lambda_max,
    read_stopping,
    solve_each,
)
from blocknorm.solver.results import Fit, Path
from blocknorm.solver.row_weights import Reweighted, read_row_weights


def solve(
    X: Data,
    y: Data,
    lam: float,
    penalty: PenaltyLike = "linf",
    tol: float = 1e-8,
    *,
    penalty_weights: ArrayLike | None = None,
    start: ArrayLike | None = None,
    max_sweeps: int = MAX_SWEEPS,
) -> Fit:
    """Minimise Σᵢ ‖yⁱ − Xⁱβⁱ‖²/(2nᵢ) + λ Σₖ ‖Bₖ‖, with exact zeros and ties.

    Parameters
    ----------
    X, y
        One design (n, p) with responses (n, r) or (n,); or a list of designs
        (nᵢ, p) with a list of responses (nᵢ,).
    lam
        The weight λ of the penalty.
    penalty
        The row norm: "linf", "l1", "l2", "dirty", `Dirty(ratio)`, `Lq(q)` or your
        own `Penalty`.
    tol
        The solve stops when the relative duality gap is at most `tol`, and every
        row is within `tol`·λ of optimal.
    penalty_weights
        A factor wₖ on each row's norm. 0 leaves the row unpenalised, and inf keeps
        it at zero.
    start
        A (p, r) guess at B.
    max_sweeps
        If this many sweeps come first, the solve stops with a `ConvergenceWarning`.

    Examples
    --------
    >>> X, y, truth = bn.Model(p=64, s=4, overlap=0.5).draw(n=300)
    >>> fit = bn.solve(X, y, lam=0.1)
    >>> fit.coef.shape, fit.recovers(truth)
    ((64, 2), True)
    """
    problem = read_problem(X, y)
    lam = number("lam", lam)
    norm = read_penalty(penalty, problem.r)
    stopping = read_stopping(tol, max_sweeps)
    if start is not None:
        start = read_coefficients("start", start, problem.p, problem.r)
    weights = read_row_weights(penalty_weights, problem.p)

    plain = Reweighted(problem, weights)
    lams = np.array([lam])
    solutions = solve_each(plain.problem, norm, lams, stopping, plain.reduce(start))
    coef = plain.restore(solutions.coefs)[0]
    correlations = solutions.correlations.T
    if weights is not None:
        correlations = problem.correlations(coef)
    certificate = solutions.certificates[0]
    return Fit(
        coef=coef,
        dual=correlations / lam,
        objective=certificate.objective,
        duality_gap=certificate.gap,
        converged=certificate.meets(stopping.tol),
        penalty=norm,
        lam=lam,
    )


def lambda_max(
    X: Data,
    y: Data,
    penalty: PenaltyLike = "linf",
    *,
    penalty_weights: ArrayLike | None = None,
) -> float:
    """The least λ at which every penalised row of the solution is zero.

    Parameters
    ----------
    X, y, penalty, penalty_weights
        As in `solve`.

    Examples
    --------
    >>> X, y = [[1.0]], [[3.0, -4.0]]
    >>> [bn.lambda_max(X, y, penalty) for penalty in ("l1", "l2", "linf")]
    [4.0, 5.0, 7.0]
    """
    problem = read_problem(X, y)
    plain = Reweighted(problem, read_row_weights(penalty_weights, problem.p))
    return find_lambda_max(plain.problem, read_penalty(penalty, problem.r))


def path(
    X: Data,
    y: Data,
    lams: ArrayLike | None = None,
    penalty: PenaltyLike = "linf",
    tol: float = 1e-8,
    *,
    penalty_weights: ArrayLike | None = None,
    max_sweeps: int = MAX_SWEEPS,
    progress: bool = True,
) -> Path:
    """Solve at many values of λ, starting each from the solution at the next larger.

    Parameters
    ----------
    X, y, penalty, tol, penalty_weights, max_sweeps
        As in `solve`.
    lams
        The values of λ, in any order. The default is 100 of them, from λ_max down to
        λ_max/100.
    progress
        Whether to show a bar while slow work runs.

    Examples
    --------
    >>> X, y, truth = bn.Model(p=64, s=4, overlap=0.5).draw(n=300)
    >>> path = bn.path(X, y)
    >>> path.coefs.shape, bool(path.recovers(truth).any())
    ((100, 64, 2), True)
    """
    problem = read_problem(X, y)
    norm = read_penalty(penalty, problem.r)
    stopping = read_stopping(tol, max_sweeps)
    plain = Reweighted(problem, read_row_weights(penalty_weights, problem.p))
    if lams is None:
        largest = find_lambda_max(plain.problem, norm) or 1.0  # λ_max is 0 when y is
        lams = largest * np.geomspace(1, 0.01, 100)
    lams = _read_lams(lams)
    negated, positions = np.unique(-lams, return_inverse=True)
    falling = -negated

    with track("path", len(falling) * problem.r, progress) as bar:
        solutions = solve_each(plain.problem, norm, falling, stopping, progress=bar)
    coefs = plain.restore(solutions.coefs)
    if not np.array_equal(lams, falling):  # the copy is large, so it is often spared
        coefs = coefs[positions]
    gaps = np.array([certificate.gap for certificate in solutions.certificates])
    return Path(lams, coefs, gaps[positions], norm)


def _read_lams(lams: ArrayLike) -> Array:
    values = np.array(real_array("lams", lams), ndmin=1)
    if values.ndim > 1 or not values.size:
        raise ValueError(
            f"lams must be a non-empty sequence of numbers, got shape {values.shape}"
        )
    for extreme in (values.min(), values.max()):
        number("every value in lams", extreme)
    return values

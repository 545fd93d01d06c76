"""Testing a user's penalty, since a certificate is only as true as its three methods.

b = prox(v, step) is right exactly when z = (v − b)/step lies in the dual ball and
⟨z, b⟩ = norm(b). That ties the three together, and it is tried on some fixed rows.
"""

from typing import NoReturn

import numpy as np

from blocknorm.core.arguments import Array, Mask
from blocknorm.core.penalties.base import Penalty

SLACK = 1e-6  # relative
STEP = 0.7  # not 1, so that a prox which ignores its step is caught
ROWS = 24


def require_agreement(penalty: Penalty, r: int) -> None:
    """Refuse a penalty whose methods do not describe one norm on rows of r entries."""
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((ROWS, r))
    rows[::3, 1:] *= rng.random((ROWS // 3, r - 1)) < 0.5

    # Put the rows at dual norms from well inside the step's ball to far outside it.
    excess = np.geomspace(0.3, 30, ROWS)
    rows *= (STEP * excess / _lengths(penalty, "dual_norm", rows))[:, None]
    shrunk = _call(penalty, "prox", rows, rows.shape, STEP)
    duals = (rows - shrunk) / STEP

    def refuse_any(is_wrong: Mask, complaint: str) -> None:
        if is_wrong.any():
            row = np.array2string(rows[is_wrong.argmax()], precision=4, threshold=8)
            _refuse(penalty, f"{complaint}. Try the row v = {row}, with step = {STEP}")

    refuse_any(
        (excess < 1) & shrunk.any(axis=1),
        "prox and dual_norm disagree: prox(v, step) must be exactly zero if "
        "dual_norm(v) is below step",
    )
    dual_norms = _lengths(penalty, "dual_norm", duals)
    refuse_any(
        np.abs(dual_norms - np.minimum(excess, 1)) > SLACK,
        "prox and dual_norm disagree: dual_norm(v - prox(v, step)) must be the smaller "
        "of step and dual_norm(v)",
    )
    norms = _call(penalty, "norm", shrunk, (ROWS,))
    aligned = np.einsum("ki,ki->k", duals, shrunk)
    refuse_any(
        np.abs(norms - aligned) > SLACK * np.abs(aligned),
        "prox and norm disagree: for b = prox(v, step), norm(b) must be the inner "
        "product of b and (v - b)/step",
    )
    largest_products = np.abs(rows @ (duals.T / dual_norms)).max(axis=1)
    refuse_any(
        largest_products > (1 + SLACK) * _lengths(penalty, "norm", rows),
        "norm and dual_norm disagree: no inner product of v and z may pass "
        "norm(v) * dual_norm(z)",
    )


def _lengths(penalty: Penalty, method: str, rows: Array) -> Array:
    """The norm or dual norm of rows that are not zero."""
    lengths = _call(penalty, method, rows, (len(rows),))
    if (lengths <= 0).any():
        _refuse(penalty, f"{method} must be positive on every row but zero")
    return lengths


def _call(
    penalty: Penalty, method: str, rows: Array, shape: tuple[int, ...], *step: float
) -> Array:
    """Call a method, with a row of zeros added, and check the form of its answer."""
    padded = np.vstack([rows, np.zeros(rows.shape[1])])
    given = padded.copy()
    try:
        answer = np.asarray(getattr(penalty, method)(given, *step), dtype=np.float64)
    except Exception as error:
        name = f"{type(penalty).__name__}.{method}"
        error.add_note(f"{name} was given rows of r = {rows.shape[1]} tasks.")
        raise
    expected = (len(padded), *shape[1:])
    if answer.shape != expected:
        _refuse(
            penalty,
            f"for rows of shape {padded.shape}, {method} must return shape {expected}, "
            f"but returned {answer.shape}",
        )
    if not np.array_equal(given, padded):
        _refuse(penalty, f"{method} changes the rows that it is given: work on a copy")
    if answer[-1].any():
        _refuse(
            penalty, f"{method} must give zero for a row of zeros, not {answer[-1]}"
        )
    if not np.isfinite(answer).all():
        _refuse(penalty, f"{method} returned NaN or inf")
    return answer[:-1]


def _refuse(penalty: Penalty, complaint: str) -> NoReturn:
    raise ValueError(f"in the penalty {type(penalty).__name__}, {complaint}")

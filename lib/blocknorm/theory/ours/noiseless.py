"""The samples with which the truth itself is found, when there is no noise."""

import numpy as np
from scipy.optimize import minimize_scalar

from blocknorm.core.penalties import PenaltyLike, read_penalty
from blocknorm.models.model import Model
from blocknorm.theory.ours.noisy_rows import NoisyRows
from blocknorm.theory.ours.state_evolution import require_predictable

FAINT = 1e-7  # as a share of the magnitudes, it stands for noise that tends to 0
LONGEST_STEP = 80  # in standard deviations, past which no row of 10³⁰⁰ is left


def noiseless_threshold(model: Model, penalty: PenaltyLike = "linf") -> float:
    """The n past which the B of least penalty that fits noiseless data is the truth.

    It is the statistical dimension of the penalty's descent cone, for each task. The
    chance rises from 0 to 1 within a few √n samples of it.

    Parameters
    ----------
    model
        Its sigma is ignored. The tasks must be alike, and each must have a standard
        Gaussian design of its own.
    penalty
        As in `simulate`.

    Examples
    --------
    >>> round(bn.noiseless_threshold(bn.Model(p=1000, s=100), "l1"))
    329
    """
    name = "noiseless_threshold"
    require_predictable(model, name, "sizes", "magnitude_gap")
    norm = read_penalty(penalty, model.r)
    rows = NoisyRows(model, norm)
    if not rows.is_alike:
        raise ValueError(
            f"{name} needs tasks that are alike, but the penalty {norm} or the "
            f"overlap {model.overlap} treats some differently"
        )
    noise = np.full(model.r, FAINT * (model.b_min + model.spread))

    def dimension(t: float) -> float:
        """Σₖ E dist²(g, t·∂Ω(B̄ₖ))/r, which is the prox's error under faint noise."""
        return float(rows.update(noise, t * noise).errors.mean() / noise[0] ** 2)

    longest = LONGEST_STEP * norm.dual_norm(rows.rays.ways).max()
    found = minimize_scalar(
        lambda t: np.log(dimension(t)),
        bounds=(0, longest),
        options={"xatol": 1e-5 * longest},
    )
    return min(float(np.exp(found.fun)), float(model.p))

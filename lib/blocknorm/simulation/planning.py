"""How many samples a model needs under each penalty, with λ and the dirty ratio tuned by simulation."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from blocknorm.core.penalties import PENALTIES, Dirty, read_penalty
from blocknorm.core.problem import number, whole
from blocknorm.models.model import Model
from blocknorm.simulation.sample_sizes import MAX_N, Unreachable, sample_size
from blocknorm.simulation.success import simulate
from blocknorm.solver.program import lambda_max, path
from blocknorm.theory.ours.thresholds import limit_problem

if TYPE_CHECKING:
    import pandas as pd

PLACES = (0.5, 0.03, 0.1, 0.2, 0.3, 0.4, 0.65, 0.8)  # where to try λ, within the range that works for large n
RATIOS = (0.2, 0.02, 0.1, 0.35, 0.55, 0.8)  # where to try the dirty ratio, between 1/r and 1


def _candidates(model: Model, name: str | Dirty, event: str) -> list[tuple[float, str | Dirty]]:
    """Pairs (λ, penalty) that would succeed with endless samples of an uncorrelated design."""
    X, y, _ = limit_problem(model)
    scale = 1 if model.covariance is None else model.covariance.diagonal(axis1=-2, axis2=-1)[..., : model.u].mean()
    family = [Dirty(1 / model.r + share * (1 - 1 / model.r)) for share in RATIOS] if name == "dirty" else [name]
    candidates = []
    for penalty in family:
        shares = np.concatenate([1 - np.geomspace(1e-4, 0.49, 200), np.geomspace(0.5, 1e-7, 400)])
        fits = path(X, y, lambda_max(X, y, penalty) * shares, penalty)
        good = fits.lams[read_penalty(penalty, model.r).recovers(fits.coefs, y, event)]
        candidates += [(scale * (good[-1] + place * np.ptp(good)), penalty) for place in PLACES if len(good)]
    return candidates


def _tune(model: Model, name: str | Dirty, probability: float, event: str, trials: int, seed: int) -> Any:
    """Race the candidates: find the leader's n, and hand the lead to whichever does best with that many samples."""

    def chance(candidate: tuple[float, str | Dirty], n: int, trials: int) -> float:
        return simulate(model, n, *candidate, event, trials, seed).probability

    field = _candidates(model, name, event)
    leader = next((candidate for candidate in field if chance(candidate, MAX_N, 24) >= max(probability, 0.95)), None)
    if leader is None:
        raise Unreachable(f"no n will do: even with endless samples, no lam gives reliable {event} recovery")
    for _ in range(4):
        n = sample_size(model, leader[0], min(probability, 0.9), leader[1], event, trials, seed).n
        chances = {candidate: chance(candidate, n, trials) for candidate in field}
        previous, leader = leader, max(chances, key=chances.__getitem__)
        if chances[leader] - chances[previous] < 0.03:
            break
        field = [candidate for candidate in field if chances[candidate] >= chances[previous]]
    return leader


def plan(
    model: Model, probability: float = 0.9, event: str = "signed", penalties: Sequence[str | Dirty] = PENALTIES,
    trials: int = 1000, seed: int = 0, *, error: float = 0.05,
) -> "pd.DataFrame":  # fmt: skip
    """For each penalty, the best `lam` (and `ratio`) on a grid, and the least `n` that then reaches `probability`.

    `low` and `high` bound n, which is measured on fresh draws after the tuning. If no n will do, n is inf; if the
    event is not defined, NaN; and `note` says why.
    """
    import pandas as pd

    number("probability", probability, high=1)
    pilot, rows = max(whole("trials", trials) // 8, 48), []
    for name in [penalties] if isinstance(penalties, str | Dirty) else penalties:
        row: dict[str, Any] = {"penalty": read_penalty(name, model.r).name, "event": event, "note": ""}
        if (name, event) == ("l2", "signed"):
            row["note"] = "signed recovery is not defined for l2: use event='union'"
        else:
            try:
                lam, penalty = _tune(model, name, probability, event, pilot, seed + 1)
                size = sample_size(model, lam, probability, penalty, event, trials, seed, error=error)
                row |= {"n": size.n, "low": size.interval[0], "high": size.interval[1], "lam": lam}
                row["ratio"] = getattr(penalty, "ratio", math.nan)
            except Unreachable as reason:
                row |= {"n": math.inf, "low": math.inf, "high": math.inf, "note": str(reason)}
        rows.append(row)
    return pd.DataFrame(rows, columns=["penalty", "event", "n", "low", "high", "lam", "ratio", "note"])

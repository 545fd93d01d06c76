"""The samples with which a penalty's least squared error falls to a target."""

import math
from functools import cache

from scipy.optimize import brentq

from blocknorm.core.penalties import Dirty, PenaltyLike
from blocknorm.models.model import Model
from blocknorm.simulation.curves import MAX_N
from blocknorm.theory.ours.state_evolution import PredictedError, predict_error


def plan_for_error(
    model: Model, variants: list[PenaltyLike], target: float
) -> dict[str, object]:
    """A row of `plan`, for whichever variant of a penalty does best."""

    @cache
    def best(n: int, variant: int) -> PredictedError:
        found = predict_error(model, n, None, variants[variant])
        # With no noise the best λ is a limit, so go on for as long as that pays.
        while not model.sigma and found.squared_error > target:
            further = predict_error(model, n, found.lam / 4, variants[variant])
            if further.squared_error > found.squared_error / 4:
                break
            found = further
        return found

    def least_n(variant: int, start: int) -> int | None:
        def excess(n: float) -> float:
            return math.log(best(round(n), variant).squared_error / target)

        low = high = start
        while excess(high) > 0:
            if high == MAX_N:
                return None
            low, high = high, min(4 * high, MAX_N)
        while excess(low) <= 0:
            if low == 1:
                return 1
            low, high = max(low // 2, 1), low
        n: int = round(brentq(excess, low, high, xtol=0.5, rtol=1e-4))
        while excess(n) > 0:
            n += 1 + n // 10**4
        return n

    leader = 0
    n = least_n(leader, start=min(4 * model.s, MAX_N))
    if n is None:
        note = f"no n will do: even {MAX_N:.0e} samples leave a larger error"
        return {"event": "squared error", "n": math.inf, "note": note}
    for variant in range(1, len(variants)):
        if best(n, variant).squared_error < best(n, leader).squared_error:
            leader = variant
            n = least_n(leader, start=n) or n

    penalty = variants[leader]
    return {
        "event": "squared error",
        "n": n,
        "lam": best(n, leader).lam,
        "ratio": penalty.ratio if isinstance(penalty, Dirty) else math.nan,
        "note": "predicted by state evolution",
    }

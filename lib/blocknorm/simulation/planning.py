"""How many samples a model needs under each penalty, with λ tuned by simulation."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from blocknorm.core.arguments import Integer, Whole, number, require_choice
from blocknorm.core.penalties import (
    EVENTS,
    PENALTIES,
    Dirty,
    Event,
    Penalty,
    PenaltyLike,
    is_built_in,
    read_penalty,
)
from blocknorm.core.progress import track
from blocknorm.models.model import Model, require_covered
from blocknorm.simulation.curves import MAX_N, Curve
from blocknorm.simulation.error_plans import plan_for_error
from blocknorm.simulation.labels import distinct_names
from blocknorm.simulation.sample_sizes import PILOT, Search, Unreachable, round_up
from blocknorm.simulation.trials import read_effort
from blocknorm.simulation.usable_lams import usable_range
from blocknorm.theory.ours.state_evolution import require_predictable

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ["penalty", "event", "n", "low", "high", "lam", "ratio", "note"]
# Where to try λ within its usable range, and the dirty ratio between 1/r and 1.
# The likeliest come first.
PLACES = (0.5, 0.03, 0.1, 0.2, 0.3, 0.4, 0.65, 0.8)
RATIOS = (0.2, 0.02, 0.1, 0.35, 0.55, 0.8)
ROUNDS = 4  # of the race between the candidates
CLEAR_LEAD = 0.03  # a smaller gain in probability ends the race


def plan(
    model: Model,
    probability: float = 0.9,
    event: Event = "signed",
    penalties: PenaltyLike | Sequence[PenaltyLike] = PENALTIES,
    trials: Whole = 1000,
    seed: Integer = 0,
    *,
    squared_error: float | None = None,
    error: float = 0.05,
    progress: bool = True,
) -> "pd.DataFrame":
    """A table of the samples that each penalty needs, at its best λ on a grid.

    `n`, with its interval from `low` to `high`, is measured on fresh draws after `lam`
    and the dirty model's `ratio` are tuned. It is inf if no n will do, and NaN if the
    event is not defined. Then `note` says why.

    Parameters
    ----------
    probability
        The chance of success to reach.
    penalties
        Those to compare. "dirty" has its ratio tuned, and `Dirty(ratio)` keeps it.
    squared_error
        Aim at this ‖B̂ − B̄‖²/r, in place of a probability and an event. Then `n` and
        `lam` come from `predict_error`, so they have no interval.
    model, event, trials, seed, error, progress
        As in `sample_size`.

    Examples
    --------
    >>> model = bn.Model(p=1000, s=10, overlap=1)
    >>> rows = bn.plan(model, penalties=["l1", "linf"], trials=200)
    >>> rows.sort_values("n").penalty.tolist()
    ['linf', 'l1']
    """
    import pandas as pd

    require_covered(model, "plan")
    target = number("probability", probability, high=1)
    require_choice("event", event, EVENTS)
    effort = read_effort(trials, seed, n_jobs=-1)
    error = number("error", error, high=1)
    wanted = [penalties] if isinstance(penalties, str | Penalty) else list(penalties)
    norms = [read_penalty(penalty, model.r) for penalty in wanted]

    names = distinct_names([_label(norm) for norm in norms])

    if squared_error is not None:
        squared_error = number("squared_error", squared_error)
        require_predictable(model, "a plan for a squared_error")
        if (probability, event) != (0.9, "signed"):
            raise ValueError("aim at a squared_error, or at a probability and an event")

    rows = []
    with track("plan", len(wanted), progress) as bar:
        for name, norm, penalty in zip(names, norms, wanted, strict=True):
            if squared_error is None:
                untuned = Curve(model, 1.0, penalty, event, "auto", effort, bar)
                result = _plan_one(untuned, norm, target, error)
            else:
                result = plan_for_error(
                    model, _variants(penalty, model.r), squared_error
                )
            rows.append({"penalty": name, "event": event, "note": ""} | result)
            bar.advance()
    return pd.DataFrame(rows, columns=COLUMNS)


def _label(norm: Penalty) -> str | Penalty:
    """The dirty model's ratio has a column of its own."""
    if isinstance(norm, Dirty):
        return "dirty"
    return str(norm) if is_built_in(norm) else norm


def _plan_one(
    untuned: Curve, norm: Penalty, target: float, error: float
) -> dict[str, object]:
    if norm.sign_rule is None and untuned.event == "signed":
        return {"note": f"signed recovery is not defined for {norm}: use event='union'"}

    untuned.setting(n=1)  # refuses a model that is too large, before any work

    # The race ran on few trials, so its winner may yet level off below the target.
    for leader in reversed(_race(_candidates(untuned.gaussian(), target), target)):
        try:
            tuned = replace(untuned, lam=leader.lam, penalty=leader.penalty)
            search = Search(tuned, target)
        except Unreachable:
            continue
        low, high = search.interval(error)
        penalty = leader.penalty
        return {
            "n": search.n,
            "low": round_up(low),
            "high": round_up(high),
            "lam": leader.lam,
            "ratio": penalty.ratio if isinstance(penalty, Dirty) else math.nan,
        }

    note = (
        f"no n will do: even with {MAX_N:.0e} samples, no lam gives "
        f"{untuned.event} recovery with probability {target:g}"
    )
    return {"n": math.inf, "low": math.inf, "high": math.inf, "note": note}


def _variants(penalty: PenaltyLike, r: int) -> list[PenaltyLike]:
    """The penalty, or for "dirty" each ratio to try."""
    if penalty != "dirty":
        return [penalty]
    ratios = dict.fromkeys(1 / r + share * (1 - 1 / r) for share in RATIOS)
    return [Dirty(ratio) for ratio in ratios]


def _candidates(untuned: Curve, target: float) -> list[Curve]:
    """A curve, on few trials and a seed of its own, for each λ and ratio to try."""
    model = untuned.model
    assert isinstance(model, Model)
    effort = untuned.effort._replace(
        trials=max(untuned.effort.trials // 8, PILOT), seed=untuned.effort.seed + 1
    )

    candidates = []
    for penalty in _variants(untuned.penalty, model.r):
        usable = usable_range(
            model, read_penalty(penalty, model.r), untuned.event, target, effort.seed
        )
        if usable is None:
            continue
        for place in PLACES:
            lam = usable.low + place * (usable.high - usable.low)
            candidates.append(replace(untuned, lam=lam, penalty=penalty, effort=effort))
    return candidates


def _surest(candidates: list[Curve]) -> Curve:
    """The candidate that most often succeeds with endless samples."""
    for curve in candidates:
        if curve.probability(MAX_N) > 0.999:
            return curve
    return max(candidates, key=lambda curve: curve.probability(MAX_N))


def _race(candidates: list[Curve], target: float) -> list[Curve]:
    """Every candidate that led, in order.

    Each round finds the leader's n, and hands the lead to whichever does best with
    that many samples.
    """
    if not candidates:
        return []
    leaders = [_surest(candidates)]
    for _ in range(ROUNDS):
        leader = leaders[-1]
        try:
            n = Search(leader, min(target, 0.9)).n  # few trials cannot see rarer events
        except Unreachable:
            break
        to_beat = leader.probability(n)
        candidates = [curve for curve in candidates if curve.probability(n) >= to_beat]
        best = max(candidates, key=lambda curve: curve.probability(n))
        if best is not leader:
            leaders.append(best)
        if best.probability(n) - to_beat < CLEAR_LEAD:
            break
    return leaders

"""One point of a simulation, checked, with the engine that will run it."""

from typing import Literal, NamedTuple, get_args

from blocknorm.core.arguments import Whole, number, require_choice, whole
from blocknorm.core.penalties import (
    Event,
    Penalty,
    PenaltyLike,
    is_built_in,
    read_built_in,
    read_penalty,
)
from blocknorm.core.penalties.base import require_event
from blocknorm.models.model import (
    Model,
    has_own_draw,
    require_drawable,
    require_standard_draw,
)

type Engine = Literal["auto", "exact", "full"]
# "compact" is the full engine on `Model.draw(compact=True)`.
type ChosenEngine = Literal["exact", "full", "compact"]

EXACT_LIMIT = 2**26  # of r·u², the entries in one trial's Gram matrices


class Setting(NamedTuple):
    model: Model
    n: int
    lam: float
    penalty: PenaltyLike
    event: Event
    engine: ChosenEngine


def read_setting(
    model: Model,
    n: Whole,
    lam: float,
    penalty: PenaltyLike,
    event: Event,
    engine: Engine,
) -> Setting:
    """Check a request and choose its engine, before any work is done."""
    fastest = _fastest_engine(model)
    n = whole("n", n, high=1e15)
    lam = number("lam", lam)
    norm = read_penalty(penalty, model.r)
    require_event(norm, event)
    if fastest == "exact" and not is_built_in(norm):
        fastest = "compact"
    require_choice("engine", engine, get_args(Engine.__value__))

    chosen = fastest if engine == "auto" else engine
    if chosen == "exact":
        _require_exact(model, norm)
    else:
        require_drawable(model, n if chosen == "full" else min(n, model.p + 1))
    return Setting(model, n, lam, penalty, event, chosen)


def _fastest_engine(model: Model) -> ChosenEngine:
    if has_own_draw(model):
        return "full"
    return "exact" if model.covariance is None else "compact"


def _require_exact(model: Model, norm: Penalty) -> None:
    require_standard_draw(model, "the exact engine")
    read_built_in(norm, model.r, "the exact engine")
    if model.covariance is not None:
        raise ValueError(
            "the exact engine needs covariance=None: use engine='auto' or 'full'"
        )
    if model.r * model.u**2 > EXACT_LIMIT:
        raise ValueError(
            f"the exact engine takes r·u² up to 2²⁶, but r = {model.r}, and "
            f"s = {model.s} gives u = {model.u}. The law in `threshold` takes any s."
        )

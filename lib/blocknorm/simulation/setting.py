"""One point of a simulation, checked, with the engine that will run it."""

import inspect
from collections.abc import Callable
from typing import Literal, NamedTuple, get_args

import numpy as np

from blocknorm.core.arguments import Whole, number, require_choice, whole
from blocknorm.core.penalties import (
    Event,
    Penalty,
    PenaltyLike,
    is_built_in,
    read_penalty,
)
from blocknorm.core.penalties.base import require_event
from blocknorm.models.model import (
    Model,
    has_own_draw,
    require_covered,
    require_drawable,
)

type Engine = Literal["auto", "exact", "duals", "full"]
type ChosenEngine = Literal["exact", "duals", "full", "own"]
type Trial = Callable[[int, np.random.Generator], bool | np.bool_ | float]

TRUE_ROWS_LIMIT = 2**26  # of r·u², the entries in one trial's Gram matrices
DUALS_LIMIT = 2**24  # of r·p, the duals in one trial


class Setting(NamedTuple):
    model: Model
    n: int
    lam: float
    penalty: PenaltyLike
    event: Event
    engine: ChosenEngine


class OwnSetting(NamedTuple):
    trial: Trial
    n: int
    engine: ChosenEngine = "own"


def read_setting(
    model: Model | Trial,
    n: Whole,
    lam: float | None,
    penalty: PenaltyLike,
    event: Event,
    engine: Engine,
) -> Setting | OwnSetting:
    """Check a request and choose its engine, before any work is done."""
    n = whole("n", n, high=1e15)
    if callable(model) and not isinstance(model, Model | type):
        if (lam, penalty, event, engine) != (None, "linf", "signed", "auto"):
            raise ValueError(
                "a trial of your own does its own solving: "
                "leave out lam, penalty, event and engine"
            )
        if next(iter(inspect.signature(model).parameters), None) == "rng":
            raise ValueError("a trial is called as trial(n, rng): put n first")
        return OwnSetting(model, n)
    if not isinstance(model, Model):
        raise ValueError(f"model must be a Model or a trial(n, rng), got {model!r}")

    lam = number("lam", lam)
    norm = read_penalty(penalty, model.r)
    require_event(norm, event)
    require_choice("engine", engine, get_args(Engine.__value__))
    chosen = _fastest_engine(model, norm) if engine == "auto" else engine
    if chosen == "full":
        require_drawable(model, n)
    else:
        _require_shortcut(model, norm, chosen)
    return Setting(model, n, lam, penalty, event, chosen)


def _has_tail_formula(model: Model, norm: Penalty) -> bool:
    return model.r <= 2 or (is_built_in(norm) and not model.shared)


def _fastest_engine(model: Model, norm: Penalty) -> ChosenEngine:
    if has_own_draw(model) or model.entries != "gaussian":
        return "full"
    if model.covariance is None and _has_tail_formula(model, norm):
        return "exact"
    return "duals" if model.r * model.u**2 <= TRUE_ROWS_LIMIT else "full"


def _require_shortcut(model: Model, norm: Penalty, engine: ChosenEngine) -> None:
    name = f"the {engine} engine"
    refused = ["entries", "covariance"] if engine == "exact" else ["entries"]
    require_covered(model, name, refused)
    if engine == "exact" and not _has_tail_formula(model, norm):
        case = "a shared design" if model.shared else f"the penalty {norm}"
        raise ValueError(
            f"{name} takes {case} for two tasks, but r = {model.r}: use engine='auto'"
        )
    if engine == "duals" and model.r * model.p > DUALS_LIMIT:
        raise ValueError(
            f"{name} takes r·p up to 2²⁴, but r = {model.r} and p = {model.p:.4g}. "
            "Past two tasks, only the named penalties with a design for each task "
            "reach any p. The law in `threshold` takes any p."
        )
    if model.r * model.u**2 > TRUE_ROWS_LIMIT:
        raise ValueError(
            f"{name} takes r·u² up to 2²⁶, but r = {model.r}, and "
            f"s = {model.s} gives u = {model.u}. The law in `threshold` takes any s."
        )

"""The first columns of a table of results, which say what each row simulated."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from blocknorm.core.penalties import Penalty
from blocknorm.simulation.setting import OwnSetting, Setting

MODEL_COLUMNS = (
    *("p", "s", "overlap", "r", "sigma", "b_min", "magnitude_gap"),
    *("covariance", "shared", "agreement", "spread", "sizes", "rows", "entries"),
)
NAMED_COLUMNS = ("method", "penalty", "covariance", "sizes", "rows", "entries")


def describe(settings: Sequence[Setting | OwnSetting]) -> list[dict[str, object]]:
    """A row for each setting, of numbers and text."""
    rows = [_values(setting) for setting in settings]
    for column in NAMED_COLUMNS:
        having = [row for row in rows if column in row]
        names = distinct_names([row[column] for row in having])
        for row, name in zip(having, names, strict=True):
            row[column] = name
    return rows


def _values(setting: Setting | OwnSetting) -> dict[str, object]:
    if isinstance(setting, OwnSetting):
        return {"method": setting.trial, "n": setting.n}
    model = setting.model
    row = {name: getattr(model, name) for name in (*MODEL_COLUMNS, "u", "m")}
    if model.p >= 2**63:  # too large for a column of integers
        row["p"] = float(model.p)
    return row | {
        "covariance": "identity" if model.covariance is None else model.covariance,
        "agreement": math.nan if model.agreement is None else model.agreement,
        "sizes": model.sizes or "equal",
        "n": setting.n,
        "lam": setting.lam,
        "penalty": setting.penalty,
        "event": setting.event,
    }


def distinct_names(values: Sequence[object]) -> list[str]:
    """Things that differ but share a name, as lambdas do, are numbered in order."""
    namesakes: dict[str, list[object]] = {}
    numbered = []
    for value in values:
        name = _name(value)
        known = namesakes.setdefault(name, [])
        matches = [_is_same(value, other) for other in known]
        if not any(matches):
            known.append(value)
            matches.append(True)
        numbered.append((name, matches.index(True) + 1))
    return [
        f"{name} {place}" if len(namesakes[name]) > 1 else name
        for name, place in numbered
    ]


def _is_same(value: object, other: object) -> bool:
    """Penalties compare by what they hold, for == fails on a dataclass with arrays."""
    if value is other:
        return True
    if isinstance(value, Penalty) and type(value) is type(other):
        ours = vars(value)
        theirs = vars(other)
        return all(_is_same(ours[name], theirs.get(name)) for name in ours)
    if isinstance(value, np.ndarray) or isinstance(other, np.ndarray):
        return np.array_equal(np.asarray(value), np.asarray(other))
    return value == other


def _name(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, np.ndarray):
        return "matrix"
    if isinstance(value, partial):
        named = (f"{key}={_name(one)}" for key, one in value.keywords.items())
        arguments = ", ".join([*map(_name, value.args), *named])
        return f"{_name(value.func)}({arguments})"
    return getattr(value, "__name__", None) or repr(value)

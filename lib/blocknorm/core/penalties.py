"""The four penalties: their norms, their dual norms, and how a support is read."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from blocknorm.core.arguments import Array, Mask, Signs, number, require_choice

PenaltyName: TypeAlias = Literal["l1", "linf", "l2", "dirty"]
Event: TypeAlias = Literal["signed", "union"]
SignRule: TypeAlias = Literal["dual", "primal"]

PENALTIES: tuple[PenaltyName, ...] = get_args(PenaltyName)
EVENTS: tuple[Event, ...] = get_args(Event)


@dataclass(frozen=True)
class Dirty:
    """The dirty model: a row b costs the least ‖c‖∞ + ratio·‖d‖₁ over b = c + d.

    Parameters
    ----------
    ratio
        From 1/r, which gives the Lasso, to 1, which gives "linf". The penalty
        "dirty" takes 1/√r.

    Examples
    --------
    >>> bn.lambda_max([[1.0]], [[3.0, 0.0]], bn.Dirty(0.75))
    4.0
    """

    ratio: float

    def __post_init__(self) -> None:
        if number("ratio", self.ratio) > 1:
            raise ValueError(f"ratio must lie in [1/r, 1], got {self.ratio}")


PenaltyLike: TypeAlias = PenaltyName | Dirty


class Penalty(NamedTuple):
    """A row norm: `scale` times the sum of the `depth` largest magnitudes.

    Depth 0 stands for the Euclidean norm. The methods take rows along the last axis.
    """

    name: PenaltyName
    scale: float
    depth: float

    def __str__(self) -> str:
        return f"dirty (ratio {self.scale:.3g})" if self.name == "dirty" else self.name

    def norm(self, rows: Array) -> Array:
        if self.name == "l2":
            return np.asarray(np.linalg.norm(rows, axis=-1))
        ascending = np.sort(np.abs(rows), axis=-1)
        weights = np.clip(self.depth - np.arange(rows.shape[-1]), 0, 1)
        return np.asarray(self.scale * ascending @ weights[::-1])

    def dual_norm(self, rows: Array) -> Array:
        if self.name == "l2":
            return self.norm(rows)
        total = np.abs(rows).sum(axis=-1)
        largest = np.abs(rows).max(axis=-1)
        return np.asarray(np.maximum(total / self.depth, largest) / self.scale)

    def signed_support(self, coef: Array, rule: SignRule | None = None) -> Signs:
        """The primal rule keeps every sign, and the dual rule a row's largest."""
        if rule is None:
            self.require_event("signed")
            rule = "dual" if self.name == "linf" else "primal"
        require_choice("rule", rule, ("dual", "primal"))
        signs: Signs = np.sign(coef).astype(np.int64)
        if rule == "dual":
            magnitudes = np.abs(coef)
            signs *= magnitudes == magnitudes.max(axis=-1, keepdims=True)
        return signs

    def require_event(self, event: Event) -> None:
        require_choice("event", event, EVENTS)
        if event == "signed" and self.name == "l2":
            raise ValueError(
                "'signed' is not defined for 'l2', which cannot zero part of a row: "
                "use event='union'"
            )

    def support(self, coef: Array, event: Event) -> Signs:
        """What the event asks to be right: the signs, or one column of rows in use."""
        self.require_event(event)
        if event == "signed":
            return self.signed_support(coef)
        return np.asarray(coef.any(axis=-1, keepdims=True), dtype=np.int64)

    def recovers(self, coef: Array, truth: Array, event: Event) -> Mask:
        """Whether a (p, r) estimate, or each of a stack, has the truth's support."""
        wanted = np.sign(truth) if event == "signed" else self.support(truth, event)
        return np.asarray((self.support(coef, event) == wanted).all(axis=(-2, -1)))


def read_penalty(penalty: PenaltyLike, r: int) -> Penalty:
    """The row norm that a user's `penalty` stands for, with r tasks."""
    if isinstance(penalty, Dirty):
        return _dirty(float(penalty.ratio), r)
    if penalty == "dirty":
        return _dirty(r**-0.5, r)
    if penalty == "linf":
        return Penalty("linf", scale=1.0, depth=1.0)
    if penalty == "l1":
        return Penalty("l1", scale=1.0, depth=float(r))
    if penalty == "l2":
        return Penalty("l2", scale=1.0, depth=0.0)
    raise ValueError(
        f"penalty must be one of {PENALTIES} or Dirty(ratio), got {penalty!r}"
    )


def _dirty(ratio: float, r: int) -> Penalty:
    if ratio * r < 1 - 1e-12:
        raise ValueError(
            f"the dirty ratio must lie in [1/r, 1] = [{1 / r:.4g}, 1], got {ratio}"
        )
    depth = round(1 / ratio, 14)  # so that a ratio of 1/3 counts exactly three entries
    return Penalty("dirty", scale=ratio, depth=min(depth, float(r)))

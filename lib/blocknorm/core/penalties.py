"""The four penalties: their row norms, their dual norms, and how each one's support is read."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from blocknorm.core.problem import Array, number

PENALTIES = ("l1", "linf", "l2", "dirty")


@dataclass(frozen=True)
class Dirty:
    """The dirty model: a row b costs the least ‖c‖∞ + ratio·‖d‖₁ over b = c + d. The ratio lies in [1/r, 1]."""

    ratio: float

    def __post_init__(self) -> None:
        if number("ratio", self.ratio) > 1:
            raise ValueError(f"ratio must lie in [1/r, 1], got {self.ratio}")


class Penalty(NamedTuple):
    """A row norm: `scale` times the sum of the `depth` largest magnitudes, or the Euclidean norm if `depth` is 0.

    The methods take rows along the last axis.
    """

    name: str
    scale: float
    depth: float

    def norm(self, rows: Array) -> Any:
        if not self.depth:
            return np.linalg.norm(rows, axis=-1)
        weights = np.clip(self.depth - np.arange(rows.shape[-1]), 0, 1)
        return self.scale * np.sort(np.abs(rows), axis=-1) @ weights[::-1]

    def dual_norm(self, rows: Array) -> Any:
        if not self.depth:
            return np.linalg.norm(rows, axis=-1)
        return np.maximum(np.abs(rows).sum(axis=-1) / self.depth, np.abs(rows).max(axis=-1)) / self.scale

    def signed_support(self, coef: Array, rule: str | None = None) -> NDArray[np.int64]:
        """The primal rule keeps every sign; the dual rule only those of a row's largest entries."""
        if rule not in (None, "primal", "dual"):
            raise ValueError(f"rule must be 'dual' or 'primal', got {rule!r}")
        if rule is None:
            self.require_event("signed")
            rule = "dual" if self.name == "linf" else "primal"
        signs = np.sign(coef).astype(np.int64)
        return signs if rule == "primal" else signs * (np.abs(coef) == np.abs(coef).max(axis=-1, keepdims=True))

    def require_event(self, event: str) -> None:
        if event not in ("signed", "union"):
            raise ValueError(f"event must be 'signed' or 'union', got {event!r}")
        if event == "signed" and self.name == "l2":
            raise ValueError("'signed' is not defined for 'l2', which cannot zero part of a row: use event='union'")

    def recovers(self, coef: Array, truth: Array, event: str) -> Any:
        """Whether the (p, r) estimate, or each of a stack of them, has the truth's signed support or union."""
        self.require_event(event)
        if event == "union":
            return (coef.any(axis=-1) == truth.any(axis=-1)).all(axis=-1)
        return (self.signed_support(coef) == np.sign(truth)).all(axis=(-2, -1))


def read_penalty(penalty: str | Dirty, r: int) -> Penalty:
    if isinstance(penalty, Dirty) or penalty == "dirty":
        ratio = float(penalty.ratio if isinstance(penalty, Dirty) else r**-0.5)
        if ratio * r < 1 - 1e-12:
            raise ValueError(f"the dirty ratio must lie in [1/r, 1] = [{1 / r:.4g}, 1], got {ratio}")
        return Penalty("dirty", ratio, min(round(1 / ratio, 14), float(r)))
    if penalty not in PENALTIES:
        raise ValueError(f"penalty must be one of {PENALTIES} or Dirty(ratio), got {penalty!r}")
    return Penalty(penalty, 1.0, {"linf": 1.0, "l1": float(r), "l2": 0.0}[penalty])

"""Penalties: from what a user passes to the object that the library works with."""

from typing import Literal, TypeGuard, get_args

from blocknorm.core.penalties.agreement import require_agreement
from blocknorm.core.penalties.base import EVENTS, Event, Penalty, SignRule
from blocknorm.core.penalties.built_in import L1, L2, BuiltIn, Dirty, Linf
from blocknorm.core.penalties.lq import NAMED, Lq

__all__ = [
    "EVENTS",
    "PENALTIES",
    "Dirty",
    "Event",
    "Lq",
    "Penalty",
    "PenaltyLike",
    "PenaltyName",
    "SignRule",
    "is_built_in",
    "read_penalty",
]

type PenaltyName = Literal["l1", "linf", "l2", "dirty"]
type PenaltyLike = PenaltyName | Penalty

PENALTIES: tuple[PenaltyName, ...] = get_args(PenaltyName.__value__)
_BY_NAME = {str(penalty): penalty for penalty in NAMED.values()}


def is_built_in(penalty: Penalty) -> TypeGuard[BuiltIn]:
    """Whether it is one of the four that have names. A subclass may be any norm."""
    return type(penalty) in (L1, Linf, L2, Dirty)


def read_penalty(penalty: PenaltyLike, r: int) -> Penalty:
    """The checked row norm that a user's `penalty` stands for, with r tasks."""
    if isinstance(penalty, str) and penalty in PENALTIES:
        return Dirty(r**-0.5) if penalty == "dirty" else _BY_NAME[penalty]
    if isinstance(penalty, type) and issubclass(penalty, Penalty):
        raise ValueError(
            f"penalty must be an object, not a class: pass {penalty.__name__}(...)"
        )
    if not isinstance(penalty, Penalty):
        raise ValueError(
            f"penalty must be one of {PENALTIES}, Dirty(ratio), Lq(q) or another "
            f"Penalty, got {penalty!r}"
        )

    if isinstance(penalty, Dirty) and penalty.ratio * r < 1 - 1e-12:
        raise ValueError(
            f"the dirty ratio must lie in [1/r, 1] = [{1 / r:.4g}, 1], "
            f"got {penalty.ratio}"
        )
    if type(penalty) is Lq:
        return NAMED.get(penalty.q, penalty)
    if not is_built_in(penalty):
        require_agreement(penalty, r)
    return penalty

"""What every penalty is, and how a support is read under it."""

from abc import ABC, abstractmethod
from typing import Literal, get_args

import numpy as np

from blocknorm.core.arguments import Array, Mask, Signs, require_choice

type Event = Literal["signed", "union"]
type SignRule = Literal["dual", "primal"]

EVENTS: tuple[Event, ...] = get_args(Event.__value__)


class Penalty(ABC):
    """A norm on the rows of B. For one of your own, write its three methods in NumPy.

    Each takes a 2-D array of rows, and must leave it unchanged. Before a solve, the
    three are tested against each other.

    Attributes
    ----------
    sign_rule
        How a fit's signs are read: see `Fit.signed_support`. None says that the norm
        cannot zero part of a row, so that signed recovery is not defined.

    Examples
    --------
    >>> class Lasso(bn.Penalty):
    ...     def norm(self, rows):
    ...         return np.abs(rows).sum(axis=-1)
    ...
    ...     def dual_norm(self, rows):
    ...         return np.abs(rows).max(axis=-1)
    ...
    ...     def prox(self, rows, step):
    ...         return rows - np.clip(rows, -step, step)
    >>> bn.solve([[1.0]], [[3.0, 0.5]], 1.0, Lasso()).coef
    array([[2., 0.]])
    """

    sign_rule: SignRule | None = "primal"

    @abstractmethod
    def norm(self, rows: Array) -> Array:
        """The norm of each row.

        Parameters
        ----------
        rows
            They lie along the last axis.

        Examples
        --------
        >>> bn.Lq(2).norm(np.array([[3.0, 4.0]]))
        array([5.])
        """

    @abstractmethod
    def dual_norm(self, rows: Array) -> Array:
        """For each row z, the largest ⟨z, b⟩ over the b of norm 1.

        Parameters
        ----------
        rows
            They lie along the last axis.

        Examples
        --------
        >>> bn.Lq(1).dual_norm(np.array([[3.0, 4.0]]))
        array([4.])
        """

    @abstractmethod
    def prox(self, rows: Array, step: float) -> Array:
        """For each row, the b that minimises ‖b − row‖²/2 + step·norm(b).

        It is exactly zero where the row's dual norm is at most `step`.

        Parameters
        ----------
        rows
            They lie along the last axis.
        step
            One positive number.

        Examples
        --------
        >>> bn.Lq(1).prox(np.array([[3.0, 0.5]]), 1.0)
        array([[2., 0.]])
        """

    def __repr__(self) -> str:
        settings = [
            f"{name}={value}"
            for name, value in vars(self).items()
            if isinstance(value, int | float | str | np.number)
        ]
        return f"{type(self).__name__}({', '.join(settings)})"


def prox_each(penalty: Penalty, rows: Array, steps: Array | float) -> Array:
    """The prox of a stack of rows, each with its own step.

    A norm's prox scales with its step, so one call serves them all.
    """
    scaled = rows / steps
    shrunk = penalty.prox(scaled.reshape(-1, scaled.shape[-1]), 1.0)
    return np.asarray(np.reshape(shrunk, scaled.shape) * steps)


def dual_norms(penalty: Penalty, rows: Array) -> Array:
    """The dual norms of a stack of rows. A user's method takes only a 2-D array."""
    flat = penalty.dual_norm(rows.reshape(-1, rows.shape[-1]))
    return np.reshape(flat, rows.shape[:-1])


def ignores_signs(penalty: Penalty, r: int) -> bool:
    """Whether the norm depends on a row's magnitudes alone."""
    probes = np.random.default_rng(0).standard_normal((32, r))
    return np.allclose(penalty.norm(probes), penalty.norm(np.abs(probes)), atol=0)


def strength(penalty: Penalty, r: int) -> float:
    """The most that the prox moves an entry, for each unit of its step."""
    return float(penalty.norm(np.eye(r)).max())


def signed_support(
    penalty: Penalty, coef: Array, rule: SignRule | None = None
) -> Signs:
    """The primal rule keeps every sign, and the dual rule those of a row's largest."""
    if rule is None:
        require_event(penalty, "signed")
        rule = penalty.sign_rule
    require_choice("rule", rule, ("dual", "primal"))
    signs: Signs = np.sign(coef).astype(np.int64)
    if rule == "dual":
        magnitudes = np.abs(coef)
        signs *= magnitudes == magnitudes.max(axis=-1, keepdims=True)
    return signs


def require_event(penalty: Penalty, event: Event) -> None:
    """Refuse an event that is unknown, or not defined for the penalty."""
    require_choice("event", event, EVENTS)
    if event == "signed" and penalty.sign_rule is None:
        raise ValueError(
            f"'signed' is not defined for '{penalty}', which cannot zero part of a "
            "row: use event='union'"
        )


def support(penalty: Penalty, coef: Array, event: Event) -> Signs:
    """What the event asks to be right: the signs, or one column of rows in use."""
    require_event(penalty, event)
    if event == "signed":
        return signed_support(penalty, coef)
    return np.asarray(coef.any(axis=-1, keepdims=True), dtype=np.int64)


def recovers(penalty: Penalty, coef: Array, truth: Array, event: Event) -> Mask:
    """Whether a (p, r) estimate, or each of a stack, has the truth's support."""
    wanted = np.sign(truth) if event == "signed" else support(penalty, truth, event)
    return np.asarray((support(penalty, coef, event) == wanted).all(axis=(-2, -1)))

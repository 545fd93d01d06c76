"""The random problems of the paper: sparse regressions with Gaussian designs."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from blocknorm.core.arguments import (
    ENTRIES_PER_GIB,
    Array,
    Mask,
    Seed,
    Whole,
    number,
    require_room,
    whole,
)
from blocknorm.core.printing import summary
from blocknorm.core.problem import Data
from blocknorm.models.by_value import ByValue
from blocknorm.models.covariances import read_covariance, square_root
from blocknorm.models.sharing import Origin, Pattern, as_typed, groups, read_sharing
from blocknorm.models.triangles import bartlett

MAX_TASKS = 1000
DRAW_GIB = 2


class Draw(NamedTuple):
    """One random problem, from `Model.draw`.

    Attributes
    ----------
    X, y
        A design and a response for each task.
    truth
        The (p, r) coefficients B̄.

    Examples
    --------
    >>> bn.Model(p=8, s=2).draw(n=50)
    Draw(X, y, truth) of 2 tasks
      X: designs of 50 rows and 8 columns
      truth: 2 rows in use
    """

    X: list[Array]
    y: list[Array]
    truth: Array

    def __repr__(self) -> str:
        n, p = self.X[0].shape
        return summary(
            f"Draw(X, y, truth) of {len(self.X)} tasks",
            f"X: designs of {n} rows and {p} columns",
            f"truth: {np.count_nonzero(self.truth.any(axis=1))} rows in use",
        )


class DistinctRows(NamedTuple):
    magnitudes: Array  # each row of |B̄| on U, once
    counts: Array  # how often it occurs


@dataclass(frozen=True)
class Model(ByValue):
    """r regressions over p features, each with s non-zero coefficients.

    The true rows U are the first u. To simulate other problems, override `draw` in a
    subclass. The full engine then uses it, and whatever cannot will refuse.

    Parameters
    ----------
    p, s, r
        The numbers of features (up to 1e300), of non-zeros in each task, and of
        tasks (up to 1,000).
    overlap
        The share of a task's rows that all tasks have. It reads back as rounding to
        whole rows left it. It may instead be a pattern, {tasks sharing a row: number
        of such rows}, whose rows are dealt to the tasks in turn. Then s follows.
    sigma
        The standard deviation of the noise.
    b_min
        The magnitude of each non-zero.
    magnitude_gap
        Added to the first task's magnitudes on the rows that it shares.
    covariance
        Of the features: None for the identity, one p×p matrix, or one for each task.

    Examples
    --------
    >>> model = bn.Model(p=128, s=13, overlap=0.7)
    >>> model.m, model.u, round(model.overlap, 3)
    (9, 17, 0.692)
    >>> bn.Model(p=100, r=3, overlap={3: 2, 1: 6})
    Model(p=100, s=4, overlap={3: 2, 1: 6}, r=3, sigma=0.1, b_min=1.0,
          magnitude_gap=0.0, covariance=None)
    """

    p: int
    s: int = 0
    overlap: float | Any = 1.0  # a Pattern too; but 4 - 3 * overlap must type-check
    r: int = 2
    sigma: float = 0.1
    b_min: float = 1.0
    magnitude_gap: float = 0.0
    covariance: Array | None = None
    # A field, so that dataclasses.replace hands on what was typed before any rounding.
    _origin: Origin | None = field(default=None, compare=False)

    if TYPE_CHECKING:  # the arguments may be looser than the attributes that they set

        def __init__(
            self,
            p: Whole,
            s: Whole = 0,
            overlap: float | Pattern = 1.0,
            r: Whole = 2,
            sigma: float = 0.1,
            b_min: float = 1.0,
            magnitude_gap: float = 0.0,
            covariance: Data | None = None,
        ) -> None: ...

    def __post_init__(self) -> None:
        self._store(
            p=whole("p", self.p, high=1e300),
            r=whole("r", self.r, high=MAX_TASKS),
            sigma=number("sigma", self.sigma, closed=True),
            b_min=number("b_min", self.b_min),
            magnitude_gap=number("magnitude_gap", self.magnitude_gap, closed=True),
        )
        s, overlap = as_typed(self.s, self.overlap, self._origin)
        sharing = read_sharing(s, overlap, self.r)
        self._store(s=sharing.s, overlap=sharing.overlap, _pattern=sharing.pattern)
        self._store(_origin=Origin(int(s), overlap, sharing.s, sharing.overlap))
        if self.u > self.p:
            raise ValueError(f"the supports need {self.u} rows, but p is only {self.p}")
        if self.covariance is not None:
            self._store(covariance=read_covariance(self.covariance, self.p, self.r))

    def _store(self, **values: object) -> None:
        """Set attributes, although the class is frozen."""
        self.__dict__.update(values)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Unpickling makes two numbers of one, but `as_typed` needs them to be one."""
        self._store(**state)
        self._store(overlap=state["_origin"].overlap)

    @property
    def pattern(self) -> dict[int, int]:
        """{tasks sharing a row: number of such rows}, the most shared first."""
        return dict(self.__dict__["_pattern"])

    @property
    def u(self) -> int:
        """The size of U, the union of the supports."""
        return sum(self.pattern.values())

    @property
    def m(self) -> int:
        """The number of rows that tasks share."""
        return self.u - self.pattern.get(1, 0)

    @property
    def log_outside(self) -> float:
        """log N, where N = p − u rows lie outside U."""
        if self.p - self.u < 2:
            raise ValueError(
                "the limit laws need N = p − u ≥ 2 unused rows, "
                f"but p = {self.p} and u = {self.u}"
            )
        return math.log(self.p - self.u)

    @cached_property
    def magnitudes(self) -> Array:
        """|B̄| on U, as a (u, r) matrix."""
        what = f"the magnitudes of s = {self.s:.4g} rows a task"
        require_room(what, self.u * self.r, gib=DRAW_GIB)
        used = [group.deal(group.rows) for group in groups(self.pattern, self.r)]
        magnitudes = self._magnitudes_of(np.vstack(used))
        magnitudes.flags.writeable = False
        return magnitudes

    @cached_property
    def distinct_rows(self) -> DistinctRows:
        """`magnitudes` without its repeats, at a cost that is free of s."""
        every_group = list(groups(self.pattern, self.r))
        sizes = [min(group.rows, group.period) for group in every_group]
        what = f"the limit problem for an overlap with {sum(sizes)} distinct rows"
        require_room(what, sum(sizes) ** 2, gib=DRAW_GIB)

        used = []
        counts = []
        for group, size in zip(every_group, sizes, strict=True):
            rounds, left_over = divmod(group.rows, group.period)
            used.append(group.deal(size))
            counts.append(float(rounds) + (np.arange(size) < left_over))
        return DistinctRows(self._magnitudes_of(np.vstack(used)), np.hstack(counts))

    def _magnitudes_of(self, used: Mask) -> Array:
        magnitudes = np.where(used, self.b_min, 0.0)
        shared_by_first_task = used[:, 0] & (used.sum(axis=1) > 1)
        magnitudes[shared_by_first_task, 0] += self.magnitude_gap
        return magnitudes

    @cached_property
    def _covariance_root(self) -> Array | None:
        return None if self.covariance is None else square_root(self.covariance)

    def draw(self, n: Whole, seed: Seed = 0, *, compact: bool = False) -> Draw:
        """Draw designs X, responses y and the (p, r) truth, whose signs are random.

        Parameters
        ----------
        n
            The samples of each task.
        seed
            A number, or a NumPy Generator.
        compact
            Rotate the designs down to at most p + 1 rows, however large n is. XᵀX/n,
            Xᵀy/n and yᵀy/n, and so the solutions, keep the law of n samples.

        Examples
        --------
        >>> X, y, truth = bn.Model(p=8, s=2).draw(n=50, seed=1)
        >>> len(X), X[0].shape, y[0].shape, truth.shape
        (2, (50, 8), (50,), (8, 2))
        """
        n = whole("n", n)
        rows = min(n, self.p + 1) if compact else n
        require_drawable(self, rows)
        rng = np.random.default_rng(seed)

        signs = rng.choice([-1, 1], (self.u, self.r))
        truth = np.zeros((self.p, self.r))
        truth[: self.u] += self.magnitudes * signs  # adding leaves no negative zeros
        if compact:  # the noise is one more column, rotated with the others
            columns = bartlett(rng, (self.r,), n, self.p + 1) * math.sqrt(rows / n)
            X = columns[..., :-1].copy()
            noise = columns[..., -1]
        else:
            X = rng.standard_normal((self.r, n, self.p))
            noise = rng.standard_normal((self.r, n))
        if self._covariance_root is not None:
            X = X @ self._covariance_root
        y = [X[i] @ truth[:, i] + self.sigma * noise[i] for i in range(self.r)]
        return Draw(list(X), y, truth)


def most_rows(model: Model) -> int:
    """The tallest designs that one draw has room for."""
    return DRAW_GIB * ENTRIES_PER_GIB // (model.r * model.p)


def require_drawable(model: Model, rows: int) -> None:
    """Refuse designs of this many rows if one draw has no room for them."""
    require_room(
        f"{model.r} designs of {rows:.4g} by {model.p:.4g}",
        model.r * rows * model.p,
        gib=DRAW_GIB,
        advice="simulate(..., engine='exact') never draws them, "
        "and takes any n and p when covariance is None.",
    )


def has_own_draw(model: Model) -> bool:
    """Whether a subclass draws its problems in a way that no formula knows."""
    if not isinstance(model, Model):
        raise ValueError(f"model must be a Model, got {model!r}")
    return type(model).draw is not Model.draw


def require_standard_draw(model: Model, asker: str) -> None:
    """Refuse a model whose own `draw` the `asker` would have to ignore."""
    if has_own_draw(model):
        raise ValueError(
            f"{asker} knows only Model's own problems, but {type(model).__name__} "
            "overrides draw: use simulate, sweep or sample_size, with the full engine"
        )

"""Random problems: the paper's sparse regressions, and variations on them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from blocknorm.core.arguments import (
    ENTRIES_PER_GIB,
    Array,
    Indices,
    Mask,
    Seed,
    Whole,
    number,
    require_room,
    whole,
)
from blocknorm.core.printing import summary
from blocknorm.core.problem import Data
from blocknorm.models import options
from blocknorm.models.by_value import ByValue, quiet
from blocknorm.models.covariances import read_covariance, square_root
from blocknorm.models.designs import draw_rotated, draw_whole
from blocknorm.models.options import Entries, Rows
from blocknorm.models.sharing import (
    Origin,
    Pattern,
    as_typed,
    groups,
    read_sharing,
    share_of,
)
from blocknorm.models.truths import TYPICAL_GIB, draw_places, draw_true_rows

MAX_TASKS = 1000
DRAW_GIB = 2


class Draw(NamedTuple):
    """One random problem, from `Model.draw`.

    Attributes
    ----------
    X, y
        A design and a response for each task. If the tasks share all their samples,
        X is one (n, p) design, and y is (n, r).
    truth
        The (p, r) coefficients B̄.

    Examples
    --------
    >>> bn.Model(p=8, s=2).draw(n=50)
    Draw(X, y, truth) of 2 tasks
      X: designs of 50 rows and 8 columns
      truth: 2 rows in use
    """

    X: list[Array] | Array
    y: list[Array] | Array
    truth: Array

    def __repr__(self) -> str:
        p, r = self.truth.shape
        designs = f"one design of {len(self.X)}"
        if isinstance(self.X, list):
            heights = sorted({len(design) for design in self.X})
            designs = f"designs of {' or '.join(map(str, heights))}"
        return summary(
            f"Draw(X, y, truth) of {r} tasks",
            f"X: {designs} rows and {p} columns",
            f"truth: {np.count_nonzero(self.truth.any(axis=1))} rows in use",
        )


class DistinctRows(NamedTuple):
    magnitudes: Array  # each row of |B̄| on U, once
    counts: Array  # how often it occurs


@dataclass(frozen=True)
class Model(ByValue):
    """r regressions over p features, each with s non-zero coefficients.

    The defaults are the paper's: each task has a standard Gaussian design of its own.
    For problems that no argument describes, override `draw` in a subclass. The full
    engine then uses it, and whatever cannot will refuse.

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
        The magnitude of each non-zero, or with a `spread` the least.
    magnitude_gap
        Added to the first task's magnitudes on the rows that it shares.
    covariance
        Of the features: None for the identity, one p×p matrix, or one for each task.
    shared
        Whether all tasks have one design. Their noise is still independent.
    agreement
        The share of the shared rows on which all tasks have one sign, rounded to
        whole rows. The others have both signs. None draws every sign at random.
    spread
        Each magnitude is drawn uniformly from b_min to b_min + spread.
    sizes
        Task i has round(n·sizes[i]) samples. Of a shared design, it has the first.
    rows
        Where the true rows lie: "first", at "random" in each draw, or at these u
        indices, the most shared first. It matters only with a covariance.
    entries
        Of the designs, before any covariance: "gaussian", "rademacher" for ±1, or a
        function (rng, shape) that draws numbers of mean 0 and variance 1.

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
    shared: bool = quiet(False)
    agreement: float | None = quiet(None)
    spread: float = quiet(0.0)
    sizes: tuple[float, ...] | None = quiet(None)
    rows: Rows = quiet("first")
    entries: Entries = quiet("gaussian")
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
            shared: bool = False,
            agreement: float | None = None,
            spread: float = 0.0,
            sizes: ArrayLike | None = None,
            rows: Rows | Indices = "first",
            entries: Entries = "gaussian",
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
        self._read_options()
        if self.covariance is not None:
            covariance, factor = read_covariance(self.covariance, self.p, self.r)
            self._store(covariance=covariance, _factor=factor)
            if self.shared and covariance.ndim == 3:
                raise ValueError("a shared design has one covariance, not one a task")

    def _read_options(self) -> None:
        self._store(
            shared=options.read_shared(self.shared),
            spread=number("spread", self.spread, closed=True),
            sizes=options.read_sizes(self.sizes, self.r),
            rows=options.read_rows(self.rows, self.p, self.u),
            entries=options.read_entries(self.entries, self.p),
        )
        if self.agreement is not None:
            agreement = number("agreement", self.agreement, high=1, closed=True)
            self._store(agreement=agreement)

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
    def agreeing(self) -> int | None:
        """The number of shared rows with one sign, or None if signs are random."""
        if self.agreement is None or not self.m:
            return None
        return share_of(self.m, self.agreement)

    @property
    def places(self) -> Sequence[int]:
        """The indices of the true rows, unless they are drawn at random."""
        return range(self.u) if isinstance(self.rows, str) else self.rows

    @property
    def covariance_factor(self) -> Array:
        """An F with FFᵀ equal to the covariance, which the model must have."""
        factor: Array = self.__dict__["_factor"]
        return factor

    def samples(self, n: int) -> list[int]:
        """The number of samples that each task has, which is at least 1.

        Parameters
        ----------
        n
            The number that `sizes` multiplies.

        Examples
        --------
        >>> bn.Model(p=8, s=2, sizes=[1.5, 0.75]).samples(309)
        [464, 232]
        """
        return [max(1, round(n * size)) for size in self.sizes or [1] * self.r]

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
        """|B̄| on U before any spread, as a (u, r) matrix."""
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
        require_room(what, sum(sizes) * self.r, gib=TYPICAL_GIB)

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
        """Draw designs X, responses y and the (p, r) truth.

        Parameters
        ----------
        n
            The samples of each task, before `sizes` multiplies it.
        seed
            A number, or a NumPy Generator.
        compact
            Rotate Gaussian designs down to about p rows, however large n is. XᵀX/n,
            Xᵀy/n and yᵀy/n, and so the solutions, keep the law of n samples.

        Examples
        --------
        >>> X, y, truth = bn.Model(p=8, s=2).draw(n=50, seed=1)
        >>> len(X), X[0].shape, y[0].shape, truth.shape
        (2, (50, 8), (50,), (8, 2))
        """
        n = whole("n", n)
        if compact and self.entries != "gaussian":
            raise ValueError("a compact draw needs entries='gaussian'")
        require_drawable(self, n, compact=compact)
        rng = np.random.default_rng(seed)

        truth = np.zeros((self.p, self.r))
        (true_rows,) = draw_true_rows(self, rng, trials=1)
        truth[draw_places(self, rng, trials=1)[0]] = true_rows
        designs, noise = (_draw_compact if compact else draw_whole)(self, rng, n)
        if self._covariance_root is not None:
            roots = np.broadcast_to(
                self._covariance_root, (len(designs), self.p, self.p)
            )
            designs = [X @ root for X, root in zip(designs, roots, strict=True)]

        X = [designs[i % len(designs)][: len(noise[i])] for i in range(self.r)]
        y = [X[i] @ truth[:, i] + self.sigma * noise[i] for i in range(self.r)]
        if self.shared and len(set(self.sizes or [1])) == 1:
            return Draw(X[0], np.column_stack(y), truth)
        return Draw(X, y, truth)


def _draw_compact(
    model: Model, rng: np.random.Generator, n: int
) -> tuple[list[Array], list[Array]]:
    """Rotated rows, scaled so that the mean over them is the mean over the samples."""
    (designs,), (noise,) = draw_rotated(model, rng, n, model.p, trials=1)
    scales = np.sqrt(noise.shape[1] / np.array(model.samples(n), dtype=float))
    return list(designs * scales[:, None, None]), list(noise * scales[:, None])


def _samples_for_each_n(model: Model) -> float:
    """How many rows the designs have between them, for each unit of n."""
    sizes = model.sizes or [1] * model.r
    return max(sizes) if model.shared else sum(sizes)


def most_rows(model: Model) -> int:
    """The largest n that one draw has room for."""
    return int(DRAW_GIB * ENTRIES_PER_GIB / (_samples_for_each_n(model) * model.p))


def require_drawable(model: Model, n: int, *, compact: bool = False) -> None:
    """Refuse a draw for which there is no room."""
    rows = n * _samples_for_each_n(model)
    if compact:
        rows = model.r * min(max(model.samples(n)), model.p + 1)
    require_room(
        f"designs of {rows:.4g} rows in all, by {model.p:.4g} columns",
        rows * model.p,
        gib=DRAW_GIB,
        advice="simulate(..., engine='exact') never draws them, "
        "and takes any n and p for independent Gaussian features.",
    )


def has_own_draw(model: Model) -> bool:
    """Whether a subclass draws its problems in a way that no formula knows."""
    if not isinstance(model, Model):
        raise ValueError(f"model must be a Model, got {model!r}")
    return type(model).draw is not Model.draw


def first_set(model: Model, names: Sequence[str]) -> str | None:
    """The first of these arguments that is not at its default, as "name=default"."""
    for name in names:
        default = Model.__dataclass_fields__[name].default
        value = getattr(model, name)
        if value is not default and (default is None or value != default):
            return f"{name}={default!r}"
    return None


def require_covered(
    model: Model,
    asker: str,
    refused: Sequence[str] = (),
    advice: str = "simulate it with engine='auto'",
) -> None:
    """Refuse a model that has its own `draw`, or sets a `refused` argument."""
    if has_own_draw(model):
        raise ValueError(
            f"{asker} knows only Model's own problems, but {type(model).__name__} "
            "overrides draw: use simulate, sweep or sample_size, with the full engine"
        )
    if needed := first_set(model, refused):
        raise ValueError(f"{asker} needs {needed}. For this model, {advice}.")

"""An estimator's data, checked: rows, their weights and their tasks."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from blocknorm.core.arguments import Array, real_array, require_unmasked

type Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Sample:
    """With a shared design, all rows have task 0, and `y` has a column a response."""

    X: NDArray[Any]  # float32 or float64
    y: Array  # always 2-D
    weights: Array
    task: Rows  # positions in `labels`
    labels: list[Any] | None  # None for a shared design
    penalty_weights: Array | None
    intercept: bool
    equal_tasks: bool

    @property
    def r(self) -> int:
        """The number of tasks."""
        return self.y.shape[1] if self.labels is None else len(self.labels)

    @property
    def fewest_rows(self) -> int:
        """The rows of the smallest task."""
        return int(np.bincount(self.task).min())

    def by_task(self, rows: Rows) -> list[Rows]:
        """Those of `rows` that carry weight, for each design."""
        rows = rows[self.weights[rows] > 0]
        if self.labels is None:
            return [rows]
        return [rows[self.task[rows] == index] for index in range(len(self.labels))]

    def name(self, index: int) -> str:
        """What an error calls a design."""
        return "the data" if self.labels is None else f"task {self.labels[index]!r}"


def read_sample_weights(value: ArrayLike | None, count: int) -> Array:
    """`count` weights, none negative. One number serves for all; the default is 1."""
    if value is None:
        return np.ones(count)
    require_unmasked("sample_weight", value)
    weights = real_array("sample_weight", np.asarray(value))
    if weights.ndim == 0:
        weights = np.full(count, weights)
    if weights.shape != (count,):
        raise ValueError(
            f"sample_weight must have shape {(count,)}, got {weights.shape}"
        )
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError("sample_weight must be finite and not negative")
    return weights


class Labels(NamedTuple):
    distinct: NDArray[Any]  # sorted
    positions: Rows  # of each row's label among them


def read_labels(name: str, value: Any, count: int) -> Labels:
    """A label for each of `count` rows. A label may be a tuple."""
    require_unmasked(name, value)
    each_row = np.asarray(value, dtype=object)  # or a NaN among strings would be text
    if each_row.ndim > 1 and all(isinstance(label, tuple) for label in value):
        each_row = np.fromiter(value, object)
    if each_row.shape != (count,):
        raise ValueError(
            f"{name} must hold one label for each of the {count} rows, "
            f"got shape {each_row.shape}"
        )
    try:
        distinct = sorted(set(each_row))
        if any(map(_is_missing, distinct)):
            raise TypeError
    except TypeError:
        raise ValueError(
            f"{name} has a missing label, or labels that cannot be sorted together"
        ) from None
    position = {label: index for index, label in enumerate(distinct)}
    are_tuples = isinstance(distinct[0], tuple)
    return Labels(
        distinct=np.fromiter(distinct, object) if are_tuples else np.array(distinct),
        positions=np.array([position[label] for label in each_row]),
    )


def _is_missing(label: object) -> bool:
    if isinstance(label, tuple):
        return any(map(_is_missing, label))
    return label is None or label != label

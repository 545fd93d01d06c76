"""Checked data: the designs and responses of r regressions."""

from collections.abc import Sequence, Set
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from blocknorm.core.arguments import Array, Mask, real_array, require_finite

type Data = ArrayLike | Sequence[ArrayLike]  # one array, or one for each task
type Support = ArrayLike | Set[int]


class Task(NamedTuple):
    """One regression."""

    X: Array
    y: Array

    @property
    def n(self) -> int:
        return len(self.y)


class Problem(NamedTuple):
    """r regressions over the same p features."""

    designs: dict[str, Array]  # one if shared, else r; under the names that errors use
    responses: Array  # (r, largest n); shorter tasks are padded with zeros
    p: int
    r: int

    def tasks(self) -> list[Task]:
        """Each task with its own design, which may be the shared one."""
        designs = list(self.designs.values())
        if len(designs) == 1:
            designs *= self.r
        pairs = zip(designs, self.responses, strict=True)
        return [Task(X, padded[: len(X)]) for X, padded in pairs]

    def only(self, task: int) -> "Problem":
        """The problem of one task alone."""
        name, X = list(self.designs.items())[task % len(self.designs)]
        responses = self.responses[task : task + 1, : len(X)]
        return Problem({name: X}, responses, self.p, r=1)

    def correlations(self, coef: Array) -> Array:
        """Xᵀ(y − XB)/n for a (p, r) matrix B, in the same shape."""
        pairs = zip(self.tasks(), coef.T, strict=True)
        return np.column_stack([(y - X @ b) @ X / len(y) for (X, y), b in pairs])

    def require_finite(self) -> None:
        """Name the first NaN or inf. This costs a pass over X."""
        for name, X in self.designs.items():
            require_finite(name, X)
        for i, y in enumerate(self.responses):
            require_finite(f"y (task {i})", y)


def is_per_task(X: Any) -> bool:
    """Whether X holds a design for each task, as opposed to the rows of one design."""
    if isinstance(X, list | tuple) and X:
        return np.ndim(X[0]) == 2
    return getattr(X, "ndim", 0) == 3


def read_designs(X: Any, argument: str = "X") -> dict[str, Array]:
    """The shared design, or that of each task, under the names that errors use."""
    if not is_per_task(X):
        return {argument: _read_matrix(argument, X)}

    designs = {}
    for i, design in enumerate(X):
        name = f"{argument}[{i}]"
        designs[name] = _read_matrix(name, design)
    if not designs:
        raise ValueError(f"{argument} holds no matrix")

    p = designs[f"{argument}[0]"].shape[1]
    for name, design in designs.items():
        if design.shape[1] != p:
            raise ValueError(
                f"{name} has {design.shape[1]} columns but {argument}[0] has {p}"
            )
    return designs


def _read_matrix(name: str, value: object) -> Array:
    matrix = real_array(name, value)
    if matrix.ndim != 2 or not matrix.size:
        raise ValueError(
            f"{name} must be a matrix with at least one row and one column, "
            f"got shape {matrix.shape}"
        )
    return matrix


def read_problem(X: Data, y: Data) -> Problem:
    """Check the shapes of X and y, in either of the forms that `solve` takes."""
    designs = read_designs(X)
    n, p = next(iter(designs.values())).shape
    if not is_per_task(X):
        responses = _read_response_table(y, n)
    elif isinstance(y, list | tuple):
        vectors = [real_array(f"y[{i}]", vector) for i, vector in enumerate(y)]
        responses = _pad_responses(vectors, list(designs.values()))
    else:
        vectors = list(_read_response_table(y, n))
        responses = _pad_responses(vectors, list(designs.values()))
    return Problem(designs, responses, p, r=len(responses))


def _read_response_table(y: Data, n: int) -> Array:
    """A y of shape (n,) or (n, r), as a row for each task."""
    table = real_array("y", y)
    if table.ndim not in (1, 2) or not table.size:
        raise ValueError(
            "y must have shape (n,) or (n, r) and not be empty, "
            f"got shape {table.shape}"
        )
    if len(table) != n:
        raise ValueError(
            f"y has {len(table)} rows but X has {n}; a 2-D y is always (n, r)"
        )
    return np.array(table.T, order="C", ndmin=2)


def _pad_responses(vectors: list[Array], designs: list[Array]) -> Array:
    if len(vectors) != len(designs):
        raise ValueError(
            f"X has {len(designs)} designs but y has {len(vectors)} responses"
        )
    responses = np.zeros((len(vectors), max(map(len, designs))))
    for i, vector in enumerate(vectors):
        n = len(designs[i])
        if vector.shape != (n,):
            raise ValueError(f"y[{i}] has shape {vector.shape} but X[{i}] has {n} rows")
        responses[i, :n] = vector
    return responses


def read_coefficients(name: str, value: ArrayLike, p: int, r: int) -> Array:
    """A finite (p, r) matrix; (p,) will do for one task."""
    array = real_array(name, value)
    one_task = r == 1 and array.shape == (p,)
    if array.shape != (p, r) and not one_task:
        raise ValueError(f"{name} must have shape (p, r) = {(p, r)}, got {array.shape}")
    require_finite(name, array)
    return array.reshape(p, r)


def read_support(support: Support, p: int) -> Mask:
    """A mask of rows: from a mask, row numbers, or the non-zero rows of a matrix."""
    array = np.asarray(sorted(support) if isinstance(support, Set) else support)
    is_mask_or_matrix = array.ndim == 2 or array.dtype == bool
    if is_mask_or_matrix and len(array) == p:
        return np.asarray(array.reshape(p, -1).any(axis=1))

    if array.ndim == 1 and not is_mask_or_matrix:
        mask = np.isin(np.arange(p), array)
        if mask.sum() == len(array):  # no number was repeated, or out of range
            return mask
    raise ValueError(
        f"support must be {p} booleans, distinct row numbers below {p}, "
        f"or a matrix with {p} rows"
    )

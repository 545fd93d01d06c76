"""Checked data: the designs and responses of r regressions, and the scalars that go with them."""

import math
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def number(name: str, value: Any, low: float = 0.0, high: float = math.inf, *, closed: bool = False) -> float:
    """A finite number between `low` and `high`, which it may equal only if `closed`."""
    if isinstance(value, bool) or not isinstance(value, float | Real):
        raise ValueError(f"{name} must be a number, got {value!r}")
    size = float(value)
    if not (math.isfinite(size) and (low <= size <= high if closed else low < size < high)):
        lower, upper = ("at least", "at most") if closed else ("greater than", "less than")
        limit = f"{upper} {high:g}" if high < math.inf else "finite"
        raise ValueError(f"{name} must be {lower} {low:g} and {limit}, got {value}")
    return size


def whole(name: str, value: Any, low: int = 1, high: float = math.inf) -> int:
    """A whole number from `low` to `high`; 1e6 is one."""
    if not number(name, value, low, high, closed=True).is_integer():
        raise ValueError(f"{name} must be a whole number, got {value}")
    return int(value if isinstance(value, Integral) else float(value))


def real_array(name: str, value: Any) -> Array:
    """`value` as contiguous float64, copied only if it is not that already."""
    if type(value) is not np.ndarray or value.dtype != np.float64:
        if hasattr(value, "tocsr"):
            raise ValueError(f"{name} is a sparse matrix, which is not supported: pass {name}.toarray() if it fits")
        if np.ma.is_masked(value):
            raise ValueError(f"{name} has masked entries: fill or remove them")
        try:
            if np.iscomplexobj(value):
                raise TypeError("it is complex")
            value = np.asarray(value, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{name} must be a rectangular array of real numbers: {error}") from None
    array: Array = value
    return array if array.flags.forc and array.flags.aligned else array.copy()


def require_finite(name: str, array: Array) -> None:
    if not np.isfinite(array).all():
        index = tuple(np.argwhere(~np.isfinite(array))[0].tolist())
        raise ValueError(f"{name} contains {'NaN' if np.isnan(array[index]) else 'inf'} at index {index}")


def is_per_task(X: Any) -> bool:
    """Whether X holds a design for each task, as opposed to the rows of one design."""
    return np.ndim(X[0]) == 2 if isinstance(X, list | tuple) and X else getattr(X, "ndim", 0) == 3


def read_designs(X: Any, argument: str = "X") -> dict[str, Array]:
    """The one shared design or the design of each task, under the names that errors use."""
    named = {f"{argument}[{i}]": x for i, x in enumerate(X)} if is_per_task(X) else {argument: X}
    designs = {name: real_array(name, x) for name, x in named.items()}
    for name, x in designs.items():
        if x.ndim != 2 or not x.size:
            raise ValueError(f"{name} must be a matrix with at least one row and one column, got shape {x.shape}")
        if x.shape[1] != (p := next(iter(designs.values())).shape[1]):
            raise ValueError(f"{name} has {x.shape[1]} columns but {argument}[0] has {p}")
    if not designs:
        raise ValueError(f"{argument} holds no matrix")
    return designs


class Problem(NamedTuple):
    designs: dict[str, Array]  # one if shared, else r
    responses: Array  # (r, largest n); shorter tasks are padded with zeros
    p: int
    r: int

    def tasks(self) -> list[tuple[Array, Array]]:
        """The pair (design, response) of each task."""
        designs = list(self.designs.values()) * (self.r // len(self.designs))
        return [(x, y[: len(x)]) for x, y in zip(designs, self.responses, strict=True)]

    def require_finite(self) -> "Problem":
        """Name the first NaN or inf. This costs a pass over X, so the solver asks only once it has met one."""
        for name, x in self.designs.items():
            require_finite(name, x)
        for i, y in enumerate(self.responses):
            require_finite(f"y (task {i})", y)
        return self


def read_problem(X: Any, y: Any) -> Problem:
    """Check the shapes of a shared design with y (n, r) or (n,), or of a list of designs with a list of vectors."""
    designs = read_designs(X)
    first = next(iter(designs.values()))
    if "X" not in designs and isinstance(y, list | tuple):
        vectors = [real_array(f"y[{i}]", vector) for i, vector in enumerate(y)]
    else:
        table = real_array("y", y)
        if table.ndim not in (1, 2) or not table.size:
            raise ValueError(f"y must have shape (n,) or (n, r) and not be empty, got shape {table.shape}")
        if len(table) != len(first):
            raise ValueError(f"y has {len(table)} rows but X has {len(first)}; a 2-D y is always (n, r)")
        responses = np.array(table.T, order="C", ndmin=2)
        if "X" in designs:
            return Problem(designs, responses, first.shape[1], len(responses))
        vectors = list(responses)
    if len(vectors) != len(designs):
        raise ValueError(f"X has {len(designs)} designs but y has {len(vectors)} responses")
    responses = np.zeros((len(vectors), max(map(len, designs.values()))))
    for i, (x, vector) in enumerate(zip(designs.values(), vectors, strict=True)):
        if vector.shape != (len(x),):
            raise ValueError(f"y[{i}] has shape {vector.shape} but X[{i}] has {len(x)} rows")
        responses[i, : len(x)] = vector
    return Problem(designs, responses, first.shape[1], len(responses))


def read_coefficients(name: str, value: Any, p: int, r: int) -> Array:
    """A finite (p, r) matrix; (p,) will do for one task."""
    array = real_array(name, value)
    if array.shape != (p, r) and (r > 1 or array.shape != (p,)):
        raise ValueError(f"{name} must have shape (p, r) = {(p, r)}, got {array.shape}")
    require_finite(name, array)
    return array.reshape(p, r)


def read_support(support: Any, p: int) -> NDArray[np.bool_]:
    """A mask of rows, from a mask, a list of row numbers, or a (p, r) matrix whose non-zero rows count."""
    array = np.asarray(sorted(support) if isinstance(support, set) else support)
    if (array.ndim == 2 or array.dtype == bool) and len(array) == p:
        return np.asarray(array.reshape(p, -1).any(axis=1))
    if array.ndim == 1 and array.dtype != bool and np.isin(array, np.arange(p)).sum() == len(set(array)) == len(array):
        return np.isin(np.arange(p), array)
    raise ValueError(f"support must be {p} booleans, distinct row numbers below {p}, or a matrix with {p} rows")

"""Checks of single arguments. Each names the argument when it refuses a value."""

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[np.float64]
type Mask = NDArray[np.bool_]
type Signs = NDArray[np.int64]
type Indices = NDArray[np.int64]
type Integer = int | np.integer[Any]
type Whole = Integer | float  # as 130 or 1e6
type Seed = (
    Integer | Sequence[int] | np.random.SeedSequence | np.random.Generator | None
)


ENTRIES_PER_GIB = 2**27


def number(
    name: str,
    value: object,
    low: float = 0.0,
    high: float = math.inf,
    *,
    closed: bool = False,
) -> float:
    """A finite number between `low` and `high`, which it may equal only if `closed`."""
    if isinstance(value, bool) or not isinstance(value, float | Real):
        raise ValueError(f"{name} must be a number, got {value!r}")
    try:
        size = float(value)
    except OverflowError:  # an integer past 10³⁰⁸
        size = math.inf
    in_range = low <= size <= high if closed else low < size < high
    if in_range and math.isfinite(size):
        return size

    lower = "at least" if closed else "greater than"
    upper = "at most" if closed else "less than"
    limit = f"{upper} {high:g}" if high < math.inf else "finite"
    raise ValueError(f"{name} must be {lower} {low:g} and {limit}, got {value}")


def whole(name: str, value: object, low: int = 1, high: float = math.inf) -> int:
    """A whole number from `low` to `high`; 1e6 is one."""
    size = number(name, value, low, high, closed=True)
    if not size.is_integer():
        raise ValueError(f"{name} must be a whole number, got {value}")
    return int(value) if isinstance(value, Integral) else int(size)


def require_positive(**values: float) -> None:
    """Refuse any of the named values that is not a positive number."""
    for name, value in values.items():
        number(name, value)


def require_choice[Option](
    name: str, value: Option, options: tuple[Option, ...]
) -> None:
    """Refuse a value that is not one of the options."""
    if value not in options:
        listed = ", ".join(map(repr, options))
        raise ValueError(f"{name} must be one of {listed}, got {value!r}")


def require_room(what: str, entries: float, *, gib: float, advice: str = "") -> None:
    """Refuse, before it is made, an array of more than `gib` GiB."""
    if entries > gib * ENTRIES_PER_GIB:
        message = f"{what} would pass the memory limit of {gib} GiB. {advice}"
        raise ValueError(message.strip())


def real_array(name: str, value: object) -> Array:
    """`value` as contiguous float64, copied only if it is not that already."""
    if type(value) is np.ndarray and value.dtype == np.float64:
        array: Array = value
    else:
        array = _convert_to_floats(name, value)
    return array if array.flags.forc and array.flags.aligned else array.copy()


def _convert_to_floats(name: str, value: Any) -> Array:
    if hasattr(value, "tocsr"):
        raise ValueError(
            f"{name} is a sparse matrix, which is not supported: "
            f"pass {name}.toarray() if it fits"
        )
    require_unmasked(name, value)
    try:
        if np.iscomplexobj(value):
            raise TypeError("it is complex")
        return np.asarray(value, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{name} must be a rectangular array of real numbers: {error}"
        ) from None


def require_unmasked(name: str, value: Any) -> None:
    """Refuse masked entries. A conversion would expose the values under them."""
    if np.ma.isMaskedArray(value) and np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries: fill or remove them")


def require_finite(name: str, array: Array) -> None:
    """Refuse an array with NaN or inf, and say where the first one is."""
    if np.isfinite(array).all():
        return
    index = tuple(np.argwhere(~np.isfinite(array))[0].tolist())
    kind = "NaN" if np.isnan(array[index]) else "inf"
    raise ValueError(f"{name} contains {kind} at index {index}")


def is_symmetric(matrices: Array) -> bool:
    """Whether a matrix, or each of a stack, is symmetric to single precision."""
    if matrices.shape[-1] != matrices.shape[-2]:
        return False
    return bool(np.abs(matrices - matrices.mT).max() <= 1e-7 * np.abs(matrices).max())

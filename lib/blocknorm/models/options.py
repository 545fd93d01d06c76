"""Checks of the arguments that take a model away from the paper's."""

import math
import reprlib
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from blocknorm.core.arguments import Array, number, real_array, whole

type Rows = Literal["first", "random"] | Sequence[int]
type DrawEntries = Callable[[np.random.Generator, tuple[int, int]], ArrayLike]
type Entries = Literal["gaussian", "rademacher"] | DrawEntries

PROBE = 100_000  # entries on which a user's function is tried


def read_shared(shared: object) -> bool:
    if not isinstance(shared, bool | np.bool_):
        raise ValueError(f"shared must be True or False, got {shared!r}")
    return bool(shared)


def read_sizes(sizes: ArrayLike | None, r: int) -> tuple[float, ...] | None:
    if sizes is None:
        return None
    factors = real_array("sizes", sizes)
    if factors.shape != (r,):
        raise ValueError(f"sizes must have a number for each of {r} tasks, got {sizes}")
    checked = tuple(number("each of sizes", factor) for factor in factors.tolist())
    return None if set(checked) == {1} else checked


def read_rows(rows: Rows, p: int, u: int) -> Rows:
    if isinstance(rows, str) or not np.iterable(rows):
        if rows not in ("first", "random"):
            raise ValueError(f"rows must be 'first', 'random' or indices, got {rows!r}")
        return rows
    indices = tuple(whole("each of rows", row, low=0, high=p - 1) for row in rows)
    if not len(indices) == len(set(indices)) == u:
        raise ValueError(
            f"rows must hold {u} different indices, one for each true row, "
            f"but it has {len(indices)}, of which {len(set(indices))} differ"
        )
    return indices


def draw_entries(
    entries: Entries, rng: np.random.Generator, shape: tuple[int, int]
) -> Array:
    """A design before any covariance is applied."""
    if entries == "gaussian":
        return rng.standard_normal(shape)
    if isinstance(entries, str):
        return 2.0 * rng.integers(2, size=shape, dtype=np.int8) - 1.0
    drawn = real_array("the result of entries", entries(rng, shape))
    if drawn.shape != shape or not np.isfinite(drawn).all():
        raise ValueError(
            f"entries(rng, {shape}) must return finite numbers in that shape, "
            f"and it returned the shape {drawn.shape}"
        )
    return drawn


def read_entries(entries: Entries, p: int) -> Entries:
    """A function is tried once, to catch one that was not centred or scaled."""
    if isinstance(entries, str) and entries in ("gaussian", "rademacher"):
        return entries
    if not callable(entries):
        raise ValueError(
            "entries must be 'gaussian', 'rademacher' or a function (rng, shape), "
            f"got {reprlib.repr(entries)}"
        )
    columns = min(p, PROBE)
    shape = (max(50, math.ceil(PROBE / columns)), columns)
    blocks = np.array_split(draw_entries(entries, np.random.default_rng(0), shape), 50)
    mean = float(np.median([block.mean() for block in blocks]))
    variances = [float(block.var()) for block in blocks]
    # Heavy tails keep much of their variance in rare entries, which a probe misses.
    largest = max(np.abs(block).max() for block in blocks)
    is_too_small = np.mean(variances) < 0.8 and largest < 10
    if abs(mean) > 0.1 or np.median(variances) > 1.25 or is_too_small:
        raise ValueError(
            "entries must have mean 0 and variance 1, but a sample has "
            f"mean {mean:.2f} and variance {np.mean(variances):.2f}"
        )
    return entries

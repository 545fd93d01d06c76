"""Which tasks use which rows: from an overlap, or a pattern, to the supports."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from blocknorm.core.arguments import Mask, number, whole

type Pattern = Mapping[int, int]  # {tasks sharing a row: number of such rows}


class Sharing(NamedTuple):
    """A model's `s` and `overlap` in whole rows."""

    s: int
    overlap: float | Pattern
    pattern: dict[int, int]  # the most shared first, with no empty group


class Origin(NamedTuple):
    """What was typed for a model's `s` and `overlap`, and what they became."""

    typed_s: int  # 0 if it was left to the pattern
    typed_overlap: float | Pattern
    s: int
    overlap: float | Pattern


def as_typed(
    s: int, overlap: float | Pattern, origin: Origin | None
) -> tuple[int, float | Pattern]:
    """Undo the rounding of an `s` or `overlap` that `dataclasses.replace` only copied.

    Otherwise an overlap of 0.5, which s = 1 rounds to 1, would stay 1 at s = 100.
    """
    if origin is None:
        return s, overlap
    origin = Origin(*origin)  # JSON gives it back as a list
    # A copied overlap is the same object. One that was typed anew may only be equal.
    if isinstance(overlap, float) and overlap is origin.overlap:
        overlap = origin.typed_overlap
    if isinstance(overlap, Mapping) and s == origin.s:
        s = origin.typed_s
    return s, overlap


def share_of(rows: int, share: float) -> int:
    """That share of the rows, rounded half up."""
    return min(math.floor(share * rows + 0.5 + 1e-9), rows)


def read_sharing(s: int, overlap: float | Pattern, r: int) -> Sharing:
    """Check `s` and `overlap`, and work out the rows that they stand for."""
    if isinstance(overlap, Mapping):
        return _read_pattern(s, overlap, r)
    if s == 0:
        raise ValueError("s must be given, and at least 1, unless overlap is a pattern")
    s = whole("s", s)
    overlap = number("overlap", overlap, high=1, closed=True)
    shared = share_of(s, overlap) if r > 1 else s
    pattern = _tidy({1: r * (s - shared), r: shared})
    return Sharing(s, shared / s, pattern)


def _read_pattern(s: int, overlap: Pattern, r: int) -> Sharing:
    asked = {}
    for tasks, rows in overlap.items():
        sharers = whole("the tasks sharing a row in overlap", tasks, high=r)
        asked[sharers] = whole("a count in overlap", rows, low=0)
    entries = sum(sharers * rows for sharers, rows in asked.items())
    if not entries:
        raise ValueError("overlap must hold at least one row")

    busiest = (entries + r - 1) // r  # the entries are dealt to the tasks in turn
    s = whole("s", s, low=0)
    if s not in (0, busiest):
        raise ValueError(
            f"overlap gives a task {busiest} rows, but s = {s}: pass s={busiest}"
        )
    return Sharing(busiest, asked, _tidy(asked))


def _tidy(pattern: Pattern) -> dict[int, int]:
    most_shared_first = sorted(pattern.items(), reverse=True)
    return {sharers: rows for sharers, rows in most_shared_first if rows}


class Group(NamedTuple):
    """The rows that have the same number of sharers. They go to the tasks in turn."""

    sharers: int
    rows: int
    first_task: int
    r: int

    @property
    def period(self) -> int:
        """After how many rows the same tasks come round again."""
        return self.r // math.gcd(self.sharers, self.r)

    def deal(self, rows: int) -> Mask:
        """Which tasks use each of the group's first `rows` rows."""
        turns = self.first_task + np.arange(rows * self.sharers)
        used = np.zeros((rows, self.r), dtype=bool)
        used[np.arange(rows).repeat(self.sharers), turns % self.r] = True
        return used


def groups(pattern: Pattern, r: int) -> Iterator[Group]:
    """The pattern's groups in order. Each starts at the task where the last stopped."""
    next_task = 0
    for sharers, rows in pattern.items():
        yield Group(sharers, rows, next_task, r)
        next_task = (next_task + sharers * rows) % r

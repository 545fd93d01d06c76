"""How long to descend at one λ, when to call the rescue, and when to give up.

Work is counted in rough nanoseconds, as in the kernels.
"""

from typing import NamedTuple

from blocknorm.solver.kernels.descent import Goal

SLICE = 1e8  # the work of one descent, for which Ctrl-C must wait
ROUND = 4e4  # the work of the outer loop's own Python
PATIENCE = 2  # rounds' worth of work for a descent, while the set is still changing
STALL_WORK = 3e7  # no rescue comes before this much work, or this many sweeps
STALL_SWEEPS = 5000


class Stopping(NamedTuple):
    """When a solve ends."""

    tol: float
    max_sweeps: int


class Effort:
    """What has gone into the present λ."""

    def __init__(self, stopping: Stopping) -> None:
        self.stopping = stopping
        self.tol = stopping.tol / 2  # what a descent is asked for
        self.sweeps = 0
        self.work = 0.0
        self.credit = 0.0
        self.sweeps_at_rescue = 0
        self.work_at_rescue = 0.0

    @property
    def sweeps_left(self) -> int:
        return self.stopping.max_sweeps - self.sweeps

    @property
    def is_spent(self) -> bool:
        return self.sweeps_left <= 0 or self.tol < 1e-8 * self.stopping.tol

    def add(self, sweeps: int, work: float) -> None:
        self.sweeps += max(sweeps, 1)
        self.work += work

    def add_rescue(self, steps: int) -> None:
        self.sweeps += steps
        self.sweeps_at_rescue = self.sweeps
        self.work_at_rescue = self.work

    def work_before_rescue(self, rescue_work: float) -> float:
        """Sweeps go on until they have cost as much as a rescue would."""
        if self.sweeps - self.sweeps_at_rescue >= STALL_SWEEPS:
            return 0.0
        return max(STALL_WORK, rescue_work) - (self.work - self.work_at_rescue)

    def rough_tol(self, outside: float) -> float:
        """What will do while rows that pass λ by this share are still coming in."""
        return max(self.tol, min(0.1 * outside, 0.3))

    def goal(self, outside: float, check_work: float, max_work: float) -> Goal:
        each_round = check_work + ROUND
        return Goal(
            tol=self.tol,
            rough_tol=self.rough_tol(outside),
            patience=PATIENCE * each_round,
            max_work=min(max_work, SLICE),
            max_sweeps=min(self.sweeps_left, STALL_SWEEPS),
            credit=self.credit,
        )

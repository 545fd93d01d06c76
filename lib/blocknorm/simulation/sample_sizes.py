"""The sample size at which the simulated success probability reaches a target."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

from blocknorm.core.penalties import Dirty
from blocknorm.core.problem import number, whole
from blocknorm.models.model import Model
from blocknorm.simulation.success import Estimate, simulate
from blocknorm.theory.ours.thresholds import threshold

MAX_N = 10**12
PILOT = 48  # trials at each step of the first, rough search


class Unreachable(ValueError):
    """No sample size gives the wanted probability."""


@dataclass(frozen=True)
class SampleSize:
    """Where the success curve, drawn straight between whole n, crosses the target. An interval may end at inf."""

    crossing: float
    crossing_interval: tuple[float, float]
    stderr: float

    @property
    def n(self) -> int:
        """The least whole n that reaches the target."""
        return math.ceil(self.crossing)

    @property
    def interval(self) -> tuple[float, float]:
        low, high = self.crossing_interval
        return math.ceil(low), math.ceil(high) if high < math.inf else high


def _cross(curve: Callable[[int], float], target: float, seen: set[int], step: float) -> tuple[float, float]:
    """Where a rising curve meets the target, and its slope there. It starts from the n in `seen`, and adds to them."""
    while True:
        above = min((n for n in seen if curve(n) >= target), default=None)
        below = max((n for n in seen if above is None or n < above), default=0)
        if above is None:
            if below >= MAX_N:
                return math.inf, 0.0
            seen.add(math.ceil(below * (1 + step)))
        elif below == 0 and above > 1:
            seen.add(max(1, math.floor(above / (1 + step))))
        else:
            low = curve(below) if below else 0.0
            rise, run = curve(above) - low, above - below
            share = (target - low) / rise
            if run <= max(1, 1e-4 * above) or rise <= 0.24 * min(target, 1 - target):
                return below + share * run, rise / run
            share = min(max(share + math.copysign(0.05, 0.5 - share), 0.2), 0.8)  # overshoot, to close the bracket
            seen.add(min(max(round(below + share * run), below + 1), above - 1))
        step = min(2 * step, 1.0 if below < 10**6 else 9.0)


def sample_size(
    model: Model, lam: float, probability: float = 0.5, penalty: str | Dirty = "linf", event: str = "signed",
    trials: int = 1000, seed: int = 0, engine: str = "auto", *, error: float = 0.05, n_jobs: int = -1,
) -> SampleSize:  # fmt: skip
    """The n at which `simulate` reaches `probability`. Raises `Unreachable` if no n up to 10¹² does.

    The interval spans the n at which `simulate`'s own interval, at this `error`, holds the target.
    """
    target, trials = number("probability", probability, high=1), whole("trials", trials)

    @cache
    def at(n: int, count: int = trials, engine: str = engine) -> Estimate:
        return simulate(model, n, lam, penalty, event, count, seed, engine, error=error, n_jobs=n_jobs)

    @cache
    def interval(n: int) -> tuple[float, float]:
        return at(n).interval

    guess = threshold(replace(model, p=max(model.p, model.u + 2), covariance=None), penalty, lam=lam)
    start = max(1, round(min(guess, MAX_N) if guess < math.inf else model.u))
    rough, slope = _cross(lambda n: at(n, min(PILOT, trials), "auto").probability, target, {start}, 0.15)
    if rough < math.inf:
        step = min(0.15 * min(target, 1 - target) / (slope * rough), 0.2)
        seen = {max(1, round(rough))}
        crossing, slope = _cross(lambda n: at(n).probability, target, seen, step)
    if rough == math.inf or crossing == math.inf:
        raise Unreachable(
            f"no n reaches probability {target:g} for {event!r} recovery by {penalty!r} at lam={lam:g}: "
            f"with n = {MAX_N:.0e} it is {at(MAX_N, min(PILOT, trials), 'auto').probability:.2g}"
        )
    low = _cross(lambda n: interval(n)[1], target, seen, step)[0]
    provable = (error / 2) ** (1 / trials) > target  # else even unbroken success would leave the target in doubt
    high = _cross(lambda n: interval(n)[0], target, seen, step)[0] if provable else math.inf
    stderr = at(min(seen, key=lambda n: abs(n - crossing))).stderr / slope
    return SampleSize(crossing, (min(low, crossing), max(high, crossing)), stderr)

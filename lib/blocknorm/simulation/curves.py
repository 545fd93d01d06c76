"""The simulated success probability as a curve in n, and where it meets a level."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from blocknorm.core.arguments import Array
from blocknorm.core.penalties import Event, PenaltyLike
from blocknorm.core.progress import Progress
from blocknorm.models.model import Model, has_own_draw, most_rows
from blocknorm.simulation.setting import (
    Engine,
    OwnSetting,
    Setting,
    Trial,
    read_setting,
)
from blocknorm.simulation.trials import Effort, run_trials

MAX_N = 10**12
OWN_MAX_N = 10_000  # a user's trial may draw whatever n it is given
# The curve counts as straight over a rise of this share of the way to 0 or 1.
STRAIGHT_RISE = 0.24


@dataclass(frozen=True, eq=False)
class Curve:
    """`simulate` as a function of n. No trial is run twice."""

    model: Model | Trial
    lam: float | None
    penalty: PenaltyLike
    event: Event
    engine: Engine
    effort: Effort
    progress: Progress
    max_n: int | None = None
    # Copies from dataclasses.replace share this, so its keys hold all that they vary.
    _known: dict[tuple[object, ...], Array] = field(default_factory=dict)

    def setting(self, n: int) -> Setting | OwnSetting:
        return read_setting(
            self.model, n, self.lam, self.penalty, self.event, self.engine
        )

    @property
    def largest_n(self) -> int:
        """The most samples that a search tries."""
        setting = self.setting(1)
        if isinstance(setting, OwnSetting):
            return self.max_n or OWN_MAX_N
        room = most_rows(setting.model) if setting.engine == "full" else MAX_N
        return min(room, self.max_n or MAX_N)

    def gaussian(self) -> "Curve":
        """The curve with Gaussian entries: far cheaper, and the same as n grows."""
        model = self.model
        if (
            not isinstance(model, Model)
            or model.entries == "gaussian"
            or has_own_draw(model)
        ):
            return self
        return replace(
            self, model=replace(model, entries="gaussian"), engine="auto", _known={}
        )

    def chances(self, n: int) -> Array:
        """Each trial's chance of success."""
        setting = self.setting(n)
        key = (n, self.lam, repr(self.penalty), setting.engine, self.effort)
        if key not in self._known:
            who = "" if self.lam is None else f"{self.penalty} "
            self.progress.note = f"{who}at n = {n}"
            (self._known[key],) = run_trials([setting], self.effort, lambda _: None)
        return self._known[key]

    def probability(self, n: int) -> float:
        return float(self.chances(n).mean())


class Crossing(NamedTuple):
    n: float  # inf if the curve stays below the level
    slope: float


def find_crossing(
    height: Callable[[int], float],
    level: float,
    tried: set[int],
    step: float,
    largest: int,
) -> Crossing:
    """Where a rising curve, drawn straight between whole n, meets a level.

    The search starts from the n in `tried`, and adds to them. Until it has points on
    both sides, it moves outwards by a share `step` of n, which doubles each time.
    """
    while True:
        above = min((n for n in tried if height(n) >= level), default=None)
        below = max((n for n in tried if above is None or n < above), default=0)
        if above is None and below >= largest:
            return Crossing(math.inf, 0.0)
        if above is None:
            tried.add(min(math.ceil(below * (1 + step)), largest))
        elif below == 0 and above > 1:
            tried.add(max(1, math.floor(above / (1 + step))))
        else:
            foot = height(below) if below else 0.0
            rise = height(above) - foot
            run = above - below
            share = (level - foot) / rise
            is_narrow = run <= max(1, 1e-4 * above)
            is_nearly_straight = rise <= STRAIGHT_RISE * min(level, 1 - level)
            if is_narrow or is_nearly_straight:
                return Crossing(below + share * run, rise / run)
            tried.add(_split(below, above, share))
        longest_step = 1.0 if below < 10**6 else 9.0  # n doubles; far out, tenfold
        step = min(2 * step, longest_step)


def _split(below: int, above: int, share: float) -> int:
    """The next n to try: a little past the guess, so that the far end moves in too."""
    overshoot = math.copysign(0.05, 0.5 - share)
    share = min(max(share + overshoot, 0.2), 0.8)
    n = round(below + share * (above - below))
    return min(max(n, below + 1), above - 1)

"""The sample size at which the simulated success probability reaches a target."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

from scipy.special import expit, logit

from blocknorm.core.arguments import Integer, Whole, number, whole
from blocknorm.core.estimate import Estimate
from blocknorm.core.penalties import Event, PenaltyLike
from blocknorm.core.printing import summary
from blocknorm.core.progress import track
from blocknorm.models.model import Model
from blocknorm.simulation.curves import MAX_N, Crossing, Curve, find_crossing
from blocknorm.simulation.intervals import mean_interval
from blocknorm.simulation.setting import Engine, OwnSetting, Trial
from blocknorm.simulation.trials import read_effort
from blocknorm.theory.ours.thresholds import threshold

PILOT = 48  # trials at each step of the first, rough search
OWN_FIRST_GUESS = 100  # of n, for a user's trial
FIRST_STEP = 0.15  # of that search, as a share of n
FIRST_RISE = 0.15  # of the second search, as a share of the way to 0 or 1
SLOPE_SPAN = 1.0  # the slope is measured this far to each side, in log odds


class Unreachable(ValueError):
    """No sample size gives the wanted probability."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SampleSize(Estimate[float]):
    """The `Estimate` of the least whole n that reaches a target, from `sample_size`.

    `high` is inf if there were too few trials to prove the target reached.

    Attributes
    ----------
    target
        The probability that was asked for.
    crossing, crossing_interval
        Before rounding up: where the curve, drawn straight between whole n, meets it.
    stderr
        The standard error of `crossing`; inf if the curve levels off near the target.
        With the full engine, it errs on the large side.

    Examples
    --------
    >>> bn.sample_size(bn.Model(p=128, s=13, overlap=0.7, sigma=0.01), lam=0.1)
    Sample size 12..., 95% interval [12..., 12...]
      to succeed with probability 0.5, with a standard error of 0...
    """

    target: float
    crossing: float
    crossing_interval: tuple[float, float]
    stderr: float

    @property
    def n(self) -> int:
        """The estimate's `value`."""
        return int(self.value)

    def __repr__(self) -> str:
        return summary(
            f"Sample size {super().__repr__()}",
            f"to succeed with probability {self.target:g}, "
            f"with a standard error of {self.stderr:.2g}",
        )


def sample_size(
    model: Model | Trial,
    lam: float | None = None,
    probability: float = 0.5,
    penalty: PenaltyLike = "linf",
    event: Event = "signed",
    trials: Whole = 1000,
    seed: Integer = 0,
    engine: Engine = "auto",
    *,
    max_n: Whole | None = None,
    error: float = 0.05,
    n_jobs: int = -1,
    progress: bool = True,
) -> SampleSize:
    """Find the n at which `simulate` reaches a probability.

    The interval spans the n at which `simulate`'s own interval holds the target.
    If no n up to `max_n` reaches it, the search raises `Unreachable`.

    Parameters
    ----------
    probability
        The target, strictly between 0 and 1.
    model, lam, penalty, event, seed, engine, error, n_jobs, progress
        As in `simulate`.
    trials
        The number of draws at each n that is tried.
    max_n
        The largest n to try. By default it is 10¹², or as many as the full engine has
        room for, or 10,000 for a trial of your own.

    Examples
    --------
    >>> model = bn.Model(p=1e100, s=10, sigma=0.01)
    >>> half = bn.sample_size(model, lam=0.1, trials=200)
    >>> round(half.n / bn.threshold(model), 1)
    1.0
    """
    target = number("probability", probability, high=1)
    effort = read_effort(trials, seed, n_jobs)
    error = number("error", error, high=1)
    max_n = None if max_n is None else whole("max_n", max_n, high=MAX_N)
    with track("sample_size", None, progress) as bar:
        curve = Curve(model, lam, penalty, event, engine, effort, bar, max_n)
        search = Search(curve, target)
        low, high = search.interval(error)
        stderr = search.stderr()
    return SampleSize(
        value=search.n,
        low=round_up(low),
        high=round_up(high),
        error=error,
        target=target,
        crossing=search.crossing,
        crossing_interval=(low, high),
        stderr=stderr,
    )


def round_up(n: float) -> float:
    return math.ceil(n) if math.isfinite(n) else n


class Search:
    """Where a curve meets the target: first roughly, and then with all its trials."""

    def __init__(self, curve: Curve, target: float) -> None:
        self.curve = curve
        self.target = target
        self.rarer = min(target, 1 - target)  # the chance of the rarer outcome
        self.largest = curve.largest_n

        rough = self._rough_crossing()
        self.tried = {min(max(1, round(rough.n)), self.largest)}
        # A first step that should bracket the target, yet keep the curve straight.
        first_rise = FIRST_RISE * self.rarer
        self.step = min(first_rise / (rough.slope * rough.n), 0.2)
        self.crossing = find_crossing(
            curve.probability, target, self.tried, self.step, self.largest
        ).n
        if self.crossing == math.inf:
            raise self._unreachable(curve)
        self.n = math.ceil(self.crossing)

    def _cheap_curve(self, trials: int) -> Curve:
        """The same curve from the fastest engine, with another number of trials."""
        effort = self.curve.effort._replace(trials=trials)
        return replace(self.curve, engine="auto", effort=effort)

    def _walk(self, curve: Curve, level: float, start: float) -> Crossing:
        tried = {min(max(1, round(start)), curve.largest_n)}
        return find_crossing(
            curve.probability, level, tried, FIRST_STEP, curve.largest_n
        )

    def _rough_crossing(self) -> Crossing:
        """A pilot's answer. If it may have missed by chance, ask with all trials."""
        trials = self.curve.effort.trials
        start = _first_guess(self.curve)
        for count in (min(PILOT, trials), trials):
            curve = self._cheap_curve(count).gaussian()
            rough = self._walk(curve, self.target, start)
            if rough.n < math.inf:
                return rough
            _, at_best = mean_interval(curve.chances(curve.largest_n), error=1e-5)
            if at_best < self.target:
                break
        raise self._unreachable(curve)

    def _unreachable(self, curve: Curve) -> Unreachable:
        if curve.lam is None:
            return Unreachable(
                f"no n up to {curve.largest_n:,} reaches probability {self.target:g}: "
                f"there it is {curve.probability(curve.largest_n):.2g}. The search "
                "assumes that success rises with n. If it does, raise max_n."
            )
        return Unreachable(
            f"no n reaches probability {self.target:g} for {curve.event!r} recovery "
            f"by {curve.penalty!r} at lam={curve.lam:g}: "
            f"with n = {curve.largest_n:.3g} "
            f"it is {curve.probability(curve.largest_n):.2g}"
        )

    def interval(self, error: float) -> tuple[float, float]:
        """From the n that could reach the target, to the n that surely does."""

        @cache
        def at(n: int) -> Estimate[float]:
            low, high = mean_interval(self.curve.chances(n), error)
            return Estimate(self.curve.probability(n), low, high, error)

        def meet(bound: Callable[[int], float]) -> float:
            return find_crossing(
                bound, self.target, self.tried, self.step, self.largest
            ).n

        low = meet(lambda n: at(n).high)
        high = math.inf
        after_unbroken_success = (error / 2) ** (1 / self.curve.effort.trials)
        if after_unbroken_success > self.target:  # else no n could prove the target
            high = meet(lambda n: at(n).low)
        return min(low, self.crossing), max(high, self.crossing)

    def stderr(self) -> float:
        """The standard error of a probability near the crossing, over the slope there.

        Between neighbouring n, the rise is mostly noise. So the slope is measured over
        a wide span, in log odds, in which the curve is nearly straight.
        """
        trials = self.curve.effort.trials
        enough = math.ceil(PILOT / (2 * self.rarer))  # to see the rarer outcome often
        curve = self._cheap_curve(min(enough, max(trials, PILOT)))
        log_odds = logit(self.target)
        before = self._walk(curve, expit(log_odds - SLOPE_SPAN), self.n).n
        after = self._walk(curve, expit(log_odds + SLOPE_SPAN), self.n).n
        if after == math.inf:
            return math.inf

        coin_variance = self.target * (1 - self.target)
        # What the probability would rise over the span, at its slope in the middle.
        rise = 2 * SLOPE_SPAN * coin_variance
        variance = coin_variance
        if self.curve.setting(self.n).engine in ("exact", "own"):  # these may vary less
            many = self._cheap_curve(max(trials, min(enough, 10 * trials), PILOT))
            nearest = min(self.tried, key=lambda n: abs(n - self.crossing))
            variance = float(many.chances(nearest).var())
        return math.sqrt(variance / trials) * abs(after - before) / rise


def _first_guess(curve: Curve) -> float:
    """The limit law of the nearest model that has one."""
    setting = curve.setting(1)
    if isinstance(setting, OwnSetting):
        return OWN_FIRST_GUESS
    model = setting.model
    kept = [
        "r",
        "sigma",
        "b_min",
        "magnitude_gap",
        "shared",
        "agreement",
        "spread",
        "sizes",
    ]
    plain = Model(
        p=max(model.p, model.u + 2),
        overlap=model.pattern,
        **{name: getattr(model, name) for name in kept},
    )
    law = threshold(plain, curve.penalty, "union", lam=setting.lam)
    return law if law < math.inf else model.u

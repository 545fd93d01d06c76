"""Success probabilities without simulation, for two tasks.

docs/prediction.md derives the formulas.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_ndtr, ndtr

from blocknorm.core.arguments import Array, Whole, number, real_array
from blocknorm.core.penalties import Event, PenaltyLike, read_penalty
from blocknorm.core.penalties.base import require_event
from blocknorm.core.penalties.built_in import Linf
from blocknorm.models.model import Model, first_set, has_own_draw
from blocknorm.theory.ours.dual_variances import NORMAL, Situation, fluctuate, settle
from blocknorm.theory.ours.tails import log_tail, none_of
from blocknorm.theory.ours.thresholds import noise_share

SMALL_NOISE = 0.05  # the largest share η that counts as small
WIDEST = 0.6  # the largest standard deviation of log V for which its expansion is used


def out_of_range(model: Model, lam: float, penalty: PenaltyLike = "linf") -> str | None:
    """Why the formula does not cover this case, or None if it does."""
    unmet = _unmet_condition(model, lam, penalty)
    return unmet and f"the formula needs {unmet}"


def far_from_limit(models: Iterable[Model], lam: float) -> str | None:
    """Why Theorem 3's threshold need not be near for one of these models, or None."""
    for model in models:
        if unmet := _unmet_condition(model, lam, "linf"):
            case = f"p = {model.p:.6g}, s = {model.s} and λ = {lam:g}"
            return f"the allowance needs {unmet}, and here {case}"
        n = (4 - 3 * model.overlap) * model.s * model.log_outside
        if (share := noise_share(model, n, lam)) > SMALL_NOISE:
            return f"the noise is not small against λ: its share η is {share:.2g}"
    return None


def _unmet_condition(model: Model, lam: float, penalty: PenaltyLike) -> str | None:
    """The first condition of the validated range that this case breaks."""
    if needed := first_set(
        model, ["covariance", "shared", "spread", "sizes", "entries"]
    ):
        return needed
    has_gap = penalty == "linf" and model.magnitude_gap > 0 and model.m > 0
    equal_tasks = model.u + model.m == 2 * model.s
    conditions = {
        "Model's own draw": not has_own_draw(model),
        "the penalty 'linf' or 'l1'": penalty in ("linf", "l1"),
        "two tasks with s rows each": model.r == 2 and equal_tasks,
        "p ≥ 100": model.p >= 100,
        "5 ≤ s ≤ p/4": 5 <= model.s <= model.p / 4,
        "s ≥ 10 when there is a gap": model.s >= 10 or not has_gap,
        "a strong signal, b_min ≥ 4·lam": model.b_min >= 4 * lam,
    }
    for name, met in conditions.items():
        if not met:
            return name
    return None


@overload
def success_probability(
    model: Model,
    n: Whole,
    lam: float,
    penalty: Literal["linf", "l1"] = "linf",
    event: Event = "signed",
) -> float: ...


@overload
def success_probability(
    model: Model,
    n: Sequence[Whole] | NDArray[Any],
    lam: float,
    penalty: Literal["linf", "l1"] = "linf",
    event: Event = "signed",
) -> Array: ...


def success_probability(
    model: Model,
    n: Whole | Sequence[Whole] | NDArray[Any],
    lam: float,
    penalty: Literal["linf", "l1"] = "linf",
    event: Event = "signed",
) -> float | Array:
    """The chance that `simulate` estimates, from a formula that is right to 0.03.

    Parameters
    ----------
    model
        It must have two tasks, the paper's designs, no spread, p ≥ 100, 5 ≤ s ≤ p/4,
        b_min ≥ 4·lam, and s ≥ 10 if there is a gap.
    n
        The samples of each task: one number, or an array of them.
    lam, event
        As in `simulate`.
    penalty
        "linf" or "l1".

    Examples
    --------
    >>> model = bn.Model(p=128, s=13, overlap=0.7, sigma=0.01)
    >>> bn.success_probability(model, [60, 129, 250], lam=0.1).round(1)
    array([0. , 0.6, 1. ])
    """
    lam = number("lam", lam)
    sizes = real_array("n", n)
    require_event(read_penalty(penalty, model.r), event)
    if reason := out_of_range(model, lam, penalty):
        raise ValueError(f"{reason}. Outside its validated range, use simulate.")

    formula = _lasso if penalty == "l1" else _block
    chances = np.zeros(sizes.shape)
    for index, size in np.ndenumerate(sizes):
        if number("n", size) > model.u + 4:  # else the variances have no moments
            chances[index] = formula(model, float(size), lam, event)
    return chances if sizes.ndim else float(chances)


def _likely_values(mean: float, variance: float, noise: float) -> Array:
    """Equally likely values of a dual variance, of whose mean `noise` is from noise.

    Its logarithm is nearly normal. It leans right like an inverse χ²'s if all is from
    the design, and left like a χ²'s if all is from the noise.
    """
    deviation = min(math.sqrt(math.log1p(variance / mean**2)), WIDEST)
    skewness = deviation * (1 - 2 * noise / mean)
    values = np.exp(deviation * (NORMAL + skewness * NORMAL**2 / 6))
    return np.asarray(values * mean / values.mean())


def _lasso(model: Model, n: float, lam: float, event: Event) -> float:
    """The tasks are independent, each with v = s/χ²(n − s + 1) + σ²χ²(n − s)/(λn)²."""
    spare = n - model.s
    design = model.s / (spare - 1)
    noise = spare * (model.sigma / lam / n) ** 2
    variance = 2 * design**2 / (spare - 3) + 2 * noise**2 / spare
    v = _likely_values(design + noise, variance, noise)

    rivals = model.p - (model.s if event == "signed" else model.u)
    log_entry = math.log(2) + log_ndtr(-1 / np.sqrt(v))
    one_task = none_of(math.log(rivals), log_entry).mean()
    return float(one_task**2)


def _block(model: Model, n: float, lam: float, event: Event) -> float:
    """Average over V = v₁ + v₂ the chance that no row enters and no tie breaks."""
    situation = Situation(
        n=n,
        s=model.s,
        m=model.m,
        gap=model.magnitude_gap / lam,
        noise=(model.sigma / lam) ** 2,
        ties_may_break=event == "union",
    )
    means = settle(situation)
    spread = fluctuate(situation, means)
    mean_V = means.v.sum()
    V = _likely_values(mean_V, spread.variance, spread.from_noise)

    variances = np.outer(V, means.v / mean_V)
    log_entry = log_tail(variances, Linf())
    chance = none_of(model.log_outside, log_entry)
    if event == "signed":  # given V, each tied dual is Gaussian, and must lie in (0, 1)
        centre = means.centre + spread.covariance / spread.variance * (V - mean_V)
        deviation = means.deviation * np.sqrt(V / mean_V)
        one_tie = ndtr((1 - centre) / deviation) - ndtr(-centre / deviation)
        chance *= one_tie**model.m
    return float(chance.mean())

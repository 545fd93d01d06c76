"""Success probabilities by Monte Carlo, at one point or over a grid."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from blocknorm.core.arguments import Array, Integer, Whole, number
from blocknorm.core.estimate import Estimate
from blocknorm.core.penalties import Event, PenaltyLike
from blocknorm.core.printing import summary
from blocknorm.core.progress import track
from blocknorm.models.model import Model
from blocknorm.simulation.intervals import mean_interval
from blocknorm.simulation.labels import describe
from blocknorm.simulation.setting import (
    ChosenEngine,
    Engine,
    OwnSetting,
    Setting,
    Trial,
    read_setting,
)
from blocknorm.simulation.trials import read_effort, run_trials

if TYPE_CHECKING:
    import pandas as pd

type OneOrMore[Item] = Item | Iterable[Item]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Probability(Estimate[float]):
    """The `Estimate` of a success probability, from `simulate`.

    Attributes
    ----------
    stderr
        Its standard error.
    engine
        The engine that ran: "exact", "duals", "full", or "own" for your own trial.
    values
        Each trial's chance of success. The duals and full engines give 0 or 1.

    Examples
    --------
    >>> bn.simulate(bn.Model(p=16, s=2), n=500, lam=0.2, trials=20, engine="full")
    Probability 1, 95% interval [0.8316, 1]
      from 20 trials of the full engine, with a standard error of 0
    """

    stderr: float
    engine: ChosenEngine
    values: Array

    @property
    def probability(self) -> float:
        """The estimate's `value`."""
        return self.value

    def __repr__(self) -> str:
        return summary(
            f"Probability {super().__repr__()}",
            f"from {len(self.values)} trials of the {self.engine} engine, "
            f"with a standard error of {self.stderr:.2g}",
        )


def _summarise(
    chances: Array, setting: Setting | OwnSetting, error: float
) -> Probability:
    low, high = mean_interval(chances, error)
    return Probability(
        value=float(chances.mean()),
        low=low,
        high=high,
        error=error,
        stderr=float(chances.std() / math.sqrt(len(chances))),
        engine=setting.engine,
        values=chances,
    )


def simulate(
    model: Model | Trial,
    n: Whole,
    lam: float | None = None,
    penalty: PenaltyLike = "linf",
    event: Event = "signed",
    trials: Whole = 1000,
    seed: Integer = 0,
    engine: Engine = "auto",
    *,
    error: float = 0.05,
    n_jobs: int = -1,
    progress: bool = True,
) -> Probability:
    """Estimate the chance that program (6) recovers the truth's support.

    Parameters
    ----------
    model
        The random problem. Or a function `trial(n, rng)` of your own, which returns
        whether it succeeded, or its chance. It takes no lam, penalty, event or engine.
    n
        The samples of each task.
    lam, penalty
        As in `solve`.
    event
        "union" asks for exactly the true rows, and "signed" for every entry's sign
        as well.
    trials, seed
        The number of draws, and their seed.
    engine
        "full" draws all of X and solves. For Gaussian designs, two others have the same
        mean: "duals" costs nothing in n, and "exact" nothing in n or p. "auto" takes
        the fastest that covers the model.
    error
        The interval misses the true probability with at most this chance.
    n_jobs
        The threads to use, or -1 for all cores. The result does not depend on it.
    progress
        Whether to show a bar while slow work runs.

    Examples
    --------
    >>> model = bn.Model(p=128, s=13, overlap=0.7, sigma=0.01)
    >>> found = bn.simulate(model, n=129, lam=0.1)
    >>> round(found.probability, 1), found.low < found.probability < found.high
    (0.6, True)
    """
    setting = read_setting(model, n, lam, penalty, event, engine)
    effort = read_effort(trials, seed, n_jobs)
    error = number("error", error, high=1)
    with track("simulate", effort.trials, progress) as bar:
        (chances,) = run_trials([setting], effort, bar.advance)
    return _summarise(chances, setting, error)


def sweep(
    model: OneOrMore[Model] | OneOrMore[Trial],
    n: OneOrMore[Whole] | Callable[[Model], OneOrMore[Whole]],
    lam: OneOrMore[float] | Callable[[Model, int], OneOrMore[float]] | None = None,
    penalty: OneOrMore[PenaltyLike] = "linf",
    event: OneOrMore[Event] = "signed",
    trials: Whole = 1000,
    seed: Integer = 0,
    engine: Engine = "auto",
    *,
    error: float = 0.05,
    n_jobs: int = -1,
    progress: bool = True,
) -> "pd.DataFrame":
    """`simulate` at every point of a grid, as a table with a row for each.

    A row has the point's parameters, then `probability`, `stderr`, `low` and `high`.
    A trial of your own is named in the column `method`.
    Every point uses the same seed, so a row is just what `simulate` returns, and
    neighbouring rows are not independent.

    Parameters
    ----------
    model, n, lam, penalty, event
        As in `simulate`, but each may be a list. `n` may also be a function of the
        model, and `lam` a function of the model and n.
    trials, seed, engine, error, n_jobs, progress
        As in `simulate`.

    Examples
    --------
    >>> frame = bn.sweep(bn.Model(p=128, s=5), n=[10, 400], lam=0.2, trials=100)
    >>> frame[["n", "penalty", "probability"]].round(2)
         n penalty  probability
    0   10    linf          0.0
    1  400    linf          1.0
    """
    import pandas as pd

    settings = []
    for one_model in choices(model):
        for size in choices(n, one_model):
            lams = choices(lam, one_model, size)
            for weight, norm, goal in product(lams, choices(penalty), choices(event)):
                setting = read_setting(one_model, size, weight, norm, goal, engine)
                settings.append(setting)
    if not settings:
        raise ValueError(
            "the grid is empty: model, n, lam, penalty and event each need "
            "at least one value"
        )
    effort = read_effort(trials, seed, n_jobs)
    error = number("error", error, high=1)

    rows = []
    with track("sweep", len(settings) * effort.trials, progress) as bar:
        results = run_trials(settings, effort, bar.advance)
        points = describe(settings)
        for setting, point, chances in zip(settings, points, results, strict=True):
            found = _summarise(chances, setting, error)
            rows.append(point | _findings(found))
    return pd.DataFrame(rows)


def choices(value: object, *arguments: object) -> list[Any]:
    """The values that one argument of `sweep` stands for."""
    if callable(value) and arguments:
        value = value(*arguments)
    if np.iterable(value) and not isinstance(value, str):
        return list(value)
    return [value]


def _findings(found: Probability) -> dict[str, object]:
    return {
        "engine": found.engine,
        "trials": len(found.values),
        "probability": found.probability,
        "stderr": found.stderr,
        "low": found.low,
        "high": found.high,
    }

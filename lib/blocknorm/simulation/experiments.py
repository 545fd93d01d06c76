"""Experiments as tidy tables, in which each row carries its own parameters."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from blocknorm.core.arguments import Integer, Whole, number
from blocknorm.core.penalties import Event, PenaltyLike
from blocknorm.core.progress import track
from blocknorm.models.model import Model
from blocknorm.simulation.labels import describe
from blocknorm.simulation.sample_sizes import Unreachable, sample_size
from blocknorm.simulation.setting import Trial, read_setting
from blocknorm.simulation.success import OneOrMore, choices
from blocknorm.simulation.trials import repeat

type Outcome = Mapping[str, object] | Sequence[Mapping[str, object]]


def experiment(
    trial: Callable[..., Outcome],
    trials: Whole,
    seed: int | Sequence[int] = 0,
    *,
    n_jobs: int = 1,
    progress: bool = True,
    **grid: Iterable[object],
) -> pd.DataFrame:
    """`repeat` a trial of your own at every point of a grid, as one table.

    A row has the point's parameters, the number of the `trial`, and what it returned.
    Every point uses the same seed, as in `sweep`.

    Parameters
    ----------
    trial
        Called as `trial(rng, **point)`. It returns a dict, or a list of dicts if it
        has several rows to give.
    trials, seed, n_jobs, progress
        As in `simulate`. More threads help only if a trial's time goes on solving.
    **grid
        The values of each of the trial's other arguments.

    Examples
    --------
    >>> def trial(rng, n):
    ...     X, y, truth = bn.Model(p=32, s=2).draw(n, rng)
    ...     return {"recovered": bn.solve(X, y, lam=0.2).recovers(truth)}
    >>> bn.experiment(trial, trials=1, n=[3, 200])
         n  trial  recovered
    0    3      0      False
    1  200      0       True
    """
    points = [
        dict(zip(grid, values, strict=True)) for values in product(*grid.values())
    ]
    rows = []
    with track("experiment", len(points), progress) as bar:
        for point in points:
            boxed = partial(_boxed_trial, trial, point)
            for index, box in enumerate(repeat(boxed, trials, seed, n_jobs=n_jobs)):
                rows += [point | {"trial": index} | row for row in box["rows"]]
            bar.advance()
    return pd.DataFrame(rows)


def _boxed_trial(
    trial: Callable[..., Outcome], point: dict[str, object], rng: np.random.Generator
) -> Any:
    """A trial's rows in a dict, which NumPy stacks without looking inside."""
    outcome = trial(rng, **point)
    rows = [outcome] if isinstance(outcome, Mapping) else outcome
    if not (
        isinstance(rows, Sequence) and all(isinstance(row, Mapping) for row in rows)
    ):
        kind = type(outcome).__name__
        raise ValueError(f"a trial must return a dict or a list of dicts, got {kind}")
    return {"rows": [dict(row) for row in rows]}


def crossings(
    model: OneOrMore[Model] | OneOrMore[Trial],
    lam: float | None = None,
    probability: float = 0.5,
    penalty: OneOrMore[PenaltyLike] = "linf",
    event: OneOrMore[Event] = "signed",
    trials: Whole = 1000,
    seed: Integer = 0,
    *,
    max_n: Whole | None = None,
    error: float = 0.05,
    progress: bool = True,
) -> pd.DataFrame:
    """`sample_size` at every point of a grid, as a table with a row for each.

    A row has the point's parameters, then `n`, `low` and `high`. They are not rounded
    up, and all three are inf if no n reaches the probability.

    Parameters
    ----------
    model, penalty, event
        As in `sample_size`, but each may be a list.
    lam, probability, trials, seed, max_n, progress
        As in `sample_size`.
    error
        The chance that any of the table's intervals misses. The rows share it.

    Examples
    --------
    >>> models = [bn.Model(p=1e100, s=10, overlap=one, sigma=0) for one in (0, 1)]
    >>> found = bn.crossings(models, lam=0.1, trials=100)
    >>> round(float(found.n[0] / found.n[1]))
    4
    """
    points = list(product(choices(model), choices(penalty), choices(event)))
    if not points:
        raise ValueError(
            "the grid is empty: model, penalty and event each need a value"
        )
    share = number("error", error, high=1) / len(points)

    settings = [
        read_setting(one, 1, lam, norm, goal, "auto") for one, norm, goal in points
    ]

    rows = []
    with track("crossings", len(points), progress) as bar:
        for (one, norm, goal), point in zip(points, describe(settings), strict=True):
            try:
                found = sample_size(
                    one,
                    lam,
                    probability,
                    norm,
                    goal,
                    trials,
                    seed,
                    max_n=max_n,
                    error=share,
                )
                n = found.crossing
                low, high = found.crossing_interval
            except Unreachable:
                n = low = high = math.inf
            del point["n"]
            rows.append(point | {"trials": trials, "n": n, "low": low, "high": high})
            bar.advance()
    return pd.DataFrame(rows)


def rescale(
    table: pd.DataFrame, name: str, by: ArrayLike | pd.DataFrame
) -> pd.DataFrame:
    """A table of sample sizes in other units: `name` is n/by, with `low` and `high`.

    Parameters
    ----------
    table
        From `crossings` or `plan`. Its `n` stays as it is.
    name
        Of the new column.
    by
        A number, or one for each row. Or another such table, with one row or as many
        as this one: then the interval covers the errors of both.

    Examples
    --------
    >>> table = pd.DataFrame({"n": [200], "low": [190], "high": [210]})
    >>> bn.rescale(table, "theta", by=100)
         n  theta  low  high
    0  200    2.0  1.9   2.1
    """
    if isinstance(by, pd.DataFrame):
        unit = by.n.to_numpy()
        least = by.low.to_numpy()
        most = by.high.to_numpy()
    else:
        unit = least = most = np.asarray(by, dtype=float)
    scaled = {name: table.n / unit, "low": table.low / most, "high": table.high / least}
    return table.drop(columns=["low", "high"]).assign(**scaled)

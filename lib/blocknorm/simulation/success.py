"""Success probabilities by Monte Carlo, at one point or over a grid, on all cores."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import islice, product
from typing import TYPE_CHECKING, Any

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from blocknorm.core.penalties import Dirty
from blocknorm.core.problem import Array, number, whole
from blocknorm.models.model import Model
from blocknorm.simulation.exact_engine import Setting, exact_trials, full_trials, read_setting
from blocknorm.simulation.intervals import mean_interval

if TYPE_CHECKING:
    import pandas as pd

BLOCK = 250  # trials that share a random stream; fixed, so that results do not depend on the workers
MODEL_COLUMNS = "p", "s", "overlap", "r", "sigma", "b_min", "magnitude_gap", "u", "m"
_thread_pools = cache(ThreadpoolController)


@dataclass(frozen=True, eq=False)
class Estimate:
    """A success probability. `values` holds each trial's chance of success, which is 0 or 1 in the full engine."""

    probability: float
    stderr: float
    engine: str
    error: float
    values: Array = field(repr=False)

    @property
    def interval(self) -> tuple[float, float]:
        """It misses the true probability with chance at most `error`."""
        return mean_interval(self.values, self.error)


def _run_block(setting: Setting, trials: int, seed: int, block: int) -> Array:
    with _thread_pools().limit(limits=1):
        run = exact_trials if setting.engine == "exact" else full_trials
        return run(setting, trials, np.random.default_rng([seed, block]))


def _estimates(settings: list[Setting], trials: int, seed: int, error: float, n_jobs: int) -> Iterator[Estimate]:
    trials, seed, error = whole("trials", trials, high=1e8), whole("seed", seed, 0), number("error", error, high=1)
    sizes = [min(BLOCK, trials - start) for start in range(0, trials, BLOCK)]
    jobs = [delayed(_run_block)(setting, size, seed, block) for setting in settings for block, size in enumerate(sizes)]
    with _thread_pools().limit(limits=1):  # the trials release the GIL, so threads use every core and start at once
        blocks = Parallel(n_jobs if len(jobs) > 1 else 1, prefer="threads", return_as="generator")(jobs)
        for setting, values in zip(settings, iter(lambda: list(islice(blocks, len(sizes))), []), strict=True):
            chances = np.concatenate(values)
            yield Estimate(
                float(chances.mean()), float(chances.std() / math.sqrt(trials)), setting.engine, error, chances
            )


def simulate(
    model: Model, n: int, lam: float, penalty: str | Dirty = "linf", event: str = "signed",
    trials: int = 1000, seed: int = 0, engine: str = "auto", *, error: float = 0.05, n_jobs: int = -1,
) -> Estimate:  # fmt: skip
    """The chance that program (6) recovers the "signed" support, or the "union", from n samples a task.

    The "full" engine draws all of X and solves. The "exact" one has the same mean, less variance, and a cost that is
    free of n and p, but needs standard Gaussian designs. "auto" takes the fastest that is valid.
    """
    (estimate,) = _estimates([read_setting(model, n, lam, penalty, event, engine)], trials, seed, error, n_jobs)
    return estimate


def repeat(trial: Callable[[np.random.Generator], Any], trials: int, seed: Any = 0, *, n_jobs: int = -1) -> Any:
    """An array of the results of an experiment of your own, each run with its own generator, on all cores."""
    streams = np.random.SeedSequence(seed).spawn(whole("trials", trials))
    blocks = [streams[start : start + 25] for start in range(0, len(streams), 25)]
    run = delayed(lambda block: [trial(np.random.default_rng(stream)) for stream in block])
    with _thread_pools().limit(limits=1):
        return np.concatenate(Parallel(n_jobs, prefer="threads")(map(run, blocks)))


def _choices(value: Any, *arguments: Any) -> list[Any]:
    value = value(*arguments) if callable(value) else value
    return list(value) if np.iterable(value) and not isinstance(value, str) else [value]


def sweep(
    model: Any, n: Any, lam: Any, penalty: Any = "linf", event: Any = "signed", trials: int = 1000, seed: int = 0,
    engine: str = "auto", *, error: float = 0.05, n_jobs: int = -1, progress: bool = True,
) -> "pd.DataFrame":  # fmt: skip
    """`simulate` at every combination of the first five arguments, each of which may be a list: one row a point.

    `n` may also be a function of the model, and `lam` a function of the model and n. Every point uses the same seed,
    so a row is just what `simulate` returns, and neighbouring rows are not independent.
    """
    import pandas as pd

    settings = [
        read_setting(one, size, weight, norm, goal, engine)
        for one in _choices(model)
        for size in _choices(n, one)
        for weight, norm, goal in product(_choices(lam, one, size), _choices(penalty), _choices(event))
    ]
    if not settings:
        raise ValueError("the grid is empty: model, n, lam, penalty and event each need at least one value")
    estimates, rows = _estimates(settings, trials, seed, error, n_jobs), []
    if progress:
        estimates = iter(tqdm(estimates, "sweep", len(settings), leave=False, delay=0.5))
    for setting, estimate in zip(settings, estimates, strict=True):
        row = {name: getattr(setting.model, name) for name in MODEL_COLUMNS} | setting._asdict()
        row["p"] = row["p"] if row["p"] < 2**63 else float(row["p"])
        row |= {"penalty": str(setting.penalty), "trials": len(estimate.values), "probability": estimate.probability}
        rows.append(row | {"stderr": estimate.stderr} | dict(zip(("low", "high"), estimate.interval, strict=True)))
    return pd.DataFrame(rows).drop(columns="model")

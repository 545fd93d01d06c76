"""Running trials on all cores, with numbers that do not depend on how many there are.

The trials release the GIL, so threads use every core, and they start at once.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike, NDArray

from blocknorm.core.arguments import Array, Integer, Whole, whole
from blocknorm.core.progress import track
from blocknorm.core.threads import limit_blas_threads
from blocknorm.simulation.duals_engine import duals_trials
from blocknorm.simulation.exact_engine import exact_trials
from blocknorm.simulation.full_engine import full_trials, own_trials
from blocknorm.simulation.setting import OwnSetting, Setting
from blocknorm.simulation.true_rows import batches

MAX_TRIALS = 1e8
BLOCK = 250  # trials that share a random stream
REPEAT_BLOCK = 25  # trials of a user's experiment that make one job
ENGINES = {"exact": exact_trials, "duals": duals_trials, "full": full_trials}


class Effort(NamedTuple):
    """How many trials to run at each point, from which seed, on how many cores."""

    trials: int
    seed: int
    n_jobs: int


def read_effort(trials: Whole, seed: Integer, n_jobs: int) -> Effort:
    trials = whole("trials", trials, high=MAX_TRIALS)
    return Effort(trials, whole("seed", seed, low=0), n_jobs)


def run_trials(
    settings: Sequence[Setting | OwnSetting],
    effort: Effort,
    advance: Callable[[int], None],
) -> Iterator[Array]:
    """For each setting, its trials' chances of success. `advance` counts the trials."""
    sizes = list(batches(effort.trials, BLOCK))
    jobs = [
        delayed(_run_block)(setting, size, effort.seed, index)
        for setting in settings
        for index, size in enumerate(sizes)
    ]
    n_jobs = effort.n_jobs if len(jobs) > 1 else 1
    blocks = []
    with limit_blas_threads():
        for block in Parallel(n_jobs, prefer="threads", return_as="generator")(jobs):
            advance(len(block))
            blocks.append(block)
            if len(blocks) == len(sizes):
                yield np.concatenate(blocks)
                blocks = []


def _run_block(
    setting: Setting | OwnSetting, trials: int, seed: int, index: int
) -> Array:
    rng = np.random.default_rng([seed, index])
    with limit_blas_threads():  # again, in case the worker is another process
        if isinstance(setting, OwnSetting):
            return own_trials(setting, trials, rng)
        return ENGINES[setting.engine](setting, trials, rng)


def repeat(
    trial: Callable[[np.random.Generator], ArrayLike],
    trials: Whole,
    seed: int | Sequence[int] = 0,
    *,
    n_jobs: int = -1,
    progress: bool = True,
) -> NDArray[Any]:
    """Run an experiment of your own many times, and stack its results in an array.

    Parameters
    ----------
    trial
        A function from a NumPy Generator to a result. Each run gets its own.
    trials, seed, n_jobs, progress
        As in `simulate`.

    Examples
    --------
    >>> def recovers(rng):
    ...     X, y, truth = bn.Model(p=32, s=2).draw(200, rng)
    ...     return bn.solve(X, y, lam=0.2).recovers(truth)
    >>> bn.repeat(recovers, trials=4)
    array([ True,  True,  True,  True])
    """
    trials = whole("trials", trials, high=MAX_TRIALS)
    streams = np.random.SeedSequence(seed).spawn(trials)

    def run_block(block: list[np.random.SeedSequence]) -> list[ArrayLike]:
        return [trial(np.random.default_rng(stream)) for stream in block]

    jobs = [
        delayed(run_block)(streams[start : start + REPEAT_BLOCK])
        for start in range(0, trials, REPEAT_BLOCK)
    ]
    blocks = []
    with track("repeat", trials, progress) as bar, limit_blas_threads():
        for block in Parallel(n_jobs, prefer="threads", return_as="generator")(jobs):
            bar.advance(len(block))
            blocks.append(block)
    return np.concatenate(blocks)

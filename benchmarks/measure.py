"""How anything is timed: to one accuracy, which is recomputed here, and under a time
limit.
"""

import multiprocessing
import time
import warnings
from typing import NamedTuple

import numpy as np

GAP = 1e-8
TOLERANCES = 10.0 ** -np.arange(2, 15)


class Timing(NamedTuple):
    seconds: float
    name: str = ""
    lower_bound: bool = False
    tol: float = GAP


def tasks(X, y):
    return (
        list(zip(X, y, strict=True))
        if isinstance(X, list)
        else [(X, column) for column in y.T]
    )


def duality_gap(X, y, lam, penalty, coef):
    """Relative to the objective at zero, from the definitions and with none of
    blocknorm's code. A penalty is a name, an `Lq`, or the benchmark's own.
    """
    pairs, size = tasks(X, y), -np.sort(-np.abs(coef), axis=1)
    if isinstance(X, list):
        residuals = [b - x @ beta for (x, b), beta in zip(pairs, coef.T, strict=True)]
        pull = np.abs([x.T @ e / len(e) for x, e in zip(X, residuals, strict=True)]).T
    else:
        residuals = (y - X @ coef).T
        pull = np.abs(residuals @ X).T / len(X)
    if hasattr(penalty, "q"):
        norm = np.linalg.norm(size, penalty.q, axis=1).sum()
        dual = np.linalg.norm(pull, penalty.q / (penalty.q - 1), axis=1).max()
    elif not isinstance(penalty, str):
        norm, dual = penalty.norm(coef).sum(), penalty.dual_norm(pull).max()
    elif penalty == "l2":
        norm = np.linalg.norm(size, axis=1).sum()
        dual = np.linalg.norm(pull, axis=1).max()
    elif penalty == "l1":
        norm, dual = size.sum(), pull.max()
    else:
        ratio = 1 if penalty == "linf" else len(pairs) ** -0.5
        norm = (
            ratio * size.sum(axis=0) @ np.clip(1 / ratio - np.arange(len(pairs)), 0, 1)
        )
        dual = max(pull.sum(axis=1).max(), pull.max() / ratio)
    shrink, at_zero = lam / max(lam, dual), sum(np.mean(b**2) / 2 for _, b in pairs)
    bound = at_zero - sum(
        np.mean((b - shrink * e) ** 2) / 2
        for (_, b), e in zip(pairs, residuals, strict=True)
    )
    return (sum(np.mean(e**2) / 2 for e in residuals) + lam * norm - bound) / at_zero


def seconds(call, first=None):
    """The least of several runs: as many as fit in half a second, and three unless a
    run takes over a second.
    """
    times = [] if first is None else [first]
    while (
        not times
        or (len(times) < 200 and sum(times) < 0.5)
        or (len(times) < 3 and min(times) < 1)
    ):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def _climb(solver, accurate, tolerances, pipe):
    warnings.simplefilter("ignore")  # loose settings are meant to fall short
    for tol in tolerances:
        pipe.send("started")
        start = time.perf_counter()
        answer = solver(tol)
        elapsed = time.perf_counter() - start
        pipe.send(elapsed)
        if accurate(answer):
            return pipe.send(
                (seconds(lambda tol=tol: solver(tol), elapsed), False, tol)
            )
    pipe.send((elapsed, True, tol))  # even its tightest setting falls short


def at_loosest_setting(name, solver, accurate, limit, tolerances=TOLERANCES):
    """Time `solver(tol)` at the loosest tolerance that is accurate, in a process that
    is stopped at the limit.
    """
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    process = context.Process(
        target=_climb, args=(solver, accurate, tolerances, theirs)
    )
    process.start()
    theirs.close()
    try:
        while ours.poll(None):
            message = ours.recv()
            if isinstance(message, tuple):
                return Timing(message[0], name, *message[1:])
            if message == "started" and not ours.poll(limit):
                return Timing(limit, name, True)
    finally:
        process.kill()
        process.join()


def fastest(solvers, accurate, limit):
    """The best of several solvers. None is given much longer than the best so far."""
    timings = []
    for name, solver in solvers.items():
        timings.append(at_loosest_setting(name, solver, accurate, limit))
        if not timings[-1].lower_bound:
            limit = min(limit, 3 * timings[-1].seconds + 0.2)
    finished = [
        timing
        for timing in timings
        if not timing.lower_bound or timing.seconds == limit
    ]
    return min(finished or timings)

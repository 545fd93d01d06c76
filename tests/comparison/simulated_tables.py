"""Tables whose truth is known. Run this file to print the rates that the docs give."""

import sys
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.signal import lfilter

from blocknorm import comparison
from blocknorm.tables import Table


def _as_table(X, Y, labels):
    task = None if labels is None else pd.Series(labels)
    return Table(pd.DataFrame(X).add_prefix("x"), pd.DataFrame(Y).add_prefix("y"), task)


def _walks(rng, n, count):
    return rng.normal(size=(n, count)).cumsum(axis=0)


def _columns(rng, kind, n, p):
    if kind == "skewed":
        return rng.lognormal(size=(n, p))
    if kind in ("drifting features", "all drifting", "all drifting, with noise"):
        return _walks(rng, n, p)
    X = rng.normal(size=(n, p))
    if kind.startswith("trending"):
        X[:, 0] = np.linspace(-2, 2, n) + rng.choice([0, 0.3]) * X[:, 0]
    return X


def _noise(rng, kind, n, m):
    if kind in ("drifting response", "all drifting"):
        return _walks(rng, n, m)
    if kind == "all drifting, with noise":
        return _walks(rng, n, m) + rng.normal(size=(n, m))
    if kind == "skewed":
        return rng.lognormal(size=(n, m))
    if kind == "trending, with sticky noise":
        return lfilter([1], [1, -0.5], rng.normal(size=(n, m)), axis=0)
    return rng.normal(size=(n, m))


def draw(kind, has_signal, seed):
    """A table of random shape. With a signal, x0 matters, and perhaps x1."""
    rng = np.random.default_rng([seed, has_signal, *kind.encode()])
    n = rng.integers(12, 30) if kind == "small" else rng.integers(40, 200)
    p = rng.integers(3, 10)
    labels = rng.choice([1, 1, 2, 4])
    responses = 2 if labels == 1 else 1
    unexplained = rng.uniform(0.02, 0.45)
    second = rng.choice([0, 1])  # whether x1 matters
    parts = []
    for _ in range(labels):
        X = _columns(rng, kind, n, p)
        Y = _noise(rng, kind, n, responses)
        if has_signal:
            signal = X[:, :2] @ (
                rng.uniform(0.5, 1.5, (2, responses)) * [[2], [-second]]
            )
            if kind == "sorted by a feature":  # and bent, as real relations are
                signal += 0.3 * X[:, :1] ** 2
            size = np.sqrt(unexplained / (1 - unexplained))
            Y = signal + size * signal.std(axis=0) * Y / Y.std(axis=0)
        keys = {"sorted": Y[:, 0], "sorted by a feature": X[:, 0]}
        order = keys.get(kind, np.arange(n)).argsort()
        parts.append((X[order], Y[order]))
    X, Y = map(np.vstack, zip(*parts, strict=True))
    return _as_table(X, Y, None if labels == 1 else np.repeat(range(labels), n))


WITH_SIGNAL = (
    "plain",
    "trending",
    "trending, with sticky noise",
    "sorted",
    "sorted by a feature",
    "skewed",
    "small",
    "drifting features",
)
WITHOUT_SIGNAL = (
    "plain",
    "trending",
    "sorted",
    "skewed",
    "small",
    "drifting features",
    "drifting response",
    "all drifting",
    "all drifting, with noise",
)


def outcome(kind, has_signal, seed):
    """The least error, and whether it is called a win."""
    study = comparison.Study(draw(kind, has_signal, seed))
    summary = comparison.excess_errors(study.held_out_errors(progress=False))
    ranking = comparison.rank(summary)
    return summary.error[ranking.best], ranking.beats_mean


def stable_counts(tasks, correlation, seed):
    """How many useful features are called stable, and how many useless ones."""
    study = comparison.Study(schools(tasks, correlation, seed))
    stable = comparison.stable_features(study.stability(40, progress=False))
    useful = len(set(stable) & {"x0", "x1", "x2", "x3"})
    return useful, len(stable) - useful


def schools(tasks, correlation, seed, rows=60, p=12):
    """Every task has the same four useful features, and all features are correlated."""
    rng = np.random.default_rng([seed, tasks])
    n = tasks * rows
    common = np.sqrt(correlation) * rng.normal(size=(n, 1))
    X = common + np.sqrt(1 - correlation) * rng.normal(size=(n, p))
    y = X[:, :4] @ [1, 1, 0.5, 0.5] + rng.normal(size=n)
    return _as_table(X, y, np.repeat(range(tasks), rows))


def main(runs):
    def repeat(function, *arguments):
        calls = (delayed(function)(*arguments, seed) for seed in range(runs))
        return np.array(Parallel(-1)(calls))

    for kind in WITHOUT_SIGNAL:
        _, wins = repeat(outcome, kind, False).T
        print(f"{kind}: {wins.sum():.0f} false wins of {runs}")
    for kind in WITH_SIGNAL:
        errors, wins = repeat(outcome, kind, True).T
        halved = wins[errors < 0.5]
        print(f"{kind}: {halved.sum():.0f} wins found of {len(halved)}")
    for tasks, correlation in product((1, 2, 10, 40), (0, 0.6)):
        useful, useless = repeat(stable_counts, tasks, correlation).T
        print(
            f"{tasks} tasks, correlation {correlation}: "
            f"{useful.mean():.1f} of 4 found, "
            f"and a useless feature in {np.count_nonzero(useless)} of {runs}"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]))

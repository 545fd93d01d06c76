"""The problems of the benchmark.

The solver's constants were tuned on TUNED, and never on HELD_OUT.
"""

from functools import cached_property

import numpy as np
from scipy.signal import lfilter
from sklearn import datasets as sklearn_data

from blocknorm import datasets


class Synthetic:
    """Gaussian columns whose neighbours correlate; a sparse truth that tasks mostly
    share; noise a third of y.
    """

    def __init__(self, n, p, r, designs, correlation, share, order):
        self.n = n
        self.p = p
        self.r = r
        self.correlation = correlation
        self.share = share
        self.order = order
        self.shared = designs == "shared"
        self.name = (
            f"{n}×{p}, r={r}, {designs}, corr {correlation:g}, {share:g} λmax, {order}"
        )

    @cached_property
    def data(self):
        rng, rho = np.random.default_rng([self.n, self.p, self.r]), self.correlation

        def design():
            white = rng.standard_normal((self.n, self.p))
            white[:, 1:] *= np.sqrt(1 - rho**2)
            return np.asarray(
                lfilter([1], [1, -rho], white) if rho else white, order=self.order
            )

        rows = rng.choice(self.p, min(self.n // 10, self.p // 10, 100), replace=False)
        truth = np.zeros((self.p, self.r))
        truth[rows] = rng.standard_normal((len(rows), self.r)) * (
            rng.random((len(rows), self.r)) < 0.8
        )
        X = [design()] * self.r if self.shared else [design() for _ in range(self.r)]
        y = np.column_stack([x @ beta for x, beta in zip(X, truth.T, strict=True)])
        y += y.std() / 3 * rng.standard_normal(y.shape)
        return (X[0], y) if self.shared else (X, list(y.T.copy()))


class Real:
    """A classification data set in its own units, with a centred 0/1 response for each
    class.
    """

    shared = True

    def __init__(self, source, share):
        self.source, self.share, self.name = source, share, f"{source}, {share:g} λmax"

    @cached_property
    def data(self):
        if self.source == "Khan":
            X, labels = (np.asarray(part) for part in datasets.khan()[:2])
        else:
            X, labels = getattr(sklearn_data, f"load_{self.source.replace(' ', '_')}")(
                return_X_y=True
            )
        y = (labels[:, None] == np.unique(labels)).astype(float)
        return np.ascontiguousarray(X, dtype=float), y - y.mean(axis=0)


PAPER = [
    Synthetic(130, 128, 2, "separate", 0, 0.1, "C"),
    Synthetic(600, 512, 2, "separate", 0, 0.1, "C"),
]
TUNED = [
    *PAPER,
    Synthetic(200, 2000, 1, "shared", 0.6, 0.01, "F"),
    Synthetic(300, 3000, 5, "shared", 0.95, 0.03, "C"),
    Synthetic(200, 2000, 20, "shared", 0, 0.01, "C"),
    Synthetic(500, 5000, 50, "shared", 0.6, 0.3, "F"),
    Synthetic(1000, 10000, 3, "separate", 0.6, 0.05, "C"),
    Synthetic(2000, 50000, 2, "shared", 0, 0.3, "F"),
    Synthetic(50000, 200, 4, "shared", 0.6, 0.01, "C"),
    Real("Khan", 0.03),
    Real("digits", 0.01),
]
HELD_OUT = [
    Synthetic(280, 256, 2, "separate", 0, 0.3, "F"),
    Synthetic(150, 1000, 3, "shared", 0.95, 0.01, "F"),
    Synthetic(400, 4000, 10, "shared", 0.6, 0.1, "C"),
    Synthetic(250, 1500, 8, "separate", 0.95, 0.1, "F"),
    Synthetic(300, 1000, 35, "shared", 0, 0.05, "C"),
    Synthetic(2000, 50000, 1, "shared", 0.6, 0.05, "C"),
    Synthetic(20000, 400, 2, "separate", 0.95, 0.03, "F"),
    Real("Khan", 0.1),
    Real("breast cancer", 0.01),
]
PATHS = [  # down to `share`; the first three were tuned on
    Synthetic(200, 2000, 1, "shared", 0.6, 0.01, "F"),
    Synthetic(10000, 200, 3, "shared", 0.6, 0.01, "C"),
    Real("Khan", 0.01),
    Synthetic(130, 128, 2, "shared", 0, 0.01, "C"),
    Synthetic(500, 5000, 4, "shared", 0.95, 0.05, "F"),
    Real("digits", 0.01),
]
WIDE_PATHS = [  # both were tuned on
    Synthetic(500, 10000, 5, "shared", 0, 0.01, "F"),
    Synthetic(700, 12000, 1, "shared", 0, 0.01, "F"),
]
SEARCHES = [  # `share` plays no part; the first two were tuned on
    Synthetic(100, 2000, 10, "shared", 0, 0.001, "C"),
    Synthetic(200, 1000, 20, "shared", 0, 0.001, "C"),
    Synthetic(150, 600, 4, "shared", 0.9, 0.001, "C"),
    Synthetic(2000, 100, 6, "shared", 0.6, 0.001, "C"),
    Real("Khan", 0.001),
    Real("digits", 0.001),
]
EASY = [
    Synthetic(2000, 50000, r, "shared", 0, 0.5, order)
    for r, order in ((1, "C"), (2, "F"), (10, "C"))
]


def held_out(case):
    return case in HELD_OUT + PATHS[3:] + SEARCHES[2:]

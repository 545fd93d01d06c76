"""The fixed point of state evolution.

Each row of the solution behaves like one row update of its truth plus noise. Task i's
noise τᵢ comes from the error of all the rows, and its curvature κᵢ is the share of its
samples that the fit leaves free. We solve for the τ and κ that give themselves.
"""

import math
from functools import cache

import numpy as np
from scipy.optimize import root

from blocknorm.core.arguments import Array
from blocknorm.theory.ours.noisy_rows import NoisyRows, Totals

TOL = 1e-4  # on the logarithms of τ and κ
NUDGE = 2e-3  # of a state, to measure slopes
MOST_FAILURES = 40  # of the search, on the way to one λ
FAINTEST = 1e-10  # noise below this share of a coefficient is lost in rounding


class FixedPoints:
    """The fixed points of one problem. Each λ starts from those solved before it.

    A state is log τ, followed by the log of the step λ/κ in units of τ. The second
    changes little with λ. Tasks that are alike have one of each between them.
    """

    def __init__(self, rows: NoisyRows, samples: Array, sigma: float) -> None:
        self.rows = rows
        self.samples = samples
        self.sigma = sigma
        self.signal = rows.true.counts @ rows.true.rows**2
        self.least_noise = FAINTEST * np.abs(rows.true.rows).max()
        self.solved: dict[float, tuple[Array, Totals]] = {}

    def at(self, lam: float) -> Totals:
        """Where the search fails, it first takes an easier λ: nearer, or larger."""
        ahead = [lam]
        for _ in range(MOST_FAILURES):
            while ahead and (ahead[-1] in self.solved or self._search(ahead[-1])):
                ahead.pop()
            if not ahead:
                return self.solved[lam][1]
            hard = ahead[-1]
            known = self._by_nearness(hard)
            ahead.append(math.sqrt(hard * known[0]) if known else 8 * hard)
        raise ValueError(f"state evolution did not settle at lam={lam:g}")

    def likely_lam(self) -> float:
        """A λ that is seldom far from the best."""
        errors = np.clip(self.sigma**2, 1e-6 * self.signal, self.signal)
        return self._safe_step(self._noise(errors)) / 2

    def _safe_step(self, noise: Array) -> float:
        """A step that lets in fewer rows of pure noise than there are samples."""
        rarity = math.log(3 + self.rows.unused / self.samples.min())
        reaches = self.rows.penalty.dual_norm(noise * self.rows.rays.ways)
        return float(reaches.max() * math.sqrt(self.rows.r - 1 + 2 * rarity))

    def _noise(self, errors: Array) -> Array:
        noise = np.sqrt((self.sigma**2 + errors) / self.samples)
        return np.asarray(np.hypot(noise, self.least_noise))

    def _by_nearness(self, lam: float) -> list[float]:
        return sorted(self.solved, key=lambda other: abs(math.log(other / lam)))

    def _start(self, lam: float) -> Array:
        if not self.solved:  # as for an estimate of zero
            noise = self._noise(self.signal)
            step = max(lam, self._safe_step(noise))
            return self._fold(np.log([noise, step / noise]))
        nearest, *others = self._by_nearness(lam)
        if others:  # follow the line through the nearest two, but not far
            share = math.log(lam / nearest) / math.log(others[0] / nearest)
            here = self.solved[nearest][0]
            return here + max(share, -1) * (self.solved[others[0]][0] - here)

        log_noise, log_step = self.solved[nearest][0].reshape(2, -1)
        # The step follows λ to the degree that κ is near 1.
        curvature = nearest * np.exp(-log_noise - log_step)
        return np.append(log_noise, log_step + curvature * math.log(lam / nearest))

    def _fold(self, pair: Array) -> Array:
        """From (2, r) to the shape of a state."""
        return pair.mean(axis=1) if self.rows.is_alike else pair.ravel()

    def _misses(self, state: Array, lam: float) -> tuple[Array, Totals]:
        """How far the two equations are from holding, in logarithms."""
        both = np.exp(np.clip(state, -150, 150)).reshape(2, -1)
        noise, relative_step = np.broadcast_to(both, (2, self.rows.r))
        steps = noise * relative_step
        totals = self.rows.update(noise, steps)
        of_noise = self._noise(totals.errors) / noise
        curvature = lam / steps
        of_curvature = curvature + totals.freedoms.clip(0) / self.samples
        # At n = p, any τ nearly fits if nothing is shrunk. Magnify the misses there.
        scale = np.minimum(1, curvature + relative_step)
        return self._fold(np.log([of_noise, of_curvature]) / scale), totals

    def _search(self, lam: float) -> bool:
        """Powell's method: first with cheap slopes, and then with all of them."""

        @cache
        def misses(*state: float) -> tuple[Array, Totals]:
            return self._misses(np.array(state), lam)

        def miss(offset: Array) -> Array:
            found, _ = misses(*(state + offset))
            is_close = np.abs(found).max() <= TOL
            return 0 * found if is_close else found  # zeros end the search

        def slopes(offset: Array, nudges: Array) -> Array:
            here, _ = misses(*(state + offset))
            moved = [misses(*(state + offset + NUDGE * one))[0] for one in nudges]
            return np.asarray((np.array(moved) - here).T / NUDGE)

        def all_slopes(offset: Array) -> Array:
            return slopes(offset, np.eye(len(state)))

        def cheap_slopes(offset: Array) -> Array:
            """As if each task's misses came from its own two numbers alone."""
            tasks = len(state) // 2
            together = slopes(offset, np.eye(2).repeat(tasks, axis=1))
            return together.repeat(tasks, axis=1) * np.tile(np.eye(tasks), (2, 2))

        state = self._start(lam)
        options = {"factor": 1.0, "diag": np.ones(len(state)), "maxfev": 60}
        for jacobian in (cheap_slopes, all_slopes):
            state = state + root(miss, 0 * state, jac=jacobian, options=options).x
            found, totals = misses(*state)
            if np.abs(found).max() <= TOL:
                self.solved[lam] = (state, totals)
                return True
        return False

"""Check `success_probability` against the exact engine, on models drawn at random from
its whole stated range.
"""

import sys
import time

import numpy as np
import pandas as pd

import blocknorm as bn

TRIALS = 5000


def random_case(rng):
    p = float(rng.choice([100, 200, 1000, 1e6, 1e20, 1e100]))
    gap = rng.choice([0, rng.uniform(0, 1.3), rng.uniform(1, 5)], p=[0.4, 0.5, 0.1])
    s = int(
        np.exp(rng.uniform(np.log(10.01 if gap else 5.01), np.log(min(p / 4, 80) + 1)))
    )
    overlap = rng.choice([0, 1, rng.random()], p=[0.1, 0.3, 0.6])
    lam = rng.choice([0.02, 0.1, 0.25])
    # The share of the noise at the threshold.
    eta = rng.choice(
        [0, rng.uniform(0, 0.5), rng.uniform(0.5, 0.99)], p=[0.3, 0.5, 0.2]
    )
    sigma = lam * np.sqrt(eta / (1 - eta) * (4 - 3 * overlap) * s / 4)
    model = bn.Model(p=p, s=s, overlap=overlap, sigma=sigma, magnitude_gap=gap * lam)
    return (
        model,
        lam,
        str(rng.choice(["linf", "l1"], p=[0.8, 0.2])),
        str(rng.choice(["signed", "union"])),
    )


def main(models=300, seed=2):
    rng, rows = np.random.default_rng(seed), []
    for index in range(models):
        model, lam, penalty, event = random_case(rng)
        centre = bn.threshold(model, penalty, event, lam=lam)
        centre = (
            centre
            if centre < np.inf
            else bn.threshold(model, penalty, "union", lam=lam)
        )
        for step in (-1.2, 0.2, 1.8):
            n = round(centre * np.exp(step / np.sqrt(model.s * model.log_outside)))
            simulated = bn.simulate(
                model, n, lam, penalty, event, TRIALS, seed=index
            ).probability
            start = time.perf_counter()
            error = abs(
                bn.success_probability(model, n, lam, penalty, event) - simulated
            )
            milliseconds = 1000 * (time.perf_counter() - start)
            case = {"penalty": penalty, "event": event, "gap": model.magnitude_gap > 0}
            rows.append(
                case
                | {
                    "error": error,
                    "ms": milliseconds,
                    "model": model,
                    "n": n,
                    "lam": lam,
                }
            )
    frame = pd.DataFrame(rows)
    print(
        frame.groupby(["penalty", "event", "gap"])
        .agg({"error": ["size", "max"], "ms": "median"})
        .round(3)
    )
    for row in frame.nlargest(3, "error").itertuples():
        print(
            f"{row.error:.3f} at {row.penalty}, {row.event}, "
            f"n={row.n}, lam={row.lam}, {row.model}"
        )
    return int(frame.error.max() > 0.03)


if __name__ == "__main__":
    sys.exit(main())

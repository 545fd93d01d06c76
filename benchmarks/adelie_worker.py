"""adelie's side of the benchmark. It pins NumPy 1, so it runs in its own environment.

`python adelie_worker.py FOLDER` reads FOLDER/problem.npz. For each line of input, which
is a tolerance or "default", it saves a path in FOLDER/coefs.npy and prints the seconds.
"""

import sys
import time
from pathlib import Path

import adelie
import numpy as np
from measure import seconds


def solve_path(X, y, lams, **options):
    p = X.shape[1]
    r = y.shape[1]
    glm = adelie.glm.gaussian(y[:, 0]) if r == 1 else adelie.glm.multigaussian(y)
    return adelie.grpnet(
        X,
        glm,
        penalty=np.ones(p),
        lmda_path=lams / r,  # its loss is a mean over the tasks
        intercept=False,
        early_exit=False,
        n_threads=1,
        progress_bar=False,
        **options,
    )


def main(folder):
    problem = np.load(folder / "problem.npz")
    X = np.asfortranarray(problem["X"])  # its preferred layout, made off the clock
    y = problem["y"]
    lams = problem["lams"]
    for line in sys.stdin:
        options = {}
        if line.strip() != "default":
            options = {"tol": float(line), "max_iters": 10**8}
        start = time.perf_counter()
        state = solve_path(X, y, lams, **options)
        first = time.perf_counter() - start
        coefs = state.betas.toarray().reshape(-1, X.shape[1], y.shape[1])
        np.save(folder / "coefs.npy", coefs)
        best = seconds(lambda options=options: solve_path(X, y, lams, **options), first)
        print(best, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Everything but the peers: the engines, two cores, start-up, memory, scaling and the
reports.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import cases
import numpy as np
from measure import seconds

import blocknorm as bn


def engines(_):
    """The exact engine against the full one, at equal standard error"""
    bn.solve([[1.0]], [1.0], 0.1)  # loads the compiled code
    for overlap in (0.1, 0.7, 1):
        model, costs = bn.Model(p=512, s=51, overlap=overlap, sigma=0.01), {}
        for engine, trials in (("exact", 2000), ("full", 400)):
            start = time.perf_counter()
            found = bn.simulate(
                model,
                round(bn.threshold(model)),
                0.1,
                trials=trials,
                engine=engine,
                n_jobs=1,
            )
            costs[engine] = (time.perf_counter() - start) * (found.stderr / 0.01) ** 2
        times = {f"{engine}, s to reach 0.01": cost for engine, cost in costs.items()}
        yield {"overlap": overlap, **times, "ratio": costs["full"] / costs["exact"]}


def correlated(_):
    """A trial with a Toeplitz covariance: the duals engine against the full one"""
    bn.solve([[1.0]], [1.0], 0.1)  # loads the compiled code
    for p in (500, 2000, 5000):
        start = time.perf_counter()
        model = bn.Model(p=p, s=20, overlap=0.5, covariance=bn.toeplitz(p, 0.3))
        simulate = partial(bn.simulate, model, 600, 0.2, event="union", progress=False)
        found = simulate(trials=1000)
        row = {
            "p": p,
            "probability": found.probability,
            "building and 1,000 trials, s": time.perf_counter() - start,
        }
        if p <= 2000:
            duals = seconds(partial(simulate, trials=250)) / 250
            full = seconds(partial(simulate, trials=4, engine="full")) / 4
            row |= {"duals, ms": 1e3 * duals, "full, ms": 1e3 * full}
        yield row


def errors(_):
    """`predict_error`, at one λ and at the best"""
    for r, sizes in ((2, None), (2, [1.5, 0.8]), (10, None), (10, [1.5, 0.8] * 5)):
        model = bn.Model(4000, 100, 0.6, r, sigma=1, b_min=0.5, sizes=sizes)
        for penalty in (*bn.PENALTIES, bn.Lq(3)):
            predict = partial(bn.predict_error, model, 1200, penalty=penalty)
            predict(0.1)  # loads the compiled code
            yield {
                "r": r,
                "sizes": "unequal" if sizes else "equal",
                "penalty": str(penalty),
                "one λ, ms": 1e3 * seconds(partial(predict, 0.1)),
                "the best, ms": 1e3 * seconds(predict),
            }


def cores(_):
    """A sweep on two cores against one"""
    for engine, p, trials in (
        ("exact", 128, 10000),
        ("exact", 512, 2000),
        ("full", 128, 1000),
    ):
        model = bn.Model(p=p, s=round(p / 10), overlap=0.7, sigma=0.01)
        ns = np.round(bn.threshold(model) * np.linspace(0.7, 1.4, 8))
        sweep = partial(
            bn.sweep, model, ns, 0.1, trials=trials, engine=engine, progress=False
        )
        one = seconds(partial(sweep, n_jobs=1))
        two = seconds(partial(sweep, n_jobs=2))
        yield {
            "engine": engine,
            "p": p,
            "one core, s": one,
            "two cores, s": two,
            "ratio": one / two,
        }


def start(_):
    """`import blocknorm` and a first solve, in a new process"""
    program = (
        "import blocknorm as bn; bn.solve([[1.0, 2.0], [3.0, 5.0]], [1.0, 2.0], 0.1)"
    )
    with tempfile.TemporaryDirectory() as cache:
        for when in ("the first time ever", "later"):
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            elapsed = seconds(
                lambda env=environment: subprocess.run(
                    [sys.executable, "-c", program], env=env, check=True
                )
            )
            yield {"when": when, "seconds": elapsed}


def _resident(field):
    (line,) = [
        line
        for line in Path("/proc/self/status").read_text().splitlines()
        if line.startswith(field)
    ]
    return 1024 * int(line.split()[1])


def _footprint(case, penalty):
    """Time and peak memory of one solve in a new process, whose allocator has nothing
    to reuse.

    Linux only.
    """
    X, y = cases.Synthetic(*case).data
    lam = case[5] * bn.lambda_max(X, y, penalty)
    bn.solve([[1.0]], [1.0], 0.1)  # loads the compiled code
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = _resident("VmRSS")
    elapsed = seconds(lambda: bn.solve(X, y, lam, penalty))
    size = sum(x.nbytes for x in X) if isinstance(X, list) else X.nbytes
    print(elapsed, size, _resident("VmHWM") - before)


def memory(_):
    """Time and memory beyond the input, as the size grows tenfold"""
    for case in [
        *[(2000, p, 5, "shared", 0.6, 0.1, "C") for p in (5000, 50000)],
        *[(n, 200, 4, "shared", 0.6, 0.01, "C") for n in (50000, 500000)],
        *[(1000, p, 3, "separate", 0, 0.1, "F") for p in (3000, 30000)],
        (2000, 50000, 10, "shared", 0, 0.03, "F"),
    ]:
        program = f"import system; system._footprint({case}, 'linf')"
        printed = subprocess.check_output(
            [sys.executable, "-c", program], cwd=Path(__file__).parent
        )
        elapsed, size, extra = map(float, printed.split())
        sizes = {
            "X, MB": size / 1e6,
            "extra, MB": extra / 1e6,
            "extra / X": extra / size,
        }
        yield {"case": cases.Synthetic(*case).name, "ours, ms": 1000 * elapsed, **sizes}


def reports(_):
    """`blocknorm report`: every notebook, full profile"""
    with tempfile.TemporaryDirectory() as folder:
        command = [
            Path(sys.executable).with_name("blocknorm"),
            "report",
            "--out",
            folder,
        ]
        yield {
            "seconds": seconds(
                lambda: subprocess.run(command, check=True, capture_output=True)
            )
        }

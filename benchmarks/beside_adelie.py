"""Paths beside adelie, which answers from an environment of its own."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import cases
import numpy as np
from measure import GAP, Timing, duality_gap, seconds
from solves import LIMIT, along_path, path_problems, row

import blocknorm as bn

WORKER = Path(__file__).with_name("adelie_worker.py")
TOLERANCES = 10.0 ** -np.arange(14, 23)
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


@contextmanager
def _adelie(X, y, lams):
    """Gives a function from a tolerance, or "default", to the seconds and the path."""
    if "ADELIE_PYTHON" not in os.environ:
        raise SystemExit(
            "set ADELIE_PYTHON to a Python with adelie, as make bench does"
        )
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "problem.npz"), X=X, y=y, lams=lams)
        with subprocess.Popen(
            [os.environ["ADELIE_PYTHON"], WORKER, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | ONE_THREAD,
        ) as worker:

            def run(tol):
                print(tol, file=worker.stdin, flush=True)
                elapsed = float(worker.stdout.readline())
                return elapsed, np.load(Path(folder, "coefs.npy"))

            yield run


def adelie(chosen):
    """A 100-point path against adelie"""
    for case, X, y, penalty in path_problems(chosen(cases.PATHS + cases.WIDE_PATHS)):
        lams, accurate = along_path(X, y, penalty, case.share)
        assert accurate(bn.path(X, y, lams, penalty).coefs)
        ours = seconds(lambda arguments=(X, y, lams, penalty): bn.path(*arguments))
        with _adelie(X, y, lams) as run:
            at_default, rough = run("default")
            for tol in TOLERANCES:
                elapsed, coefs = run(tol)
                is_accurate = len(coefs) == len(lams) and accurate(coefs)
                if is_accurate or elapsed > LIMIT:  # a tighter run would take longer
                    break
        gaps = [
            duality_gap(X, y, lam, penalty, coef)
            for lam, coef in zip(lams, rough, strict=True)
        ]
        peer = Timing(elapsed, f"adelie, tol {tol:.0e}", not is_accurate, GAP)
        yield row(case, penalty, ours, peer) | {
            "ratio at its defaults": at_default / ours,
            "its gap there": f"{max(gaps):.0e}",
        }

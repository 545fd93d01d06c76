"""Results print in a few useful lines, on any console."""

import io
from contextlib import redirect_stdout

import numpy as np
import pandas as pd
import pytest

import blocknorm as bn
from blocknorm import comparison, datasets, plots, tables

MODEL = bn.Model(p=128, s=13, overlap=0.7, sigma=0.01)
X, y, TRUTH = MODEL.draw(400)
CLAIM = {"source": "ours", "predicted": 1, "measured": 1, "allowance": (0, 2)}
GREEK = pd.DataFrame({"α": [1.0, 2.0]})


def printed(show):
    console = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", write_through=True)
    with redirect_stdout(console):
        print(show())
    return console.buffer.getvalue().decode("cp1252")


@pytest.mark.parametrize(
    "show, expected",
    [
        (lambda: bn.solve(X, y, 0.1), "rows in use (17)"),
        (lambda: bn.solve(X, y, 99, "dirty"), "dirty (ratio 0.707)"),
        (lambda: bn.path(X, y), "100 values of lam"),
        (lambda: bn.witness(X, y, 0.1, TRUTH), "succeeded"),
        (lambda: bn.witness(X, y, 0.1, -TRUTH), "step (D) fails"),
        (lambda: bn.witness(X, y, 1e-5, TRUTH), "step (C) fails"),
        (lambda: bn.shared_duals(X, y, 0.1, TRUTH), "9 shared rows"),
        (lambda: bn.theorem1(X, TRUTH, 0.01), "Nothing is guaranteed"),
        (lambda: bn.theorem2(MODEL, 10**4), "no false row"),
        (lambda: bn.simulate(MODEL, 129, 0.1, trials=50), "95% interval [0."),
        (lambda: bn.sample_size(MODEL, 0.1, trials=50), "95% interval [1"),
        (lambda: bn.frequency(*np.eye(50)), "50 points"),
        (lambda: bn.plan(MODEL, penalties="l2"), "not defined"),
        (lambda: bn.Model(p=50, s=2, covariance=np.eye(50)), "shape (50, 50)"),
        (lambda: MODEL.draw(400), "400 rows"),
        (lambda: bn.check("id", "λ ≥ 1", **CLAIM), r"holds: \u03bb"),
        (lambda: plots.show(plots.figure()[0], "θ", [1], "θ"), r"<figure \u03b8>"),
        (lambda: tables.Table(GREEK, GREEK), r"\u03b1"),
        (datasets.diabetes, "442 rows"),
        (lambda: comparison.Study(datasets.diabetes()).fit("l1"), "'bmi'"),
    ],
)
def test_a_result_prints_briefly_on_a_cp1252_console(show, expected):
    text = printed(show)
    assert expected in text and len(text.splitlines()) <= 8


def test_a_fit_that_stopped_short_says_so():
    with pytest.warns(bn.ConvergenceWarning):
        assert "NOT converged" in repr(bn.solve(X, y, 1e-4, max_sweeps=1))

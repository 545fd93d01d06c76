"""Ctrl-C, during work that would otherwise run for many minutes."""

import subprocess
import sys

import pytest

PROGRAM = """
import signal, threading
import numpy as np
import tqdm
from sklearn.model_selection import GridSearchCV
import blocknorm as bn

tqdm.tqdm.monitor_interval = 0  # or it would keep a thread of its own
rng = np.random.default_rng(0)
X = rng.normal(size=(1000, 3000)) + 2 * rng.normal(size=(1000, 1))
y = rng.normal(size=(1000, 20))
lams = bn.lambda_max(X, y) * np.geomspace(1e-3, 1e-6, 50)
bn.solve([[1.0]], [1.0], 0.1)

signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(1, signal.raise_signal, [signal.SIGINT]).start()
try:
    {call}
except KeyboardInterrupt:
    for thread in threading.enumerate():
        if thread is not threading.current_thread():
            thread.join()
    print("interrupted", bn.solve([[1.0]], [3.0], 1).coef)
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "call",
    [
        "bn.solve(X, y, lams[-1])",
        "bn.path(X, y, lams, bn.Lq(3))",
        "bn.BlockLassoCV(alphas=lams, n_jobs=2).fit(X, y)",
        "GridSearchCV(bn.BlockLasso(), {'alpha': lams}).fit(X, y)",
    ],
)
def test_it_raises_keyboard_interrupt_and_leaves_no_work_running(call):
    command = [sys.executable, "-c", PROGRAM.format(call=call)]
    printed = subprocess.check_output(command, text=True, timeout=90)
    assert printed == "interrupted [[2.]]\n"

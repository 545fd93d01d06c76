"""The bars, with no delay, so that no test depends on how long work takes."""

import threading

import numpy as np
import pytest
import tqdm

import blocknorm as bn
from blocknorm import comparison, datasets
from blocknorm.core import progress

MODEL = bn.Model(p=40, s=3)
X, Y = np.random.default_rng(0).normal(size=(2, 30, 100))
STUDY = comparison.Study(datasets.diabetes(), folds=3, grid=5)
WORK = [
    ("path", lambda **show: bn.path(X, Y[:, :3], **show)),
    ("path", lambda **show: bn.path(X, Y[:, :3], penalty="l1", **show)),
    ("path", lambda **show: bn.path([X, X], Y[:, :2], penalty="l1", **show)),
    (
        "cross-validation",
        lambda **show: bn.BlockLassoCV(alphas=5, n_jobs=2, **show).fit(X, Y[:, :2]),
    ),
    ("cross-validation", lambda **show: STUDY.held_out_errors(["l1"], **show)),
    ("selections", lambda **show: STUDY.selections("l1", 3, **show)),
    ("simulate", lambda **show: bn.simulate(MODEL, 20, 0.2, **show)),
    ("sweep", lambda **show: bn.sweep(MODEL, [20, 30], 0.2, **show)),
    ("repeat", lambda **show: bn.repeat(lambda rng: rng.random(), 60, **show)),
    ("sample_size", lambda **show: bn.sample_size(MODEL, 0.2, trials=50, **show)),
    ("plan", lambda **show: bn.plan(MODEL, trials=50, **show)),
]


@pytest.fixture
def bars(monkeypatch):
    """For each bar: its label, its total, and the steps done when the work ended."""
    shown = []

    def paint(label, total, work, finished):
        finished.wait()
        shown.append((label, total, work.done))

    monkeypatch.setattr(progress, "_paint", paint)
    return shown


@pytest.mark.parametrize("label, work", WORK)
def test_long_work_has_one_bar_that_runs_to_its_end(bars, label, work):
    work(progress=False)
    assert bars == []
    work()
    ((shown, total, done),) = bars
    assert shown == label and total in (done, None)


def test_an_error_frees_the_bar_and_leaves_no_thread(bars):
    threads = threading.active_count()
    with pytest.raises(ValueError, match="NaN"):
        bn.path(X * np.nan, Y, lams=[1])
    assert threading.active_count() == threads
    bn.path(X, Y[:, 0], lams=[1])
    assert len(bars) == 2


def test_a_console_shows_the_bar_and_then_wipes_it(monkeypatch, capsys):
    painted = threading.Event()

    class Bar(tqdm.tqdm):
        def __init__(self, **options):
            super().__init__(disable=False, **options)

        def set_postfix_str(self, note):
            super().set_postfix_str(note)
            if self.n and note:
                painted.set()

    monkeypatch.setattr(tqdm, "tqdm", Bar)
    monkeypatch.setattr(progress, "DELAY", 0)
    with progress.track("work", total=4, show=True) as work:
        work.note = "a note"
        work.advance()
        assert painted.wait(60)
    *_, bar, wipe, end = capsys.readouterr().err.split("\r")
    assert bar.startswith("work:  25%") and bar.rstrip().endswith("a note")
    assert wipe.isspace() and end == ""

import os
import signal
import threading
import time

import joblib
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import blocknorm as bn

MODELS = [bn.Model(p=64, s=6, overlap=0.5), bn.Model(p=1e100, s=4)]


def grid(**options):
    near = lambda model: [round(theta * bn.threshold(model)) for theta in (0.9, 1.2)]  # noqa: E731
    return bn.sweep(
        MODELS,
        near,
        0.3,
        ["linf", bn.Dirty(0.6)],
        **{"trials": 600, "seed": 3} | options,
    )


def test_a_sweep_is_tidy_and_each_row_is_a_simulation():
    frame = grid()
    row = frame.iloc[2]
    alone = bn.simulate(MODELS[0], row.n, 0.3, trials=600, seed=3)
    assert (
        len(frame) == 8
        and frame.p.dtype == float
        and frame.penalty[1] == "Dirty(ratio=0.6)"
    )
    assert (row.probability, row.stderr, row.low, row.high) == (
        alone.probability,
        alone.stderr,
        *alone.interval,
    )
    assert not frame.probability.equals(grid(seed=4).probability)


@pytest.mark.slow
def test_workers_do_not_change_the_numbers():
    alone = grid(n_jobs=1)
    pd.testing.assert_frame_equal(grid(n_jobs=3), alone, check_exact=True)
    with joblib.parallel_config("loky"):
        pd.testing.assert_frame_equal(grid(n_jobs=2), alone, check_exact=True)


@pytest.mark.slow
@pytest.mark.xdist_group("ports")
def test_a_dask_cluster_gives_the_same_numbers_though_a_worker_dies():
    expected, killed = grid(trials=10_000), []
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster) as client,
    ):
        pids = client.run(os.getpid)

        def kill_a_busy_worker():
            for _ in range(6000):
                busy = [
                    address for address, tasks in client.processing().items() if tasks
                ]
                if busy and cluster.scheduler.n_tasks > 30:
                    os.kill(pids[busy[0]], signal.SIGKILL)
                    return killed.append(time.monotonic())
                time.sleep(0.01)

        killer = threading.Thread(target=kill_a_busy_worker)
        killer.start()
        with joblib.parallel_config("dask"):
            frame = grid(trials=10_000)
        finished = time.monotonic()
        killer.join()
    assert killed and killed[0] < finished
    pd.testing.assert_frame_equal(frame, expected, check_exact=True)


def test_repeat_gives_each_trial_its_own_stream():
    values = bn.repeat(lambda rng: rng.random(2), 60, seed=1)
    assert values.shape == (60, 2) and len(set(values[:, 0])) == 60
    assert (values == bn.repeat(lambda rng: rng.random(2), 60, seed=1, n_jobs=1)).all()


@pytest.mark.parametrize(
    "options, message",
    [({"trials": 0}, "trials"), ({"seed": -1}, "seed"), ({"engine": "x"}, "engine")],
)
def test_bad_requests_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        grid(**options)

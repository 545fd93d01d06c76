"""`blocknorm report`: run each job, store it, and write the book.

Two notebooks run at once, each watched by a thread. The main thread prints, writes the
book and takes Ctrl-C.
"""

import signal
import sys
import time
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

from joblib import cpu_count

from blocknorm.claims.claim import tally
from blocknorm.reports import storing
from blocknorm.reports.book.building import write_book
from blocknorm.reports.catalogue import Refusal
from blocknorm.reports.execution import FILES, PAUSE, Controls, execute
from blocknorm.reports.folder import ReportFolder
from blocknorm.reports.jobs import Job
from blocknorm.reports.record import Run
from blocknorm.reports.relay import Relay

MOST_AT_ONCE = 2  # a notebook's simulations can use many cores, and much memory
# Runs waste less on a share of the cores each. The last few may use all, since one of
# them will be left running alone.
LAST_FEW = 4
# While runs are still to come, the book is brought up to date now and then.
FIRST_EDITION = 600  # seconds after the start
PAUSE_PER_SECOND = 30  # how long to wait, for each second that an edition took


def run_all(jobs: list[Job], folder: ReportFolder, controls: Controls) -> bool:
    """Write the report. Returns whether every notebook ran with no claim failing."""
    _answer_signals_with(signal.default_int_handler)
    at_once = min(MOST_AT_ONCE, cpu_count())
    pool = ThreadPoolExecutor(at_once)
    futures = []
    for number, job in enumerate(jobs):
        is_near_the_end = number >= len(jobs) - LAST_FEW
        cores = cpu_count() if is_near_the_end else cpu_count() // at_once
        futures.append(pool.submit(_run_and_store, job, cores, folder, controls))
    try:
        _follow(futures, folder, controls.relay)
        write_book(folder)
    except KeyboardInterrupt, OSError:  # a closed terminal or pipe gives the second
        _answer_signals_with(signal.SIG_DFL)  # another Ctrl-C kills, which is safe
        _stop(pool, controls)
        if any(map(_was_stored, futures)):
            write_book(folder)
        raise
    finally:
        _stop(pool, controls)
    runs = [future.result() for future in futures]
    return not any(run.problems() for run in runs)


def _answer_signals_with(handler: Any) -> None:
    """Ctrl-C, `kill` and a closed terminal, unless `nohup` or a shell ignores them."""
    for number in signal.Signals:
        is_a_stop = number.name in ("SIGINT", "SIGTERM", "SIGHUP")
        if is_a_stop and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, handler)


def _stop(pool: ThreadPoolExecutor, controls: Controls) -> None:
    controls.stop.set()
    pool.shutdown(cancel_futures=True)
    with suppress(OSError):
        controls.relay.erase()


def _was_stored(future: Future[Run]) -> bool:
    return not future.cancelled() and future.exception() is None


def _run_and_store(
    job: Job, cores: int, folder: ReportFolder, controls: Controls
) -> Run:
    with folder.scratch() as scratch:
        run, notebook = execute(job, cores, scratch, controls)
        return storing.store(folder, run, notebook, scratch / FILES)


def _follow(futures: list[Future[Run]], folder: ReportFolder, relay: Relay) -> None:
    """Show the bars, and each notebook's result as it ends, until all have ended."""
    pending = set(futures)
    next_edition = time.monotonic() + FIRST_EDITION
    while pending:
        relay.show()
        ended, pending = wait(pending, PAUSE, return_when=FIRST_COMPLETED)
        for future in ended:
            relay.erase()
            if future.exception() is None:  # else `run_all` raises it, at the end
                _print_result(future.result())
        now = time.monotonic()
        if ended and pending and now > next_edition:
            with suppress(Refusal):  # the last edition reports it
                write_book(folder)
            next_edition = now + PAUSE_PER_SECOND * (time.monotonic() - now)


def _print_result(run: Run) -> None:
    print(f"{run.name:24} {run.seconds:5.0f} s  {tally(run.claims)}", flush=True)
    remarks = run.problems()
    if run.is_beside_a_good_run:
        remarks.append("The last good run is kept.")
    for remark in remarks:
        print(f"    {remark}", file=sys.stderr, flush=True)

"""`blocknorm report`: check the whole request, then run and publish each notebook.

Two notebooks run at once, each watched by a thread. The main thread only prints and
takes Ctrl-C, which therefore never cuts short a move into the folder.
"""

import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path

from joblib import cpu_count

from blocknorm.notebook.values import kind_of, literal, read_value
from blocknorm.reports import catalogue, pages
from blocknorm.reports.catalogue import Refusal
from blocknorm.reports.execution import PAUSE, Controls, Values, execute
from blocknorm.reports.folder import ReportFolder
from blocknorm.reports.record import RECORD_FILE, Run
from blocknorm.reports.relay import Relay

RESERVED_NAMES = ("index", "mathjax")
MATHJAX = "mathjax/MathJax.js"
MOST_AT_ONCE = 2  # a notebook's simulations already use every core

_publishing = threading.Lock()


def parse(key: str, text: str, default: str) -> object:
    """The value that `-p key text` means, given the source code of the default."""
    usual = literal(default)
    is_expression = usual == default  # such as 2 * 3, of which the kind is not known
    try:
        value = read_value(key, text, None if is_expression else kind_of(usual))
    except ValueError as error:
        raise Refusal(str(error)) from None
    if isinstance(value, dict) and not all(isinstance(name, str) for name in value):
        raise Refusal(
            f"{key} must have quoted keys, because papermill turns any other into "
            f"text; got {text!r}"
        )
    return value


def choose_values(
    notebooks: list[Path], given: dict[str, str], profile: str
) -> dict[Path, Values]:
    """For each notebook, the given parameters that it has."""
    declared = {path: catalogue.parameters(path) for path in notebooks}
    known = {name for parameters in declared.values() for name in parameters}
    for key in given:
        if key not in known:
            names = ", ".join(sorted(known))
            raise Refusal(
                f"no chosen notebook has the parameter {key!r}; they have: "
                + (names or "none, because no cell is tagged `parameters`")
            )

    texts = {"profile": profile} | given
    chosen = {}
    for path, parameters in declared.items():
        chosen[path] = {
            key: parse(key, text, parameters[key].default)
            for key, text in texts.items()
            if key in parameters
        }
    return chosen


def run_all(notebooks: dict[Path, Values], out: Path, timeout: int) -> bool:
    """Write the report. Returns whether every notebook ran with no claim failing."""
    folder = ReportFolder(out)
    _require_room(folder, list(notebooks))
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    controls = Controls(timeout)
    pool = ThreadPoolExecutor(min(MOST_AT_ONCE, cpu_count()))
    try:
        jobs = [
            pool.submit(_run_and_publish, folder, path, values, controls)
            for path, values in notebooks.items()
        ]
        _follow(jobs, controls.relay)
    finally:
        with _uninterrupted():  # a second Ctrl-C must not leave a kernel behind
            controls.stop.set()
            pool.shutdown(cancel_futures=True)
        controls.relay.erase()
    return not any(job.result().problems() for job in jobs)


def _follow(jobs: list[Future[Run]], relay: Relay) -> None:
    """Show the bars, and each notebook's result as it ends, until all have ended."""
    pending = set(jobs)
    while pending:
        relay.show()
        ended, pending = wait(pending, PAUSE, return_when=FIRST_COMPLETED)
        for job in ended:
            relay.erase()
            _print_result(job.result())


def _print_result(run: Run) -> None:
    tally = pages.tally(run.claims)
    print(f"{run.notebook:24} {run.seconds:5.0f} s  {tally}", flush=True)
    for problem in run.problems():
        print(f"    {problem}", file=sys.stderr, flush=True)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    signals = (signal.SIGINT, signal.SIGTERM)
    handlers = {number: signal.signal(number, signal.SIG_IGN) for number in signals}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _require_room(folder: ReportFolder, notebooks: list[Path]) -> None:
    """Refuse now, and not after the work, if a file of the user's is in the way."""
    names = ["index.html", "claims.json", MATHJAX]
    written = folder.written()
    for path in notebooks:
        stem = path.stem
        if stem in RESERVED_NAMES:
            raise Refusal(f"the report uses the name {stem!r} itself: rename {path}")
        names += [f"{stem}.ipynb", f"{stem}.html", f"{stem}/{RECORD_FILE}"]
        names += [name for name in written if name.startswith(f"{stem}/")]
    folder.require_free(names)


def _run_and_publish(
    folder: ReportFolder, path: Path, values: Values, controls: Controls
) -> Run:
    with folder.staging() as stage:
        run = execute(path, values, stage, controls)
        with _publishing:  # each index must build on the one before it
            pages.write_page(stage, run)
            pages.write_index(stage, folder.runs(stage))
            if not (folder.root / MATHJAX).exists():
                pages.write_mathjax(stage)
            # Ctrl-C reaches papermill too, and its end must not pass for a crash.
            controls.raise_if_stopped()
            folder.publish(stage)
    return run

"""Showing on the command line the progress bar of a notebook that runs unseen."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

TERMINAL_PAUSE = 0.2  # seconds between updates of a line
LOG_PAUSE = 5.0  # seconds between lines, if standard error is no terminal
ERASE_THE_REST = "\033[K"


@contextmanager
def relay_progress(file: Path, name: str) -> Iterator[None]:
    """During a `with` block, show the line that the notebook keeps in `file`."""
    file.touch()
    finished = threading.Event()
    show = _rewrite_line if sys.stderr.isatty() else _log_lines
    relay = threading.Thread(target=show, args=(file, name, finished))
    relay.start()
    try:
        yield
    finally:
        finished.set()
        relay.join()


def _rewrite_line(file: Path, name: str, finished: threading.Event) -> None:
    is_over = False
    while not is_over:
        is_over = finished.wait(TERMINAL_PAUSE)
        bar = "" if is_over else file.read_text("ascii", "replace")
        print(f"\r{name:24} {bar}{ERASE_THE_REST}", end="", file=sys.stderr, flush=True)


def _log_lines(file: Path, name: str, finished: threading.Event) -> None:
    while not finished.wait(LOG_PAUSE):
        if bar := file.read_text("ascii", "replace"):
            print(f"{name}: {bar}", file=sys.stderr, flush=True)

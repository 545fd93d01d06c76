"""A progress bar that appears only when work is slow, and leaves nothing behind.

The work just counts. A second thread draws, so the bar also moves while compiled
code runs. There is one bar at a time: work inside other work shows none.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

DELAY = 0.5  # seconds before a bar appears
REFRESH = 0.2  # seconds between its updates
WITH_TOTAL = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
WITHOUT_TOTAL = "{desc}: {elapsed}{postfix}"

_bar_in_use = threading.Lock()
_counting = threading.Lock()
_destination: dict[str, Any] = {}  # tqdm's options for a bar that is sent elsewhere


class Abandoned(Exception):
    """Ends a thread's part of some work, once the work as a whole has been given up."""


class Progress:
    """How far a piece of work has come. Its `note` is shown beside the bar."""

    def __init__(self) -> None:
        self.note = ""
        self.done = 0
        self.is_over = False

    def advance(self, steps: int = 1) -> None:
        self.heartbeat()
        with _counting:
            self.done += steps

    def heartbeat(self) -> None:
        """Ctrl-C reaches only the main thread, so other threads call this often."""
        if self.is_over:
            raise Abandoned


@contextmanager
def track(label: str, total: int | None, show: bool) -> Iterator[Progress]:
    """Show the progress of a `with` block, which takes `total` steps if known."""
    progress = Progress()
    has_bar = _bar_in_use.acquire(blocking=False)
    finished = threading.Event()
    painter = threading.Thread(target=_paint, args=(label, total, progress, finished))
    try:
        if show and has_bar:
            painter.start()
        yield progress
    finally:
        progress.is_over = True
        finished.set()
        if has_bar:
            _bar_in_use.release()
        if painter.is_alive():
            painter.join()


def send_bars_to(stream: object) -> None:
    """From now on, write every bar to this stream, even if tqdm is turned off."""
    _destination.update(file=stream, ncols=54, ascii=True, disable=False)


def _paint(
    label: str, total: int | None, progress: Progress, finished: threading.Event
) -> None:
    if finished.wait(DELAY):
        return
    from tqdm import tqdm

    layout = WITH_TOTAL if total else WITHOUT_TOTAL
    where = {"file": _NotebookLine(), "ncols": 72} if _in_notebook() else {}
    where |= _destination
    with tqdm(desc=label, total=total, bar_format=layout, leave=False, **where) as bar:
        while not finished.is_set():
            bar.n = progress.done
            bar.set_postfix_str(progress.note)
            finished.wait(REFRESH)


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class _NotebookLine:
    """A stream for tqdm that rewrites one output of a notebook, and empties it last.

    Standard error would not do: a notebook keeps a red strip for even a blank line.
    """

    encoding = "utf-8"

    def __init__(self) -> None:
        self._output: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        line = text.strip()
        content = {"text/plain": line} if line else {"text/html": ""}
        if self._output is not None:
            self._output.update(content, raw=True)
        elif line:
            self._output = display(content, raw=True, display_id=True)

    def flush(self) -> None:
        """Each write is sent at once."""

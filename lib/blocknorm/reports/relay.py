"""Showing on the command line the progress bars of notebooks that run unseen."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

LOG_PAUSE = 5.0  # seconds between lines, if standard error is no terminal
ERASE_BELOW = "\033[J"
UP = "\033[A"


class Relay:
    """Any thread may `watch` a bar. Only the main thread prints, so no lines mix."""

    def __init__(self) -> None:
        self._files: dict[str, Path] = {}
        self._lock = threading.Lock()
        self._last_logged = time.monotonic()

    @contextmanager
    def watch(self, name: str, file: Path) -> Iterator[None]:
        """During a `with` block, relay the line that the notebook keeps in `file`."""
        file.touch()
        with self._lock:
            self._files[name] = file
        try:
            yield
        finally:
            with self._lock:
                del self._files[name]

    def show(self) -> None:
        """Bring the bars up to date: in place on a terminal, or else now and then."""
        with self._lock:
            bars = {
                name: file.read_text("ascii", "replace")
                for name, file in self._files.items()
            }
        if sys.stderr.isatty():
            _draw([f"{name:24} {bar}" for name, bar in bars.items()])
        elif time.monotonic() - self._last_logged >= LOG_PAUSE:
            self._last_logged = time.monotonic()
            for name, bar in bars.items():
                if bar:
                    print(f"{name}: {bar}", file=sys.stderr, flush=True)

    def erase(self) -> None:
        """Take the bars off a terminal, before anything else is printed."""
        if sys.stderr.isatty():
            _draw([])


def _draw(lines: list[str]) -> None:
    """Replace what is below the cursor, and go back up for the next drawing."""
    width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
    text = "\n".join(line[: width - 1] for line in lines)  # so that no line wraps
    back = UP * text.count("\n")
    print(f"\r{ERASE_BELOW}{text}{back}\r", end="", file=sys.stderr, flush=True)

"""Drawing a slider's figures ahead of time, so that a report's page needs no kernel.

They are drawn after the notebook's last cell, where they cannot change a result, as
they might by using up random numbers.
"""

import hashlib
import itertools
import json
import math
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from IPython.core.getipython import get_ipython
from IPython.utils.capture import capture_output
from matplotlib.figure import Figure

from blocknorm.channels import CLAIMS_VARIABLE, FOLDER_VARIABLE, FRAMES_FOLDER
from blocknorm.plots.style import SCREEN_DPI, png

type Position = tuple[int, ...]  # for each slider, the place of its value

# A figure gets the frames that can be drawn in about this time, within these limits.
SECONDS = {"full": 10, "quick": 3}
FEWEST_FRAMES = 16
MOST_FRAMES = 48
MOST_SECONDS = 60  # then the frames that are done must do
FEWEST_STEPS = 3  # that a slider is thinned to
DPI = 110


class Scale(NamedTuple):
    """One slider."""

    name: str
    steps: list[tuple[str, Any]]  # a label and a value
    start: int

    @property
    def fewest_steps(self) -> int:
        """Words are all kept, because none stands in for its neighbour."""
        has_words = any(isinstance(value, str) for _, value in self.steps)
        return len(self.steps) if has_words else min(FEWEST_STEPS, len(self.steps))

    def thinned(self, count: int) -> list[int]:
        """Evenly spread places, of which the nearest gives way to the start."""
        places = np.linspace(0, len(self.steps) - 1, count).round().astype(int)
        if self.start not in places:  # then it lies between the ends, which stay
            places[1 + abs(places[1:-1] - self.start).argmin()] = self.start
        return sorted(places.tolist())


class _Order(NamedTuple):
    draw: Callable[..., Figure]
    scales: list[Scale]
    variables: dict[str, Any]  # the notebook's, when it showed the sliders
    file: str


_orders: list[_Order] = []


def order(draw: Callable[..., Figure], scales: list[Scale]) -> str | None:
    """In a report, ask for frames. Returns the file that will list them."""
    shell = get_ipython()
    if CLAIMS_VARIABLE not in os.environ or shell is None:
        return None
    file = f"{FRAMES_FOLDER}/{len(_orders) + 1}.json"
    _orders.append(_Order(draw, scales, dict(shell.user_ns), file))
    return file


def choose_positions(scales: list[Scale], most: int) -> list[Position]:
    """Where to draw, starting with the positions that move the fewest sliders.

    That is a grid, made coarser until it has at most `most` points. If there are too
    many sliders for that, only one at a time leaves its start.
    """
    fits_a_grid = math.prod(scale.fewest_steps for scale in scales) <= most
    size = math.prod if fits_a_grid else sum
    counts = [len(scale.steps) for scale in scales]
    while size(counts) > most:
        spare = [k for k, one in enumerate(scales) if counts[k] > one.fewest_steps]
        if not spare:
            break
        fullest = max(spare[::-1], key=lambda k: counts[k] / len(scales[k].steps))
        counts[fullest] -= 1
    kept = list(map(Scale.thinned, scales, counts, strict=True))

    start = tuple(scale.start for scale in scales)
    positions = [start]
    for k, places in enumerate(kept):
        positions += [(*start[:k], place, *start[k + 1 :]) for place in places]
    if fits_a_grid:
        positions += itertools.product(*kept)
    return list(dict.fromkeys(positions))


def draw_all(profile: str | None, time_limit: float) -> None:
    """Fill every order. The report calls this last of all."""
    folder = Path(os.environ.pop(FOLDER_VARIABLE))
    del os.environ[CLAIMS_VARIABLE]  # a frame adds no file and no claim to the run
    seconds = SECONDS.get(str(profile), SECONDS["full"])
    shell = get_ipython()
    for one in _orders:
        if shell is not None:
            shell.user_ns.update(one.variables)
        _draw_order(one, folder, seconds, min(MOST_SECONDS, time_limit / len(_orders)))


def _draw_order(wanted: _Order, folder: Path, seconds: float, limit: float) -> None:
    (folder / FRAMES_FOLDER).mkdir(exist_ok=True)
    labels = {one.name: [label for label, _ in one.steps] for one in wanted.scales}
    frames = []

    def add_frame(position: Position) -> None:
        frames.append({"position": position} | _draw_frame(wanted, position, folder))
        # Written each time, so that a frame that never ends loses no other.
        draft = folder.with_name("frames.json")
        draft.write_text(json.dumps({"sliders": labels, "frames": frames}))
        draft.replace(folder / wanted.file)

    began = time.perf_counter()
    add_frame(tuple(scale.start for scale in wanted.scales))
    affordable = seconds / (time.perf_counter() - began)
    most = int(np.clip(affordable, FEWEST_FRAMES, MOST_FRAMES))
    for position in choose_positions(wanted.scales, most)[1:]:
        if time.perf_counter() - began > limit:
            break
        add_frame(position)


def _draw_frame(wanted: _Order, position: Position, folder: Path) -> dict[str, Any]:
    values = {
        scale.name: scale.steps[place][1]
        for scale, place in zip(wanted.scales, position, strict=True)
    }
    try:
        with capture_output():
            fig = wanted.draw(**values)
            image = png(fig, DPI)
    except Exception as error:  # the page says so, as the widget would
        return {"error": str(error) or type(error).__name__}
    # Named by its contents, so that an older page can never show it by mistake.
    file = f"{FRAMES_FOLDER}/{hashlib.sha256(image).hexdigest()[:16]}.png"
    (folder / file).write_bytes(image)
    return {"file": file, "width": round(fig.get_figwidth() * SCREEN_DPI)}

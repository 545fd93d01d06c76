"""Sliders over a figure."""

from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import Any

import ipywidgets
from IPython.display import display
from matplotlib.figure import Figure

from blocknorm.notebook import frames
from blocknorm.plots.style import SCREEN_DPI, png, power
from blocknorm.runs import require_fresh


class _Steps(list[Any]):
    """A slider's values, and the place of the one that it starts from."""

    start: int


def starting_at(start: object, values: Iterable[object]) -> list[Any]:
    """A slider's values for `explore`, with the one that it starts from.

    Parameters
    ----------
    start
        Usually one of the notebook's parameters. It is added if it is missing.
    values
        The other values. Numbers are sorted.

    Examples
    --------
    >>> nb.starting_at(0.15, [0.1, 0.2])
    [0.1, 0.15, 0.2]
    """
    by_label = {_label(value): value for value in [*values, start]}
    steps = _Steps(by_label.values())
    if not isinstance(start, str):
        steps.sort()
    steps.start = steps.index(start)
    return steps


def explore(draw: Callable[..., Figure], /, **controls: Sequence[object]) -> None:
    """Show sliders over a figure. A report draws frames for them, to work offline.

    Parameters
    ----------
    draw
        A function from the sliders' values, by name, to a figure.
    **controls
        The values that each slider steps through. It starts from the middle one,
        unless they come from `starting_at`.

    Examples
    --------
    >>> def draw(slope):
    ...     fig, ax = plots.figure()
    ...     ax.plot([0, slope])
    ...     return fig
    >>> nb.explore(draw, slope=[1, 2, 3])
    <sliders>
    """
    display(_Explorer(draw, controls))


class _Explorer:
    def __init__(
        self, draw: Callable[..., Figure], controls: dict[str, Sequence[object]]
    ) -> None:
        self.draw = draw
        self.sliders = {
            name: _slider(name, values) for name, values in controls.items()
        }
        self.first = self.render()  # outside the widget, so that an error stops the run
        layout = {"align_self": "flex-start"}
        self.image = ipywidgets.Image(value=self.first, layout=layout)
        self.message = ipywidgets.HTML()
        for slider in self.sliders.values():
            slider.observe(self.redraw, "index")
        self.box = ipywidgets.VBox([*self.sliders.values(), self.message, self.image])
        scales = [
            frames.Scale(name, list(slider.options), slider.index)
            for name, slider in self.sliders.items()
        ]
        self.frames_file = frames.order(draw, scales)

    def render(self) -> bytes:
        require_fresh()
        values = {name: slider.value for name, slider in self.sliders.items()}
        return png(self.draw(**values), dpi=SCREEN_DPI)

    def redraw(self, _change: object) -> None:
        try:
            self.image.value = self.render()
            self.message.value = ""
        except Exception as error:  # a widget would swallow it
            reason = escape(str(error))
            self.message.value = f"<b>No figure for these values:</b> {reason}"

    def __repr__(self) -> str:
        return "<sliders>"

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, Any], dict[str, Any]]:
        stand_ins = {"image/png": self.first, "text/plain": repr(self)}
        metadata = {"blocknorm_frames": self.frames_file} if self.frames_file else {}
        return {**self.box._repr_mimebundle_(), **stand_ins}, metadata


def _label(value: object) -> str:
    if isinstance(value, int | float) and value >= 10**5:
        return power(value)
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _slider(name: str, values: Sequence[object]) -> ipywidgets.SelectionSlider:
    return ipywidgets.SelectionSlider(
        options=[(_label(value), value) for value in values],
        index=values.start if isinstance(values, _Steps) else len(values) // 2,
        description=name,
        continuous_update=False,
        style={"description_width": "7em"},
    )

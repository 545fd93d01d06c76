"""Sliders over a figure."""

from collections.abc import Callable, Sequence
from html import escape

import ipywidgets
from IPython.display import display
from matplotlib.figure import Figure

from blocknorm.plots.showing import SCREEN_DPI, png


def explore(draw: Callable[..., Figure], /, **controls: Sequence[object]) -> None:
    """Show sliders over a figure. In a report, the first figure stands in for them.

    Parameters
    ----------
    draw
        A function from the sliders' values, by name, to a figure.
    **controls
        The values that each slider steps through. It starts from the middle one.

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

    def render(self) -> bytes:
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

    def _repr_mimebundle_(self, **_: object) -> dict[str, object]:
        stand_ins = {"image/png": self.first, "text/plain": repr(self)}
        return {**self.box._repr_mimebundle_(), **stand_ins}


def _slider(name: str, values: Sequence[object]) -> ipywidgets.SelectionSlider:
    labels = [
        f"{value:.4g}" if isinstance(value, float) else str(value) for value in values
    ]
    return ipywidgets.SelectionSlider(
        options=list(zip(labels, values, strict=True)),
        index=len(values) // 2,
        description=name,
        continuous_update=False,
        style={"description_width": "7em"},
    )

"""The plumbing of a notebook: its parameters, its prose, its tables and its sliders."""

import ast
import os
import re
from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets
import pandas as pd
from IPython.display import HTML, Markdown, display
from matplotlib.figure import Figure

from blocknorm import plots
from blocknorm.claims import checking as claims
from blocknorm.core.problem import number, whole


def _convert(name: str, value: Any, kind: Any) -> Any:
    """What the user meant by a value that papermill may have turned into text."""
    if isinstance(kind, list):
        if isinstance(value, str) and kind[0] in (int, float):  # also as NumPy prints arrays and scalars
            if re.search(r"\d,0\d\d", value):
                raise ValueError(f"{name} must be written without thousands separators, got {value!r}")
            value = re.sub(r"np\.\w+|[][(),]", " ", value).split()
        elif isinstance(value, str):
            try:
                value = ast.literal_eval(value) if value.strip().startswith(("[", "(")) else value.split(",")
            except (ValueError, SyntaxError):
                value = value.strip().strip("[]()").split(",")
        items = [item for item in (value if isinstance(value, list | tuple) else [value]) if item != ""]
        if not items and kind != [str]:
            raise ValueError(f"{name} needs at least one value")
        return [_convert(name, item.strip() if isinstance(item, str) else item, kind[0]) for item in items]
    if kind is str:
        return str(value)
    if kind is bool or isinstance(kind, tuple):
        choices = {str(choice).lower(): choice for choice in ((True, False) if kind is bool else kind)}
        if str(value).lower() not in choices:
            raise ValueError(f"{name} must be one of {', '.join(choices)}, got {value!r}")
        return choices[str(value).lower()]
    if isinstance(value, str):
        try:
            value = int(value) if value.isdecimal() else float(value)
        except ValueError:
            raise ValueError(f"{name} must be a number, got {value!r}") from None
    return whole(name, value, 0) if kind is int else number(name, value, closed=True)


def read_parameters(namespace: dict[str, Any], /, **kinds: Any) -> None:
    """Check and convert, in place, `profile`, `seed` and the named parameters, and start a new list of claims.

    A kind is int or float (neither negative), bool, str, a tuple of choices, or a list of one of these, as `[int]`.
    None stays None.
    """
    for name, kind in {"profile": ("quick", "full"), "seed": int, **kinds}.items():
        if namespace[name] is not None or name not in kinds:
            namespace[name] = _convert(name, namespace[name], kind)
    claims.checked.clear()


def say(text: str) -> None:
    """Show Markdown, so that prose can quote the run's own numbers."""
    display(Markdown(text))


def table(data: Any, digits: int = 3) -> None:
    """Show a table whose text stays text, with its index if that is named."""
    frame = pd.DataFrame(data)
    html = frame.to_html(index=any(frame.index.names), float_format=f"{{:.{digits}g}}".format, na_rep="", border=0)
    display(HTML(f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'))


def output_folder() -> Path:
    """Where a notebook writes its files: into its report, or else the working directory."""
    return Path(os.environ.get(plots.FOLDER_VARIABLE, "."))


def explore(draw: Callable[..., Figure], /, **controls: list[Any]) -> None:
    """Sliders over a function that returns a figure. Each slider steps through a list, starting from its middle.

    The first figure is drawn outside the widget, so that an error stops the run, and stands in for it in a report.
    """
    sliders = {
        name: ipywidgets.SelectionSlider(
            options=[(f"{value:.4g}" if isinstance(value, float) else str(value), value) for value in values],
            index=len(values) // 2,
            description=name,
            continuous_update=False,
            style={"description_width": "7em"},
        )
        for name, values in controls.items()
    }

    def render() -> bytes:
        return plots.png(draw(**{name: slider.value for name, slider in sliders.items()}), dpi=88)

    def redraw(_: Any) -> None:
        try:
            image.value, message.value = render(), ""
        except Exception as error:  # a widget would swallow it
            message.value = f"<b>No figure for these values:</b> {escape(str(error))}"

    first = render()
    image, message = ipywidgets.Image(value=first, layout={"align_self": "flex-start"}), ipywidgets.HTML()
    for slider in sliders.values():
        slider.observe(redraw, "index")
    box = ipywidgets.VBox([*sliders.values(), message, image])
    display({**box._repr_mimebundle_(), "image/png": first, "text/plain": "<sliders>"}, raw=True)

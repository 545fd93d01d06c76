"""How a page shows the outputs of a notebook's cell."""

import json
import math
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from blocknorm.claims.claim import MIME, Claim, linked_table
from blocknorm.reports.book.cells import parts
from blocknorm.reports.book.contents import Entry

WIDGET = "application/vnd.jupyter.widget-view+json"
SLIDERS = "<sliders>"  # the text that `nb.explore` shows


def for_page(
    outputs: list[NotebookNode], entry: Entry, root: Path
) -> list[NotebookNode]:
    """Pictures go into the page itself, so that it never shows another run's."""
    shown = []
    follows_a_figure = False
    for output in outputs:
        if "blocknorm_anchor" in output.get("metadata", {}):
            continue  # on a page, the figure is its own anchor
        if "data" in output:
            output.data.pop(WIDGET, None)  # it needs a kernel; its picture stands in
            if follows_a_figure and (caption := output.data.get("text/markdown")):
                text = f'<div class="figure-caption">\n\n{caption}\n\n</div>'
                output.data = {"text/markdown": text}
            elif html := _as_html(output, entry, root):
                output.data = {"text/html": str(html)}
        follows_a_figure = "blocknorm_figure" in output.get("metadata", {})
        shown.append(output)
    return shown


def _as_html(output: NotebookNode, entry: Entry, root: Path) -> Any:
    """None if the book builder's own way will do."""
    if MIME in output.data:
        return linked_table([Claim.from_stored(output.data[MIME])])
    if "image/png" not in output.data or "text/html" in output.data:
        return None

    image = "data:image/png;base64," + "".join(output.data["image/png"].split())
    details = output.metadata.get("image/png", {})
    if name := output.metadata.get("blocknorm_figure"):
        return parts.figure_with_files(
            entry, name, image, details["width"], details["alt"]
        )
    if output.data.get("text/plain") != SLIDERS:
        return parts.picture(image, details.get("width"))
    file = output.metadata.get("blocknorm_frames")
    if file not in entry.files:
        return parts.still_sliders(image)
    return _sliders(
        json.loads((root / entry.run.name / file).read_bytes()), entry, image
    )


def _sliders(stored: dict[str, Any], entry: Entry, first_image: str) -> Any:
    """Each slider steps through just the values that some frame has."""
    frames = stored["frames"]
    sliders = []
    for k, (name, labels) in enumerate(stored["sliders"].items()):
        places = sorted({frame["position"][k] for frame in frames})
        for frame in frames:
            frame["position"][k] = places.index(frame["position"][k])
        kept = [labels[place] for place in places]
        sliders.append(
            {"name": name, "labels": kept, "start": frames[0]["position"][k]}
        )

    is_a_grid = len(frames) == math.prod(len(one["labels"]) for one in sliders)
    return parts.sliders(entry, sliders, frames, is_a_grid, first_image)

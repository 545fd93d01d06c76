"""How a page shows the outputs of a notebook's cell."""

import json
import math
from typing import Any

from nbformat import NotebookNode

from blocknorm.claims.claim import MIME, Claim, linked_table
from blocknorm.notebook.exercises import UNANSWERED
from blocknorm.reports.book.cells import parts
from blocknorm.reports.book.contents import Entry
from blocknorm.reports.book.dialect import without_directives
from blocknorm.reports.manifest import Manifest

WIDGET = "application/vnd.jupyter.widget-view+json"
SLIDERS = "<sliders>"  # the text that `nb.explore` shows


def for_page(
    outputs: list[NotebookNode], entry: Entry, manifest: Manifest
) -> list[NotebookNode]:
    """Pictures go into the page itself, so that it never shows another run's."""
    shown = list(filter(_is_for_a_page, outputs))
    follows_a_figure = False
    for output in shown:
        if "data" in output:
            output.data.pop(WIDGET, None)  # it needs a kernel; its picture stands in
            if html := _as_html(output, entry, manifest):
                output.data = {"text/html": str(html)}
            elif text := _as_markdown(output, is_a_caption=follows_a_figure):
                output.data = {"text/markdown": text}
        follows_a_figure = "blocknorm_figure" in output.get("metadata", {})
    return shown


def _is_for_a_page(output: NotebookNode) -> bool:
    """There, a figure is its own anchor, and nobody can answer an exercise."""
    is_an_anchor = "blocknorm_anchor" in output.get("metadata", {})
    return not is_an_anchor and output.get("text", "").strip() != UNANSWERED


def _as_markdown(output: NotebookNode, is_a_caption: bool) -> str | None:
    if "text/html" in output.data:
        return None
    latex = output.data.get("text/latex", "")  # with dollar signs, it is also prose
    text = output.data.get("text/markdown") or (latex if "$" in latex else "")
    text = without_directives(text)
    if text and is_a_caption:
        return f'<div class="figure-caption">\n\n{text}\n\n</div>'
    return text


def _as_html(output: NotebookNode, entry: Entry, manifest: Manifest) -> Any:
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
    file = f"{entry.run.name}/{output.metadata.get('blocknorm_frames')}"
    if not manifest.is_as_written(file):
        return parts.still_sliders(image)
    return _sliders(json.loads((manifest.root / file).read_bytes()), entry, image)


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

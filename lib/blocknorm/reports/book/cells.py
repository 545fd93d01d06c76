"""The cells that the book adds to notebooks, and makes its own pages from."""

import re
from collections.abc import Iterable
from typing import Any

import jinja2
from markupsafe import Markup
from nbformat import NotebookNode, v4

from blocknorm.claims.claim import badge
from blocknorm.reports.book import FRONT, VERDICTS
from blocknorm.reports.book.links import FIGURE_PREFIX, page_address

_environment = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "."),
    autoescape=True,  # users' text stays text
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.globals.update(
    badge=lambda *arguments: Markup(badge(*arguments)),
    page_address=page_address,
    FIGURE_PREFIX=FIGURE_PREFIX,
    VERDICTS=VERDICTS,
)
# Each macro of that file is a function here, which returns HTML.
parts: Any = _environment.get_template("parts.html.j2").module


def html(text: str) -> NotebookNode:
    cell: NotebookNode = v4.new_raw_cell(str(text), metadata={"format": "text/html"})
    return cell


def markdown(text: str) -> NotebookNode:
    cell: NotebookNode = v4.new_markdown_cell(text)
    return cell


def code(
    source: str, outputs: list[NotebookNode], tags: list[str], prompt: str = ""
) -> NotebookNode:
    """The prompt is the line that stands for it, if a tag folds it."""
    prompts = {"code_prompt_show": prompt, "code_prompt_hide": prompt}
    metadata = {"tags": tags, "mystnb": prompts}
    cell: NotebookNode = v4.new_code_cell(source, metadata=metadata)
    cell.outputs = outputs
    return cell


def heading(title: str, level: int = 1) -> NotebookNode:
    """It may hold formulas, but no tag, since an open one would spoil the page."""
    outside_formulas = r"(\$[^$]+\$|`[^`]+`)|<"
    text = re.sub(outside_formulas, lambda found: found[1] or "&lt;", title)
    return markdown(f"{'#' * level} {text}")


def sidebar(labels: Iterable[tuple[str, str]], caption: str = "") -> NotebookNode:
    """List pages in the sidebar, each with its label, under the page of this cell."""
    options = [":hidden:", f":caption: {caption}"] if caption else [":hidden:"]
    entries = [
        f"{' '.join(label.split())} <{'self' if page == FRONT else f'./{page}.ipynb'}>"
        for page, label in labels
        if page != "self" and "<" not in page  # Sphinx has no way to spell these
    ]
    fence = "~" * 8
    return markdown("\n".join([fence + "{toctree}", *options, "", *entries, fence]))


def page(cells: list[NotebookNode], is_wide: bool = False) -> NotebookNode:
    """A notebook with no settings of its own, so that none can ask to be run again."""
    metadata: dict[str, object] = {
        "language_info": {"name": "python", "pygments_lexer": "ipython3"}
    }
    if is_wide:
        metadata["html_theme.sidebar_secondary.remove"] = "true"
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    notebook: NotebookNode = v4.new_notebook(metadata=metadata)
    notebook.cells = cells  # unchecked, for one odd output must not stop the book
    return notebook

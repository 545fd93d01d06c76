"""A chapter's pages: one for each run, and one for a notebook that has no plain run."""

import re
import textwrap
from html import escape

from nbformat import NotebookNode

from blocknorm.claims.claim import linked_table
from blocknorm.reports import catalogue
from blocknorm.reports.book import cells, dialect, outputs
from blocknorm.reports.book.cells import parts
from blocknorm.reports.book.contents import Chapter, Entry
from blocknorm.reports.book.highlights import MAIN_FIGURES
from blocknorm.reports.catalogue import has_tag
from blocknorm.reports.manifest import Manifest

LONGEST_LABEL = 60  # letters of parameters in the sidebar
MOST_IN_SIDEBAR = 20  # of one notebook's runs; its own page lists them all


def label_of(chapter: Chapter) -> str:
    """Its line in the sidebar."""
    if chapter.main:
        remark = _label_of_run(chapter.main)
    elif chapter.grid:
        remark = "grid"
    else:
        remark = "not run"
    return f"{chapter.title} ({remark})" if remark else chapter.title


def _label_of_run(entry: Entry) -> str:
    crash = "crashed" if entry.run.error else ""
    line = ", ".join(filter(None, [crash, entry.settings]))
    return textwrap.shorten(line, LONGEST_LABEL, placeholder=" …")


def _other_runs(chapter: Chapter) -> list[NotebookNode]:
    """Those that stand under the chapter's own page in the sidebar."""
    others = [entry for entry in chapter.entries if entry is not chapter.main]
    labels = [(entry.run.name, _label_of_run(entry)) for entry in others]
    return [cells.sidebar(labels)] if 0 < len(labels) <= MOST_IN_SIDEBAR else []


def opening_page(chapter: Chapter) -> NotebookNode:
    """For a notebook that was not run, or was run only on a grid."""
    body = [cells.heading(chapter.title)]
    if chapter.grid:
        body.append(cells.html(parts.grid(chapter)))
    else:
        body.append(cells.html(parts.not_run(chapter)))
    if chapter.notebook in MAIN_FIGURES and not chapter.grid:
        (path,) = catalogue.find([chapter.notebook])
        question, *_ = catalogue.read(path).cells
        body.append(cells.markdown(_without_title(question.source)))
    return cells.page([*body, *_other_runs(chapter)], is_wide=True)


def run_page(
    chapter: Chapter, entry: Entry, notebook: NotebookNode | None, manifest: Manifest
) -> NotebookNode:
    """Without the executed notebook, the page has just the run's record."""
    top = [cells.heading(entry.run.title), cells.html(parts.run_summary(entry))]
    if entry is chapter.main:
        top += _other_runs(chapter)
    if entry is chapter.main and chapter.grid:
        top.append(cells.html(parts.grid(chapter)))

    if notebook is None:
        body = [cells.html(parts.no_notebook(entry))]
        body.append(cells.html(linked_table(entry.run.claims)))
    else:
        body = _body(notebook, entry, manifest)
    return cells.page([*top, *body, cells.html(parts.run_details(entry.run))])


def _without_title(text: str) -> str:
    return re.sub(r"\A# .+", "", text)


def _body(
    notebook: NotebookNode, entry: Entry, manifest: Manifest
) -> list[NotebookNode]:
    """After the opening cell come the conclusion and the main figure."""
    kept = [cell for cell in notebook.cells if _is_shown(cell, entry)]
    for cell in kept:
        if cell.cell_type == "markdown" and cell.source.startswith("# "):
            cell.source = _without_title(cell.source)
            break

    lead = []
    body = []
    for cell in kept:
        if cell.cell_type != "code":
            body.append(_text_cell(cell))
            continue
        shown = outputs.for_page(cell.get("outputs", []), entry, manifest)
        if has_tag(cell, "conclusion") and shown:
            lead.append(cells.code(cell.source, shown, ["remove-input"]))
            shown = []
        body.append(_code_cell(cell, shown))
    if MAIN_FIGURES.get(entry.run.notebook) in entry.figures:
        lead.append(cells.html(parts.main_figure(entry)))

    opening = 1 if kept and kept[0].cell_type == "markdown" else 0
    return [*body[:opening], *lead, *body[opening:]]


def _is_shown(cell: NotebookNode, entry: Entry) -> bool:
    if has_tag(cell, "injected-parameters"):
        return bool(entry.run.changed)
    if has_tag(cell, "papermill-error-cell-tag"):  # the page has its own notice
        return False
    return bool(cell.source.strip())


def _text_cell(cell: NotebookNode) -> NotebookNode:
    """From a Markdown cell or a raw one."""
    if cell.cell_type == "markdown":
        make_cell = cells.markdown
        text = dialect.text_of(cell)
    else:
        make_cell = cells.html
        kind = cell.metadata.get("raw_mimetype") or cell.metadata.get("format")
        text = (
            cell.source if kind == "text/html" else f"<pre>{escape(cell.source)}</pre>"
        )
    if has_tag(cell, "solution"):
        opening = '<details class="solution"><summary>Solution</summary>'
        text = f"{opening}\n\n{text}\n\n</details>"
    return make_cell(text)


def _code_cell(cell: NotebookNode, shown: list[NotebookNode]) -> NotebookNode:
    """With the book builder's tags in place of ours and of any other tool's."""
    if has_tag(cell, "solution"):
        return cells.code(cell.source, shown, ["solution", "hide-cell"], "Solution")
    if has_tag(cell, "hide-input"):
        comment = re.match(r"# (.+)", cell.source)
        prompt = f"Code · {comment[1].replace('`', '')}" if comment else "Code"
        return cells.code(cell.source, shown, ["hide-input"], prompt)
    return cells.code(cell.source, shown, [])

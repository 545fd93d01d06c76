"""A chapter's pages: one for each run, and one for a notebook that has no plain run."""

import re
import textwrap
from pathlib import Path

from nbformat import NotebookNode

from blocknorm.claims.claim import linked_table
from blocknorm.notebook.exercises import UNANSWERED
from blocknorm.reports import catalogue
from blocknorm.reports.book import cells, outputs
from blocknorm.reports.book.cells import parts
from blocknorm.reports.book.contents import Chapter, Entry
from blocknorm.reports.book.highlights import MAIN_FIGURES
from blocknorm.reports.catalogue import has_tag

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
    chapter: Chapter, entry: Entry, notebook: NotebookNode | None, root: Path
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
        body = _body(notebook, entry, root)
    return cells.page([*top, *body, cells.html(parts.run_details(entry.run))])


def _without_title(text: str) -> str:
    return re.sub(r"\A# .+", "", text)


def _body(notebook: NotebookNode, entry: Entry, root: Path) -> list[NotebookNode]:
    """After the opening cell come the conclusion and the main figure."""
    kept = [cell for cell in notebook.cells if _is_shown(cell, entry)]
    for cell in kept:
        if cell.cell_type == "markdown" and cell.source.startswith("# "):
            cell.source = _without_title(cell.source)
            break

    lead = []
    for cell in kept:
        if has_tag(cell, "exercise"):  # on a page, nobody can answer it
            cell.outputs = [
                output
                for output in cell.get("outputs", [])
                if output.get("text", "").strip() != UNANSWERED
            ]
        if cell.cell_type == "code":
            cell.outputs = outputs.for_page(cell.outputs, entry, root)
        if has_tag(cell, "conclusion") and cell.get("outputs"):
            lead.append(_take_outputs(cell))
    if MAIN_FIGURES.get(entry.run.notebook) in entry.figures:
        lead.append(cells.html(parts.main_figure(entry)))

    body = [_restyled(cell) for cell in kept]
    opening = 1 if kept and kept[0].cell_type == "markdown" else 0
    return [*body[:opening], *lead, *body[opening:]]


def _is_shown(cell: NotebookNode, entry: Entry) -> bool:
    if has_tag(cell, "injected-parameters"):
        return bool(entry.run.changed)
    if has_tag(cell, "papermill-error-cell-tag"):  # the page has its own notice
        return False
    return bool(cell.source.strip())


def _take_outputs(cell: NotebookNode) -> NotebookNode:
    """Move them to a new cell that shows no code."""
    metadata = {"tags": ["remove-input", "conclusion"]}
    alone = NotebookNode(cell, metadata=NotebookNode(metadata))
    cell.outputs = []
    return alone


def _restyled(cell: NotebookNode) -> NotebookNode:
    """With the book builder's tags in place of ours and of any other tool's."""
    is_solution = has_tag(cell, "solution")
    if cell.cell_type == "markdown":
        text = _with_attachments(cell)
        if is_solution:
            opening = '<details class="solution"><summary>Solution</summary>'
            text = f"{opening}\n\n{text}\n\n</details>"
        return cells.markdown(text)
    if cell.cell_type == "raw":
        return cell

    if is_solution:
        cell.metadata = _folded(["solution", "hide-cell"], "Solution")
    elif has_tag(cell, "hide-input"):
        comment = re.match(r"# (.+)", cell.source)
        prompt = f"Code · {comment[1]}" if comment else "Code"
        cell.metadata = _folded(["hide-input"], prompt)
    else:
        cell.metadata = {}
    return cell


def _folded(tags: list[str], prompt: str) -> dict[str, object]:
    prompts = {"code_prompt_show": prompt, "code_prompt_hide": prompt}
    return {"tags": tags, "mystnb": prompts}


def _with_attachments(cell: NotebookNode) -> str:
    """A Markdown cell's text, with the pictures that were pasted into it."""
    text: str = cell.source
    for name, bundle in cell.get("attachments", {}).items():
        for kind, data in bundle.items():
            address = f"data:{kind};base64,{''.join(data.split())}"
            text = text.replace(f"attachment:{name}", address)
    return text

"""The HTML of a report: a page for each notebook, and the index. All work offline."""

import json
import re
import shutil
from collections import Counter
from html import escape
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

import jinja2
import nbformat
from nbconvert import HTMLExporter

from blocknorm.claims.claim import COLOURS, Claim, html_heading, html_row, html_table
from blocknorm.reports import catalogue
from blocknorm.reports.record import Run

TEMPLATES = Path(__file__).with_name("templates")
WIDGET = "application/vnd.jupyter.widget-view+json"
MATHJAX_PARTS = (
    "MathJax.js",
    "config/TeX-AMS-MML_HTMLorMML-full.js",
    "extensions/TeX",
    "fonts/HTML-CSS/STIX-Web/woff",
    "jax/element",
    "jax/input/TeX",
    "jax/output/HTML-CSS",
)


def write_mathjax(stage: Path) -> None:
    """Copy the parts of nbclassic's MathJax that the pages load."""
    source = Path(str(files("nbclassic"))) / "static" / "components" / "MathJax"
    for part in MATHJAX_PARTS:
        for path in [source / part, *(source / part).rglob("*")]:
            if path.is_file():
                target = stage / "mathjax" / path.relative_to(source)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, target)


def write_page(stage: Path, run: Run) -> None:
    notebook = catalogue.read(stage / f"{run.notebook}.ipynb")
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":  # links to notebooks lead to their pages
            cell.source = re.sub(r"\]\((\w+)\.ipynb", r"](\1.html", cell.source)
        for output in list(cell.get("outputs", [])):
            if "blocknorm_anchor" in output.get("metadata", {}):
                cell.outputs.remove(output)  # on a page, the figure is its own anchor
            output.get("data", {}).pop(WIDGET, None)  # its picture stands in
            if "blocknorm_figure" in output.get("metadata", {}):
                output.data = {"text/html": _figure(output, run.notebook)}
    _lead_with_conclusion(notebook)

    exporter = HTMLExporter(
        template_file="page.html.j2",
        extra_template_paths=[str(TEMPLATES)],
        exclude_input_prompt=True,
        exclude_output_prompt=True,
    )
    resources = {"record": run, "metadata": {"name": run.title}}
    page, _ = exporter.from_notebook_node(notebook, resources)
    (stage / f"{run.notebook}.html").write_text(page, "utf-8")


def _lead_with_conclusion(notebook: nbformat.NotebookNode) -> None:
    """Move the output of a cell tagged `conclusion` up, to stand under the title."""
    for cell in list(notebook.cells):
        if "conclusion" in cell.metadata.get("tags", []) and cell.get("outputs"):
            no_code = {"transient": {"remove_source": True}}
            lead = nbformat.v4.new_code_cell(outputs=cell.outputs, metadata=no_code)
            notebook.cells.insert(1, lead)
            cell.outputs = []


def _figure(output: nbformat.NotebookNode, notebook: str) -> str:
    """A figure from `plots.show`, with the index's anchor and links to its files."""
    name = output.metadata["blocknorm_figure"]
    details = output.metadata["image/png"]
    address = quote(f"{notebook}/{name}")
    return (
        f'<div class="figure" id="{escape(name)}">'
        f'<img src="data:image/png;base64,{output.data["image/png"]}" '
        f'width="{details["width"]}" alt="{escape(details["alt"])}">'
        f'<div class="downloads"><a href="{address}.pdf">PDF</a> · '
        f'<a href="{address}.csv">CSV</a></div></div>'
    )


def tally(claims: list[Claim]) -> str:
    counts = Counter(claim.verdict for claim in claims)
    parts = [f"{verdict}: {counts[verdict]}" for verdict in COLOURS if counts[verdict]]
    return ", ".join(parts) or "no claims"


def write_index(stage: Path, runs: list[Run]) -> None:
    """Write index.html and claims.json."""
    rows = [row for run in runs for row in _index_rows(run)]
    claims = [claim for run in runs for claim in run.claims_and_crash()]
    template = jinja2.Template((TEMPLATES / "index.html.j2").read_text("utf-8"))
    index = template.render(table=html_table(rows), tally=tally(claims))
    (stage / "index.html").write_text(index, "utf-8")

    stored = [run.as_stored(claim) for run in runs for claim in run.claims_and_crash()]
    (stage / "claims.json").write_text(json.dumps(stored, indent=1, allow_nan=False))


def _index_rows(run: Run) -> list[str]:
    page = f"{quote(run.notebook)}.html"
    profile = escape(run.parameters.get("profile", ""))
    heading = f'<a href="{page}">{escape(run.title)}</a> <small>{profile}</small>'
    rows = [html_heading(heading)]
    for claim in run.claims_and_crash():
        anchor = f"#{quote(Path(claim.figure).stem)}" if claim.figure else ""
        rows.append(html_row(claim, link=page + anchor))
    return rows

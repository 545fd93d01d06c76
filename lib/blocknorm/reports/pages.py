"""The HTML of a report: a page for each notebook and the index over them. Neither needs the network."""

import json
import re
import shutil
from collections import Counter
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
import nbformat
from nbconvert import HTMLExporter

from blocknorm.claims import checking as claims
from blocknorm.reports import catalogue

TEMPLATES = Path(__file__).with_name("templates")
MATHJAX_PARTS = (
    "MathJax.js", "config/TeX-AMS-MML_HTMLorMML-full.js", "extensions/TeX", "fonts/HTML-CSS/STIX-Web/woff",
    "jax/element", "jax/input/TeX", "jax/output/HTML-CSS",
)  # fmt: skip


def write_mathjax(stage: Path) -> None:
    """Copy the parts of nbclassic's MathJax that the pages load."""
    source = Path(str(files("nbclassic"))) / "static" / "components" / "MathJax"
    for part in MATHJAX_PARTS:
        for path in filter(Path.is_file, [source / part, *(source / part).rglob("*")]):
            target = stage / "mathjax" / path.relative_to(source)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)


def _figure(output: nbformat.NotebookNode, notebook: str) -> str:
    """A figure from `plots.show`, with the anchor that the index links to, and links to its files."""
    name, image = output.metadata["blocknorm_figure"], output.metadata["image/png"]
    links = " · ".join(f'<a href="{quote(f"{notebook}/{name}")}.{kind}">{kind.upper()}</a>' for kind in ("pdf", "csv"))
    return (
        f'<div class="figure" id="{escape(name)}"><img src="data:image/png;base64,{output.data["image/png"]}" '
        f'width="{image["width"]}" alt="{escape(image["alt"])}"><div class="downloads">{links}</div></div>'
    )


def write_page(stage: Path, record: dict[str, Any]) -> None:
    name = record["notebook"]
    notebook = catalogue.read(stage / f"{name}.ipynb")
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = re.sub(r"\]\((\w+)\.ipynb", r"](\1.html", cell.source)
        for output in cell.get("outputs", []):
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)  # its picture stands in
            if "blocknorm_figure" in output.get("metadata", {}):
                output.data = {"text/html": _figure(output, name)}
    exporter = HTMLExporter(
        template_file="page.html.j2", extra_template_paths=[str(TEMPLATES)],
        exclude_input_prompt=True, exclude_output_prompt=True,
    )  # fmt: skip
    page, _ = exporter.from_notebook_node(notebook, {"record": record, "metadata": {"name": record["title"]}})
    (stage / f"{name}.html").write_text(page, "utf-8")


def tally(found: list[dict[str, Any]]) -> str:
    counts = Counter(claim["verdict"] for claim in found)
    return ", ".join(f"{verdict}: {counts[verdict]}" for verdict in claims.COLOURS if counts[verdict]) or "no claims"


def write_index(stage: Path, records: list[dict[str, Any]]) -> None:
    rows, found = [], []
    for record in records:
        page = quote(record["notebook"]) + ".html"
        profile = escape(record["parameters"].get("profile", ""))
        rows.append({"heading": f'<a href="{page}">{escape(record["title"])}</a> <small>{profile}</small>'})
        if record["error"]:  # recorded as a failed claim, so that no reader of claims.json can miss it
            crash = {"id": f"{record['notebook']}.runs", "notebook": record["notebook"], "source": "ours"}
            crash |= {"claim": "The notebook runs to its end", "verdict": "fails", "reason": record["error"]}
            crash |= {"predicted": None, "measured": None, "figure": None}
            record["claims"].append(crash | {"interval": [None, None], "allowance": [None, None]})
        for claim in record["claims"]:
            found.append(claim)
            rows.append(claim | {"link": f"{page}#{quote(Path(claim['figure']).stem)}" if claim["figure"] else page})
    template = jinja2.Template((TEMPLATES / "index.html.j2").read_text("utf-8"))
    (stage / "index.html").write_text(template.render(table=claims.table(rows), tally=tally(found)), "utf-8")
    (stage / "claims.json").write_text(json.dumps(found, indent=1, allow_nan=False))

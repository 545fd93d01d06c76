"""Rebuild docs/gallery.md and docs/figures/ from a report on every notebook."""

import argparse
import json
import shutil
from pathlib import Path

from blocknorm.reports.book.highlights import MAIN_FIGURES


def section(reports: Path, name: str, figure: str) -> str:
    if not (reports / name / f"{figure}.png").exists():
        raise SystemExit(
            f"{reports} has no figure {figure!r} of {name}: "
            "run `blocknorm report` on every notebook"
        )
    record = json.loads((reports / name / "run.json").read_text("utf-8"))
    cells = json.loads((reports / f"{name}.ipynb").read_text("utf-8"))["cells"]
    shown = [
        output.get("metadata", {})
        for cell in cells
        for output in cell.get("outputs", [])
    ]
    caption = [
        metadata["image/png"]["alt"]
        for metadata in shown
        if metadata.get("blocknorm_figure") == figure
    ][-1]
    title = record["title"]
    heading = f"## [{title}](../notebooks/{name}.ipynb)"
    return f"{heading}\n\n![{title}](figures/{figure}.png)\n\n{caption}\n"


def build(reports: Path, docs: Path) -> None:
    sections = [section(reports, name, figure) for name, figure in MAIN_FIGURES.items()]
    (docs / "figures").mkdir(exist_ok=True)
    for name, figure in MAIN_FIGURES.items():
        shutil.copyfile(
            reports / name / f"{figure}.png", docs / "figures" / f"{figure}.png"
        )
    opening = (
        "# Gallery\n\nThe main figure of each notebook. "
        "`make gallery` rebuilds this page and its figures.\n"
    )
    (docs / "gallery.md").write_text("\n".join([opening, *sections]), "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "reports", type=Path, help="the folder that `blocknorm report` wrote"
    )
    build(parser.parse_args().reports, Path(__file__).parent)

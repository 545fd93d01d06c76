"""Building the book from a folder's runs, and moving it into that folder."""

import io
import json
import re
import shutil
from importlib.resources import files
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace, patch_docutils

from blocknorm.reports import book, catalogue
from blocknorm.reports.book import chapters, contents, overviews
from blocknorm.reports.book.contents import Chapter
from blocknorm.reports.book.links import mend_links
from blocknorm.reports.catalogue import Refusal
from blocknorm.reports.folder import ReportFolder, list_files
from blocknorm.reports.manifest import Manifest
from blocknorm.reports.record import Run

SETTINGS = Path(__file__).parent  # where conf.py is
UNUSED = ["*.map", ".buildinfo", "objects.inv", "_sources", "_static/locales"]
MATHJAX_PARTS = (
    "MathJax.js",
    "config/TeX-AMS-MML_HTMLorMML-full.js",
    "extensions/TeX",
    "fonts/HTML-CSS/STIX-Web/woff",
    "jax/element",
    "jax/input/TeX",
    "jax/output/HTML-CSS",
)


def write_book(folder: ReportFolder) -> None:
    """Write every page and claims.json, for all the runs that the folder holds."""
    with folder.scratch() as scratch, folder.locked():
        folder.sweep()
        try:
            folder.deliver()
            _write(folder, scratch)
        except Refusal as refusal:
            raise Refusal(
                f"{refusal}. The finished runs are safe, and after that "
                f"`blocknorm book --out {folder.root}` adds them to the pages"
            ) from None


def _write(folder: ReportFolder, scratch: Path) -> None:
    manifest = folder.manifest()
    runs = folder.runs()
    present = [name for name in manifest.files if (folder.root / name).exists()]
    arranged = contents.arrange(runs, present)

    sources = scratch / "sources"
    sources.mkdir()
    pages = _write_sources(arranged, manifest, sources)
    built = scratch / "book"
    _run_sphinx(sources, built, {*present, *book.OWN_FILES, *pages})
    _write_claims(runs, built)
    _copy_mathjax(built)

    for page in pages:
        if page not in book.OWN_FILES and _must_stay(page, runs, manifest):
            (built / page).unlink()
    manifest.require_free(list(list_files(built)))
    earlier = [name for name in manifest.files if re.fullmatch(r"[^/]+\.html", name)]
    obsolete = [page for page in earlier if page not in {*pages, *book.OWN_FILES}]
    folder.send(built, replaces=[*book.OWN_FOLDERS, *obsolete])
    folder.deliver()


def _must_stay(page: str, runs: list[Run], manifest: Manifest) -> bool:
    """A page that the user changed, or the only true account that is left of a run."""
    name = page.removesuffix(".html")
    if not (manifest.root / page).exists():
        return False
    is_a_run = any(run.name == name for run in runs)
    lost_its_source = is_a_run and not manifest.is_as_written(f"{name}.ipynb")
    return lost_its_source or not manifest.is_as_written(page)


def _write_sources(arranged: list[Chapter], manifest: Manifest, to: Path) -> list[str]:
    """Write each page as a notebook for Sphinx. Returns the pages' file names."""

    def write(name: str, page: nbformat.NotebookNode) -> None:
        (to / f"{name}.ipynb").write_text(json.dumps(page), "utf-8")

    write(book.FRONT, overviews.front_page(arranged))
    write(book.VERDICTS, overviews.verdicts_page(arranged))
    for chapter in arranged:
        if not chapter.main:
            write(chapter.notebook, chapters.opening_page(chapter))
        for entry in chapter.entries:
            file = f"{entry.run.name}.ipynb"
            is_intact = manifest.is_as_written(file)
            notebook = catalogue.read(manifest.root / file) if is_intact else None
            page = chapters.run_page(chapter, entry, notebook, manifest)
            write(entry.run.name, page)
    return [f"{path.stem}.html" for path in to.iterdir()]


def _run_sphinx(sources: Path, built: Path, all_files: set[str]) -> None:
    def mend(_: Sphinx, page: str, __: str, context: dict[str, Any], ___: Any) -> None:
        if "body" in context:
            context["body"] = mend_links(context["body"], page, all_files)

    with patch_docutils(SETTINGS), docutils_namespace():
        app = Sphinx(
            sources,
            SETTINGS,
            built,
            built.with_name("doctrees"),
            "html",
            status=None,
            warning=io.StringIO(),  # about Markdown that Jupyter is content with
        )
        app.connect("html-page-context", mend)
        try:
            app.build()
        except Exception as error:
            page = app.env.docname or getattr(app.builder, "current_docname", "")
            raise Refusal(
                f"Sphinx could not make the page {page!r} ({error!r}): if that is a "
                f"run's, move {page}.ipynb out of the folder"
            ) from None

    for pattern in UNUSED:
        for path in list(built.rglob(pattern)):
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def _write_claims(runs: list[Run], built: Path) -> None:
    stored = [run.as_stored(claim) for run in runs for claim in run.listed_claims()]
    (built / "claims.json").write_text(json.dumps(stored, indent=1, allow_nan=False))


def _copy_mathjax(built: Path) -> None:
    """The parts of nbclassic's MathJax that the pages load."""
    source = Path(str(files("nbclassic"))) / "static" / "components" / "MathJax"
    for part in MATHJAX_PARTS:
        target = built / "mathjax" / part
        target.parent.mkdir(parents=True, exist_ok=True)
        (source / part).copy(target)

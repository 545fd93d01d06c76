"""Copies of the notebooks to work in: with their solutions, or for students."""

import hashlib
from pathlib import Path

import nbformat

from blocknorm.reports import catalogue
from blocknorm.reports.catalogue import Refusal

# In a student's copy, this metadata holds the digest of the cells as they were written.
MARK = "blocknorm_students_copy"


def _is_solution(cell: nbformat.NotebookNode) -> bool:
    return catalogue.has_tag(cell, "solution")


def _digest(notebook: nbformat.NotebookNode) -> str:
    sources = "\0".join(cell.source for cell in notebook.cells)
    return hashlib.sha256(sources.encode()).hexdigest()


def for_students(path: Path) -> nbformat.NotebookNode:
    """A notebook without outputs, and with an empty cell in place of each solution."""
    notebook = catalogue.without_outputs(path)
    for cell in filter(_is_solution, notebook.cells):
        cell.pop("attachments", None)
        cell.update(cell_type="code", source="", outputs=[], execution_count=None)
        cell.metadata = {"slideshow": {"slide_type": "skip"}}
    notebook.metadata[MARK] = _digest(notebook)
    return notebook


def export(sources: list[Path], folder: Path) -> list[Path]:
    """Write students' copies. Returns those that hold someone's work, and were kept."""
    for source in sources:
        if (folder / source.name).resolve() == source.resolve():
            raise Refusal(f"{source} would be its own copy: choose another --out")
    fresh = {folder / source.name: for_students(source) for source in sources}
    kept = [path for path, copy in fresh.items() if _holds_work(path, copy)]
    folder.mkdir(parents=True, exist_ok=True)
    for path, copy in fresh.items():
        if path not in kept:
            nbformat.write(copy, path)
    return kept


def _holds_work(path: Path, fresh: nbformat.NotebookNode) -> bool:
    """Whether an edited student's copy is there. Any other file is refused."""
    if not path.exists():
        return False
    found = catalogue.read(path)
    if any(map(_is_solution, found.cells)):
        raise Refusal(
            f"{path} is in the way, and has solutions: move it or choose another --out"
        )
    return _digest(found) not in (found.metadata.get(MARK), _digest(fresh))


def fill(folder: Path) -> None:
    """Add the notebooks that a folder lacks, in the kind that it already has."""
    bundled = catalogue.find([])
    names = {path.name for path in bundled}
    is_for_students = any(
        _is_students_copy(path, names) for path in folder.glob("*.ipynb")
    )
    make_copy = for_students if is_for_students else catalogue.without_outputs
    folder.mkdir(parents=True, exist_ok=True)
    for path in bundled:
        if not (folder / path.name).exists():  # one that is there may hold work
            nbformat.write(make_copy(path), folder / path.name)


def _is_students_copy(path: Path, bundled_names: set[str]) -> bool:
    try:
        notebook = catalogue.read(path)
    except Refusal:
        return False
    has_solutions = any(map(_is_solution, notebook.cells))
    return MARK in notebook.metadata or (
        path.name in bundled_names and not has_solutions
    )

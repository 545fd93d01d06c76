"""Finding the notebooks, reading their parameters, and copying them out for a user."""

import re
from pathlib import Path

import nbformat
from papermill.translators import PythonTranslator

PACKAGE = Path(__file__).parents[1]
INSTALLED = (PACKAGE / "notebooks").is_dir()  # a wheel carries the notebooks; a checkout has them at its root
FOLDER = (PACKAGE if INSTALLED else PACKAGE.parents[1]) / "notebooks"


class Refusal(Exception):
    """A request that the command turns down, before it changes anything."""


def find(names: list[str]) -> list[Path]:
    """Each name is a file, or a notebook's number or name: 2, 02, phase_transition or 02_phase_transition."""
    bundled = sorted(FOLDER.glob("*.ipynb"))
    found: dict[str, Path] = {}
    for name in names:
        wanted = name.removesuffix(".ipynb").lower().replace("-", "_").zfill(2)
        matches = [path for path in bundled if wanted in (path.stem, *path.stem.split("_", 1))]
        if name.endswith(".ipynb") and Path(name).is_file():
            matches = [Path(name)]
        if not matches:
            raise Refusal(f"no notebook or .ipynb file is called {name!r}; `blocknorm list` shows the names")
        if found.setdefault(matches[0].stem, matches[0]).resolve() != matches[0].resolve():
            raise Refusal(f"two notebooks are called {matches[0].stem!r}, so their reports would collide")
    return list(found.values()) or bundled


def read(path: Path) -> nbformat.NotebookNode:
    try:
        notebook: nbformat.NotebookNode = nbformat.read(path, 4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise Refusal(f"{path} is not a notebook: {error}") from None
    return notebook


def title(path: Path) -> str:
    headings = (re.match(r"# (.+)", cell.source) for cell in read(path).cells if cell.cell_type == "markdown")
    return next((heading[1] for heading in headings if heading), path.stem)


def parameters(path: Path) -> dict[str, dict[str, str]]:
    """The "default" and "help" of each name in the `parameters` cell."""
    cells = [cell for cell in read(path).cells if "parameters" in cell.metadata.get("tags", [])]
    return {found.name: found._asdict() for cell in cells[:1] for found in PythonTranslator.inspect(cell)}


def copy(notebooks: list[Path], folder: Path, *, solutions: bool) -> list[Path]:
    """Write clean copies. A file that is already there may hold someone's work, so it stays; those are returned."""
    folder.mkdir(parents=True, exist_ok=True)
    kept = [folder / path.name for path in notebooks if (folder / path.name).exists()]
    for path in notebooks:
        notebook = read(path)
        notebook.cells = [
            cell if solutions or "solution" not in cell.metadata.get("tags", []) else nbformat.v4.new_code_cell()
            for cell in notebook.cells
        ]
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.update(outputs=[], execution_count=None)
        if folder / path.name not in kept:
            nbformat.write(notebook, folder / path.name)
    return kept

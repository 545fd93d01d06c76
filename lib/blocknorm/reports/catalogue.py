"""Finding the notebooks, reading their parameters, and making clean copies of them."""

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


def clean(path: Path, *, solutions: bool) -> str:
    """The text of a notebook without outputs. Without solutions, an empty code cell stands in for each."""
    notebook = read(path)
    for cell in notebook.cells:
        if not solutions and "solution" in cell.metadata.get("tags", []):
            cell.pop("attachments", None)
            cell.update(cell_type="code", source="", metadata={})
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    notebook.metadata.pop("widgets", None)
    return f"{nbformat.writes(notebook)}\n"

"""Finding the notebooks, and reading them and their parameters."""

import re
from pathlib import Path

import nbformat

from blocknorm.reports.parameters import Parameter, declared

# A wheel carries the notebooks in the package. A checkout has them at its root.
PACKAGE = Path(__file__).parents[1]
_IS_INSTALLED = (PACKAGE / "notebooks").is_dir()
FOLDER = (PACKAGE if _IS_INSTALLED else PACKAGE.parents[1]) / "notebooks"


class Refusal(ValueError):
    """A request that is turned down, with its cause. Nothing is lost by it."""


def find(names: list[str]) -> list[Path]:
    """The notebooks that the names stand for; with no name, all the bundled ones."""
    bundled = sorted(FOLDER.glob("*.ipynb"))
    found: dict[str, Path] = {}
    for name in names:
        path = _find_one(name, bundled)
        if found.setdefault(path.stem, path).resolve() != path.resolve():
            raise Refusal(
                f"two notebooks are called {path.stem!r}, "
                "so their reports would collide"
            )
    return list(found.values()) or bundled


def _find_one(name: str, bundled: list[Path]) -> Path:
    """A name is a file, or as 2, 02, phase_transition or 02_phase_transition."""
    if name.endswith(".ipynb") and Path(name).is_file():
        return Path(name)
    wanted = name.removesuffix(".ipynb").lower().replace("-", "_").zfill(2)
    for path in bundled:
        if wanted in (path.stem, *path.stem.split("_", 1)):
            return path
    raise Refusal(
        f"no notebook or .ipynb file is called {name!r}; "
        "`blocknorm list` shows the names"
    )


def read(path: Path) -> nbformat.NotebookNode:
    try:
        notebook: nbformat.NotebookNode = nbformat.read(path, 4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise Refusal(f"{path} is not a notebook: {error}") from None
    return notebook


def title(notebook: nbformat.NotebookNode, name: str) -> str:
    """The notebook's first heading, or else its name."""
    for cell in notebook.cells:
        heading = re.match(r"# (.+)", cell.source)
        if heading and cell.cell_type == "markdown":
            return heading[1].strip()
    return name


def parameters(path: Path) -> dict[str, Parameter]:
    try:
        return declared(read(path))
    except SyntaxError as error:
        raise Refusal(
            f"the parameters cell of {path} is not Python: {error.msg}, "
            f"on its line {error.lineno}"
        ) from None


def has_tag(cell: nbformat.NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def why_stopped(notebook: nbformat.NotebookNode) -> str | None:
    """The error at which an executed notebook stopped, if it shows one."""
    for cell in notebook.cells:
        if has_tag(cell, "raises-exception"):  # Jupyter goes on after such a cell
            continue
        for output in cell.get("outputs", []):
            if output.output_type != "error":
                continue
            if output.ename == "SystemExit":  # papermill would call this a success
                return f"SystemExit: the notebook called sys.exit({output.evalue})"
            return f"{output.ename}: {output.evalue}"
    return None


def without_outputs(path: Path) -> nbformat.NotebookNode:
    notebook = read(path)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    notebook.metadata.pop("widgets", None)
    return notebook

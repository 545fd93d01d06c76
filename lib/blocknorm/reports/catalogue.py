"""Finding the notebooks, and reading them and their parameters."""

import re
from pathlib import Path
from typing import NamedTuple

import nbformat
from papermill.translators import PythonTranslator

# A wheel carries the notebooks in the package. A checkout has them at its root.
PACKAGE = Path(__file__).parents[1]
_IS_INSTALLED = (PACKAGE / "notebooks").is_dir()
FOLDER = (PACKAGE if _IS_INSTALLED else PACKAGE.parents[1]) / "notebooks"


class Refusal(Exception):
    """A request that the command turns down, before it changes anything."""


class Parameter(NamedTuple):
    default: str  # as source code
    help: str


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


def title(path: Path) -> str:
    """The notebook's first heading, or else its name."""
    for cell in read(path).cells:
        heading = re.match(r"# (.+)", cell.source)
        if heading and cell.cell_type == "markdown":
            return heading[1]
    return path.stem


def parameters(path: Path) -> dict[str, Parameter]:
    """What the first cell tagged `parameters` declares."""
    for cell in read(path).cells:
        if "parameters" in cell.metadata.get("tags", []):
            declared = PythonTranslator.inspect(cell)
            return {one.name: Parameter(one.default, one.help) for one in declared}
    return {}


def without_outputs(path: Path) -> nbformat.NotebookNode:
    notebook = read(path)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    notebook.metadata.pop("widgets", None)
    return notebook

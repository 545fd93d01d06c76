"""Running one notebook through papermill, and reading what happened from the result."""

import json
import os
import platform
import subprocess
import sys
import time
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import yaml
from ipykernel.kernelspec import write_kernel_spec

from ..claims import MIME
from ..plots import FOLDER_VARIABLE
from . import catalogue

PACKAGES = "blocknorm", "numpy", "scipy", "numba", "pandas", "scikit-learn", "cvxpy", "matplotlib", "papermill"


def execute(source: Path, values: dict[str, Any], stage: Path, timeout: int) -> dict[str, Any]:
    """Write NAME.ipynb and the folder NAME under `stage`, and return the record of the run."""
    executed, files, start = stage / source.name, stage / source.stem, time.monotonic()
    files.mkdir()
    with TemporaryDirectory() as scratch:
        write_kernel_spec(Path(scratch, "kernels", "python3"))  # this Python, whatever kernels the user has
        notebook = catalogue.read(source)
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
        nbformat.write(notebook, Path(scratch, source.name))
        Path(scratch, "values.yaml").write_text(yaml.safe_dump(values))
        # A process of its own, because papermill's client would turn our Ctrl-C into a crashed notebook.
        process = subprocess.run(
            [sys.executable, "-P", "-m", "papermill", f"{scratch}/{source.name}", str(executed), "--no-progress-bar"]
            + ["-f", f"{scratch}/values.yaml", f"--execution-timeout={timeout}", "--no-request-save-on-cell-execute"],
            env=os.environ | {FOLDER_VARIABLE: str(files.resolve()), "JUPYTER_PATH": scratch, "TQDM_DISABLE": "1"},
            capture_output=True,
            text=True,
        )
    notebook = catalogue.read(executed) if executed.exists() else notebook
    notebook.metadata.get("papermill", {}).update(input_path=source.name, output_path=source.name)
    nbformat.write(notebook, executed)

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    claims = {output.data[MIME]["id"]: output.data[MIME] for output in outputs if MIME in output.get("data", {})}
    errors = [f"{output.ename}: {output.evalue}" for output in outputs if output.output_type == "error"]
    errors += [line for line in process.stderr.splitlines()[::-1] if "Error" in line] + ["papermill stopped"]
    defaults = {name: found["default"] for name, found in catalogue.parameters(source).items()}
    record = {
        "format": 1,
        "notebook": source.stem,
        "title": catalogue.title(source),
        "error": errors[0] if process.returncode else None,
        "parameters": defaults | {name: str(value) for name, value in values.items()},
        "finished": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        "seconds": round(time.monotonic() - start, 1),
        "versions": {"python": platform.python_version()} | {name: version(name) for name in PACKAGES},
        "claims": [
            claim | {"notebook": source.stem, "figure": claim["figure"] and f"{source.stem}/{claim['figure']}.png"}
            for claim in claims.values()
        ],
    }
    (files / "run.json").write_text(json.dumps(record, indent=1, allow_nan=False))
    return record

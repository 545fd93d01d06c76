"""Running one notebook through papermill, and reading what happened from the result."""

import json
import os
import platform
import re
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

from blocknorm.claims.checking import MIME
from blocknorm.plots import FOLDER_VARIABLE
from blocknorm.reports import catalogue
from blocknorm.reports.values import literal

PACKAGES = "blocknorm", "numpy", "scipy", "numba", "pandas", "scikit-learn", "cvxpy", "matplotlib", "papermill"


def execute(source: Path, values: dict[str, Any], stage: Path, timeout: int) -> dict[str, Any]:
    """Write NAME.ipynb and the folder NAME under `stage`, and return the record of the run."""
    executed, files, start = stage / source.name, stage / source.stem, time.monotonic()
    files.mkdir()
    with TemporaryDirectory() as scratch:
        write_kernel_spec(Path(scratch, "kernels", "python3"))  # this Python, whatever kernels the user has
        notebook = nbformat.reads(catalogue.clean(source, solutions=True), 4)  # old outputs would count as new claims
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
        before, after, settings = (Path(scratch, name) for name in ("in.ipynb", "out.ipynb", "values.yaml"))
        nbformat.write(notebook, before)
        settings.write_text(yaml.safe_dump(values))
        environment = os.environ | {FOLDER_VARIABLE: str(files.resolve()), "JUPYTER_PATH": scratch, "TQDM_DISABLE": "1"}
        environment.pop("MPLBACKEND", None)  # any but the kernel's own would drop pyplot's figures
        # A process of its own, because papermill's client would turn our Ctrl-C into a crashed notebook.
        process = subprocess.run(
            [sys.executable, "-P", "-m", "papermill", str(before), str(after), "-f", str(settings), "--no-progress-bar"]
            + [f"--execution-timeout={timeout}", "--no-request-save-on-cell-execute"],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        notebook = catalogue.read(after if after.exists() else before)
    notebook.metadata.get("papermill", {}).update(input_path=source.name, output_path=source.name)
    nbformat.write(notebook, executed)

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    claims = {output.data[MIME]["id"]: output.data[MIME] for output in outputs if MIME in output.get("data", {})}
    errors = [f"{output.ename}: {output.evalue}" for output in outputs if output.output_type == "error"]
    errors += re.findall(r"^[\w.]*?(\w*Error: .*)", process.stderr, re.MULTILINE)[::-1] + ["papermill stopped"]
    if "CellTimeoutError: " in process.stderr:  # the notebook itself shows only the interrupt that followed
        errors.insert(0, f"A cell timed out after {timeout} s: allow it more with --timeout")
    defaults = {name: literal(found["default"]) for name, found in catalogue.parameters(source).items()}
    record = {
        "format": 1,
        "notebook": source.stem,
        "title": catalogue.title(source),
        "error": errors[0] if process.returncode else None,
        "parameters": {name: str(value) for name, value in (defaults | values).items()},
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

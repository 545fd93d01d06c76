"""Running one notebook through papermill, and reading what happened."""

import os
import platform
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import nbformat
import yaml
from ipykernel.kernelspec import write_kernel_spec
from papermill.translators import PythonTranslator

from blocknorm.claims import ledger
from blocknorm.claims.claim import Claim
from blocknorm.notebook.output import PROGRESS_VARIABLE
from blocknorm.notebook.values import literal
from blocknorm.plots.showing import FOLDER_VARIABLE
from blocknorm.reports import catalogue
from blocknorm.reports.record import Run
from blocknorm.reports.relay import Relay

type Values = dict[str, object]  # of a notebook's parameters

PAUSE = 0.2  # seconds between looks at a running notebook
GRACE = 5.0  # seconds that a notebook's process gets to end its kernel
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
PACKAGES = [
    "blocknorm",
    "numpy",
    "scipy",
    "numba",
    "pandas",
    "scikit-learn",
    "cvxpy",
    "matplotlib",
    "seaborn",
    "papermill",
]


class Stopped(Exception):
    """Ends a notebook's thread, once the report as a whole has been given up."""


@dataclass(frozen=True)
class Controls:
    """What the notebooks of one report share."""

    timeout: int  # seconds for a cell
    relay: Relay = field(default_factory=Relay)
    stop: threading.Event = field(default_factory=threading.Event)

    def raise_if_stopped(self) -> None:
        """Ctrl-C reaches only the main thread, so the others call this often."""
        if self.stop.is_set():
            raise Stopped


class _Outcome(NamedTuple):
    notebook: nbformat.NotebookNode  # executed as far as it got
    claims: list[Claim]
    error: str | None


def execute(source: Path, values: Values, stage: Path, controls: Controls) -> Run:
    """Write NAME.ipynb and the folder NAME under `stage`, and return their record."""
    start = time.monotonic()
    files = stage / source.stem
    files.mkdir()
    with TemporaryDirectory() as scratch:
        outcome = _run_papermill(source, values, files, Path(scratch), controls)
    values = {name: _without_folder(name, value) for name, value in values.items()}
    _remove_paths(outcome.notebook, source, values)
    nbformat.write(outcome.notebook, stage / source.name)

    declared = catalogue.parameters(source)
    defaults = {name: literal(found.default) for name, found in declared.items()}
    versions = {name: version(name) for name in PACKAGES}
    run = Run(
        notebook=source.stem,
        title=catalogue.title(source),
        error=outcome.error,
        parameters={name: str(value) for name, value in (defaults | values).items()},
        finished=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        seconds=round(time.monotonic() - start, 1),
        versions={"python": platform.python_version()} | versions,
        claims=[_with_figure_path(claim, source.stem) for claim in outcome.claims],
    )
    run.write(files)
    return run


def _without_folder(parameter: str, value: object) -> object:
    """Reports are mailed, so they give a file by its name alone."""
    if isinstance(value, list):
        return [_without_folder(parameter, item) for item in value]
    if not isinstance(value, str):
        return value
    is_a_file = parameter == "file" or os.path.isfile(os.path.expanduser(value))
    return Path(value).name if is_a_file else value


def _remove_paths(
    notebook: nbformat.NotebookNode, source: Path, values: Values
) -> None:
    """Rewrite what papermill recorded: the scratch's paths, and the values as typed."""
    notebook.metadata.get("papermill", {}).update(
        input_path=source.name, output_path=source.name, parameters=values
    )
    for cell in notebook.cells:
        if "injected-parameters" in cell.metadata.get("tags", []):
            cell.source = PythonTranslator.codify(values)


def _with_figure_path(claim: Claim, folder: str) -> Claim:
    if not claim.figure:
        return claim
    return replace(claim, figure=f"{folder}/{claim.figure}.png")


def _run_papermill(
    source: Path, values: Values, files: Path, scratch: Path, controls: Controls
) -> _Outcome:
    """Run it in a process of its own, or its client would turn Ctrl-C into a crash."""
    before = scratch / "in.ipynb"
    after = scratch / "out.ipynb"
    settings = scratch / "values.yaml"
    log = scratch / "claims.jsonl"
    bar = scratch / "progress.txt"

    notebook = catalogue.without_outputs(source)
    notebook.metadata.kernelspec = KERNEL
    nbformat.write(notebook, before)
    write_kernel_spec(scratch / "kernels" / "python3")  # this Python, not the user's
    settings.write_text(yaml.safe_dump(values))
    log.touch()

    environment = os.environ | {
        FOLDER_VARIABLE: str(files.resolve()),
        ledger.LOG_VARIABLE: str(log),
        PROGRESS_VARIABLE: str(bar),
        "JUPYTER_PATH": str(scratch),
        "TQDM_DISABLE": "1",
    }
    environment.pop("MPLBACKEND", None)  # any other would drop pyplot's figures
    command = [sys.executable, "-P", "-m", "blocknorm.reports.client"]
    command += [str(before), str(after), str(settings), str(controls.timeout)]
    with controls.relay.watch(source.stem, bar):
        status, stderr = _run_process(command, environment, controls)

    notebook = catalogue.read(after if after.exists() else before)
    error = _why_stopped(notebook, stderr, controls.timeout) if status else None
    return _Outcome(notebook, ledger.read_log(log), error)


def _run_process(
    command: list[str], environment: dict[str, str], controls: Controls
) -> tuple[int, str]:
    """Its exit status and standard error. It is ended early if the report stops."""
    controls.raise_if_stopped()
    with subprocess.Popen(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
    ) as process:
        while not controls.stop.is_set():
            with suppress(subprocess.TimeoutExpired):
                _, stderr = process.communicate(timeout=PAUSE)
                return process.returncode, stderr

        process.terminate()  # it answers by killing its kernel
        with suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=GRACE)
        process.kill()
    raise Stopped


def _why_stopped(notebook: nbformat.NotebookNode, stderr: str, timeout: int) -> str:
    if "CellTimeoutError: " in stderr:  # the notebook shows only the interrupt after it
        return f"A cell timed out after {timeout} s: allow it more with --timeout"
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if output.output_type == "error":
                return f"{output.ename}: {output.evalue}"
    raised: list[str] = re.findall(r"^[\w.]*?(\w*Error: .*)", stderr, re.MULTILINE)
    return raised[-1] if raised else "papermill stopped"

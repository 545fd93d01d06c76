"""Running one notebook through papermill, and reading what happened."""

import os
import platform
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import nbformat
import yaml
from papermill.translators import PythonTranslator

from blocknorm.channels import CLAIMS_VARIABLE, FOLDER_VARIABLE, PROGRESS_VARIABLE
from blocknorm.claims import ledger
from blocknorm.notebook.values import literal
from blocknorm.reports import catalogue, client, copies, kernel
from blocknorm.reports.jobs import Job
from blocknorm.reports.parameters import declared, defaults_of, text_of
from blocknorm.reports.record import Run
from blocknorm.reports.relay import Relay

PAUSE = 0.2  # seconds between looks at a running notebook
# In the scratch folder, beside the client's files.
FILES = "files"  # what the notebook writes: its figures, for one
CLAIMS = "claims.jsonl"
BAR = "progress.txt"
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
    for_students: bool
    relay: Relay = field(default_factory=Relay)
    stop: threading.Event = field(default_factory=threading.Event)

    def raise_if_stopped(self) -> None:
        """Ctrl-C reaches only the main thread, so the others call this often."""
        if self.stop.is_set():
            raise Stopped


def execute(
    job: Job, cores: int, scratch: Path, controls: Controls
) -> tuple[Run, nbformat.NotebookNode]:
    """The run's record, and the notebook as far as it got.

    In the record, a claim's figure is still the name that the notebook gave it.
    """
    start = time.monotonic()
    make_copy = (
        copies.for_students if controls.for_students else catalogue.without_outputs
    )
    notebook = make_copy(job.source)
    notebook.metadata.kernelspec = kernel.SPEC
    nbformat.write(notebook, scratch / client.NOTEBOOK)
    (scratch / client.VALUES).write_text(yaml.safe_dump(job.values, sort_keys=False))
    (scratch / CLAIMS).touch()
    (scratch / FILES).mkdir()

    with controls.relay.watch(job.name, scratch / BAR):
        error = _run_client(cores, scratch, controls)
    (scratch / FILES).mkdir(exist_ok=True)  # the notebook may have removed it

    executed = catalogue.read(scratch / client.NOTEBOOK)
    _remove_paths(executed, job)
    defaults = defaults_of(declared(notebook))
    values = {key: literal(default) for key, default in defaults.items()} | job.public
    versions = {name: version(name) for name in PACKAGES}
    run = Run(
        name=job.name,
        notebook=job.source.stem,
        title=catalogue.title(notebook, job.source.stem),
        error=error and _without_paths(error, job),
        parameters={key: text_of(values[key], defaults[key]) for key in defaults},
        defaults=defaults,
        grid=job.grid,
        finished=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        seconds=round(time.monotonic() - start, 1),
        versions={"python": platform.python_version()} | versions,
        claims=ledger.read_log(scratch / CLAIMS),
    )
    return run, executed


def _without_paths(text: str, job: Job) -> str:
    for key, value in job.values.items():
        if isinstance(value, str) and value:
            text = text.replace(value, str(job.public[key]))
    return text


def _remove_paths(notebook: nbformat.NotebookNode, job: Job) -> None:
    """Rewrite what papermill recorded: the scratch's paths, and the values as typed."""
    notebook.metadata.get("papermill", {}).update(
        input_path=job.source.name, output_path=job.source.name, parameters=job.public
    )
    for cell in notebook.cells:
        if catalogue.has_tag(cell, "injected-parameters"):
            cell.source = PythonTranslator.codify(job.public)
        for output in cell.get("outputs", []):
            if output.output_type == "error":
                output.evalue = _without_paths(output.evalue, job)
                output.traceback = [
                    _without_paths(one, job) for one in output.traceback
                ]


def _run_client(cores: int, scratch: Path, controls: Controls) -> str | None:
    """Why the notebook stopped early, or None. It is ended if the report stops."""
    environment = os.environ | {
        FOLDER_VARIABLE: str(scratch / FILES),
        CLAIMS_VARIABLE: str(scratch / CLAIMS),
        PROGRESS_VARIABLE: str(scratch / BAR),
        "TQDM_DISABLE": "1",
        "LOKY_MAX_CPU_COUNT": str(cores),  # joblib's; results do not depend on it
    }
    command = [sys.executable, "-P", "-m", client.__name__]
    log = scratch / "stderr.txt"
    with (
        log.open("w") as stderr,
        subprocess.Popen(
            [*command, str(scratch), str(controls.timeout)],
            env=environment,
            stdin=subprocess.PIPE,  # the end of this block closes it, to end the client
            stdout=subprocess.DEVNULL,
            stderr=stderr,
            start_new_session=True,  # signals for the report must spare it, to clean up
        ) as process,
    ):
        while process.returncode is None:
            controls.raise_if_stopped()
            with suppress(subprocess.TimeoutExpired):
                process.wait(PAUSE)

    if process.returncode == 0:
        return (scratch / client.ERROR).read_text("utf-8") or None
    last_words = log.read_text("utf-8", "replace").splitlines()[-1:]
    return " ".join([f"papermill ended with status {process.returncode}.", *last_words])

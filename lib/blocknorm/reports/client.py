"""The program that runs one notebook through papermill, in a process of its own.

Its arguments are a scratch folder and a cell's time limit. papermill's own command
cannot choose how a kernel is run, and loses the outputs if the kernel dies.
"""

import os
import shutil
import sys
import threading
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import papermill
import psutil
import yaml
from nbclient.exceptions import CellTimeoutError
from traitlets.config import Config

from blocknorm.reports import kernel
from blocknorm.reports.catalogue import has_tag, why_stopped

# The files in the scratch folder.
NOTEBOOK = "notebook.ipynb"  # read, and then replaced by the executed one
VALUES = "values.yaml"
ERROR = "error.txt"  # why the notebook stopped early, or nothing

# One more cell. It shows that the end was reached, and draws the sliders' frames when
# that can no longer change a result.
CLOSING_TAG = "blocknorm-closing"
CLOSING_CODE = """import sys
if "blocknorm.notebook.frames" in sys.modules:
    sys.modules["blocknorm.notebook.frames"].draw_all({profile!r}, {seconds})"""


def main(scratch: Path, timeout: int) -> None:
    notebook = nbformat.read(scratch / NOTEBOOK, 4)
    values = yaml.safe_load((scratch / VALUES).read_text())
    code = CLOSING_CODE.format(profile=values.get("profile"), seconds=timeout / 2)
    closing = nbformat.v4.new_code_cell(code, metadata={"tags": [CLOSING_TAG]})
    notebook.cells.append(closing)

    with TemporaryDirectory(prefix="blocknorm-") as home:
        watch = threading.Thread(
            target=_end_with_the_report, args=(scratch, Path(home)), daemon=True
        )
        watch.start()
        config = kernel.prepare(Path(home))
        notebook, failure = _execute(notebook, values, timeout, config)

    closing = next(cell for cell in notebook.cells if has_tag(cell, CLOSING_TAG))
    notebook.cells.remove(closing)
    reached_the_end = bool(closing.metadata.get("papermill", {}).get("start_time"))
    if reached_the_end:
        error = why_stopped(notebook) or ""  # `%run`, for one, fails and goes on
    else:
        error = _explain(notebook, failure, timeout)
    nbformat.write(notebook, scratch / NOTEBOOK)
    (scratch / ERROR).write_text(error, "utf-8", "backslashreplace")


def _execute(
    notebook: nbformat.NotebookNode,
    values: dict[str, object],
    timeout: int,
    config: Config,
) -> tuple[nbformat.NotebookNode, Exception | None]:
    """The notebook as far as it got, and what papermill raised."""
    copies = [notebook]  # papermill works on a copy, which a hook hands over
    try:
        papermill.execute_notebook(
            notebook,
            None,
            parameters=values,
            execution_timeout=timeout,
            progress_bar=False,
            config=config,
            on_notebook_start=lambda notebook: copies.append(notebook),
        )
    except Exception as failure:
        return copies[-1], failure
    finally:  # as its own path, papermill recorded the whole notebook
        copies[-1].metadata.get("papermill", {}).pop("input_path", None)
    return copies[-1], None


def _explain(
    notebook: nbformat.NotebookNode, failure: Exception | None, timeout: int
) -> str:
    if isinstance(failure, CellTimeoutError):
        return f"A cell timed out after {timeout} s: allow it more with --timeout"
    return why_stopped(notebook) or f"{type(failure).__name__}: {failure}"


def _end_with_the_report(*folders: Path) -> None:
    """Wait for standard input to close, then leave no process and no file behind.

    The report closes it to stop this run. If the report is killed, the system does.
    """
    os.read(sys.stdin.fileno(), 1)
    # A kernel that is in compiled code would not answer a request to stop.
    children = psutil.Process().children(recursive=True)
    for child in children:
        with suppress(psutil.NoSuchProcess):
            child.kill()
    psutil.wait_procs(children, timeout=0.5)
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))

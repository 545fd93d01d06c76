"""What each command does. Each returns the exit status."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from blocknorm.reports import catalogue, copies, jobs
from blocknorm.reports.catalogue import Refusal
from blocknorm.reports.folder import ReportFolder


def list_notebooks(options: Namespace) -> int:
    for path in catalogue.find(options.names):
        title = catalogue.title(catalogue.read(path), path.stem)
        title_without_number = title.split(". ", 1)[-1]
        print(f"{path.stem}: {title_without_number}")
        for name, parameter in catalogue.parameters(path).items():
            assignment = f"{name} = {parameter.default}"
            print(f"    {assignment:44} {parameter.help}")
    return 0


def report(options: Namespace) -> int:
    # Imported here, so that the other commands do not wait for papermill.
    from blocknorm.reports import execution, running, storing

    if options.timeout < 1:
        raise Refusal(f"--timeout must be at least 1 second, got {options.timeout}")
    notebooks = catalogue.find(options.names)
    wanted = jobs.plan(
        notebooks, dict(options.parameter), options.grid, options.profile
    )
    usual_out = Path("student-book" if options.students else "reports")
    folder = ReportFolder(options.out or usual_out)
    for_students = storing.get_ready(folder, wanted, options.students)
    if for_students:
        print(f"{folder.root} is a book for students, so the solutions are left out")

    controls = execution.Controls(options.timeout, for_students)
    all_went_well = running.run_all(wanted, folder, controls)
    print(f"Open {folder.root / 'index.html'}")
    return 0 if all_went_well else 1


def book(options: Namespace) -> int:
    from blocknorm.reports.book.building import write_book

    folder = ReportFolder(options.out)
    if not (folder.manifest().files or folder.deliveries()):
        raise Refusal(f"{folder.root} holds no runs: `blocknorm report` makes them")
    write_book(folder)
    print(f"Open {folder.root / 'index.html'}")
    return 0


def export(options: Namespace) -> int:
    for path in copies.export(catalogue.find(options.names), options.out):
        print(f"Kept {path}, which someone has edited: delete it to get a fresh copy")
    print(f"The students' copies are in {options.out}")
    return 0


def lab(options: Namespace) -> int:
    folder = options.dir
    copies.fill(folder)
    print(f"Opening {folder}", flush=True)

    # This Python's kernel goes before one that the user installed.
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")
    # nbclassic is installed for its MathJax alone, and would ask to be upgraded.
    no_nbclassic = "--ServerApp.jpserver_extensions=nbclassic=False"
    command = [sys.executable, "-P", "-m", "jupyterlab", str(folder.resolve())]
    os.execv(sys.executable, [*command, no_nbclassic, *options.jupyter])

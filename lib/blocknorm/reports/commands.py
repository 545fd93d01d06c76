"""What each of the four commands does. Each returns the exit status."""

import os
import sys
from argparse import Namespace

from blocknorm.reports import catalogue, copies


def list_notebooks(options: Namespace) -> int:
    for path in catalogue.find(options.names):
        title_without_number = catalogue.title(path).split(". ", 1)[-1]
        print(f"{path.stem}: {title_without_number}")
        for name, parameter in catalogue.parameters(path).items():
            assignment = f"{name} = {parameter.default}"
            print(f"    {assignment:44} {parameter.help}")
    return 0


def report(options: Namespace) -> int:
    # Imported here, so that the other commands do not wait for nbconvert.
    from blocknorm.reports.running import choose_values, run_all

    notebooks = catalogue.find(options.names)
    values = choose_values(notebooks, dict(options.parameter), options.profile)
    all_went_well = run_all(values, options.out, options.timeout)
    print(f"Open {options.out / 'index.html'}")
    return 0 if all_went_well else 1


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

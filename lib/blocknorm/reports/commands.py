"""What each of the four commands does. Each returns the exit status."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from blocknorm.reports import catalogue
from blocknorm.reports.catalogue import Refusal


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
    copies = {
        options.out / path.name: catalogue.clean(path, solutions=False).encode()
        for path in catalogue.find(options.names)
    }
    for path, content in copies.items():
        if path.exists() and path.read_bytes() != content:  # work, or solutions
            raise Refusal(
                f"{path} is in the way, and is not a fresh student's copy: "
                "move it or choose another --out"
            )
    options.out.mkdir(parents=True, exist_ok=True)
    for path, content in copies.items():
        path.write_bytes(content)
    print(f"The students' copies are in {options.out}")
    return 0


def lab(options: Namespace) -> int:
    usual = Path("blocknorm-notebooks") if catalogue.INSTALLED else catalogue.FOLDER
    folder = options.dir or usual
    folder.mkdir(parents=True, exist_ok=True)
    for path in catalogue.find([]):
        copy = folder / path.name
        if not copy.exists():  # one that is there may hold someone's work
            copy.write_text(catalogue.clean(path, solutions=True), "utf-8")
    print(f"Opening {folder}", flush=True)

    # This Python's kernel goes before one that the user installed.
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")
    # nbclassic is installed for its MathJax alone, and would ask to be upgraded.
    no_nbclassic = "--ServerApp.jpserver_extensions=nbclassic=False"
    command = [sys.executable, "-P", "-m", "jupyterlab", str(folder.resolve())]
    os.execv(sys.executable, [*command, no_nbclassic, *options.jupyter])

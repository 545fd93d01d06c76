"""Run, read and teach from the blocknorm notebooks."""

import argparse
import os
import signal
import sys
from pathlib import Path
from typing import Any

from blocknorm.reports import catalogue, values
from blocknorm.reports.catalogue import Refusal
from blocknorm.reports.folder import ReportFolder


def list_notebooks(options: argparse.Namespace) -> int:
    for path in catalogue.find(options.names):
        print(f"{path.stem}: {catalogue.title(path).split('. ', 1)[-1]}")
        for name, found in catalogue.parameters(path).items():
            print(f"    {name + ' = ' + found['default']:44} {found['help']}")
    return 0


def report(options: argparse.Namespace) -> int:
    from blocknorm.reports import execution, pages

    given = {"profile": options.profile} | dict(options.parameter)
    declared = {path: catalogue.parameters(path) for path in catalogue.find(options.names)}
    known = {name for parameters in declared.values() for name in parameters}
    for key, _ in options.parameter:
        if key not in known:
            names = ", ".join(sorted(known)) or "none, because no cell is tagged `parameters`"
            raise Refusal(f"no chosen notebook has the parameter {key!r}; they have: {names}")
    notebooks = {
        path: {key: values.parse(key, text, found[key]["default"]) for key, text in given.items() if key in found}
        for path, found in declared.items()
    }
    for path in notebooks:
        if path.stem in ("index", "mathjax"):
            raise Refusal(f"the report uses the name {path.stem!r} itself: rename {path}")
    folder, status = ReportFolder(options.out), 0
    outputs = [path.stem + ending for path in notebooks for ending in (".ipynb", ".html", "/run.json")]
    outputs += [name for name in folder.written() if any(name.startswith(f"{path.stem}/") for path in notebooks)]
    folder.require_free(["index.html", "claims.json", "mathjax/MathJax.js", *outputs])

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for path, parameters in notebooks.items():
        print(f"{path.stem:24}", end=" ", flush=True)
        with folder.staging() as stage:
            record = execution.execute(path, parameters, stage, options.timeout)
            pages.write_page(stage, record)
            pages.write_index(stage, folder.records(stage))
            if not (options.out / "mathjax" / "MathJax.js").exists():
                pages.write_mathjax(stage)
        print(f"{record['seconds']:5.0f} s  {pages.tally(record['claims'])}")
        problems = [f"fails: {claim['claim']}" for claim in record["claims"] if claim["verdict"] == "fails"]
        for problem in problems + [f"stopped: {record['error']}"] * bool(record["error"]):
            print(f"    {problem}", file=sys.stderr, flush=True)
            status = 1
    print(f"Open {options.out / 'index.html'}")
    return status


def export(options: argparse.Namespace) -> int:
    copies = {options.out / path.name: catalogue.clean(path, solutions=False) for path in catalogue.find(options.names)}
    for path, text in copies.items():
        if path.exists() and path.read_bytes() != text.encode():  # someone's work, or a copy with its solutions
            raise Refusal(f"{path} is in the way, and is not a fresh student's copy: move it or choose another --out")
    options.out.mkdir(parents=True, exist_ok=True)
    for path, text in copies.items():
        path.write_bytes(text.encode())
    print(f"The students' copies are in {options.out}")
    return 0


def lab(options: argparse.Namespace) -> int:
    folder = options.dir or (Path("blocknorm-notebooks") if catalogue.INSTALLED else catalogue.FOLDER)
    folder.mkdir(parents=True, exist_ok=True)
    for path in catalogue.find([]):
        if not (folder / path.name).exists():  # one that is there may hold someone's work
            (folder / path.name).write_text(catalogue.clean(path, solutions=True), "utf-8")
    print(f"Opening {folder}", flush=True)
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")  # this Python's kernel, before one that the user installed
    quiet = "--ServerApp.jpserver_extensions=nbclassic=False"  # installed for its MathJax; it would ask to be upgraded
    os.execv(sys.executable, [sys.executable, "-P", "-m", "jupyterlab", str(folder.resolve()), quiet, *options.jupyter])


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="blocknorm", description=__doc__)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, action: Any, summary: str) -> argparse.ArgumentParser:
        subparser = subparsers.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        subparser.set_defaults(action=action)
        if action is not lab:
            subparser.add_argument(
                "names", nargs="*", metavar="NAME", help="a notebook's number, name or file; default all"
            )
        return subparser

    command("list", list_notebooks, "show the notebooks, their parameters and defaults")
    add = command("report", report, "run notebooks and write their pages, figures and verdicts").add_argument
    add("-p", "--parameter", nargs=2, action="append", default=[], metavar=("KEY", "VALUE"), help="set a parameter")
    add("--profile", choices=["quick", "full"], default="full", help="how many trials to run (default full)")
    add("--out", type=Path, default=Path("reports"), help="the folder to write (default reports)")
    add("--timeout", type=int, default=3600, metavar="SECONDS", help="the most that one cell may take (default 3600)")
    add = command("export", export, "write students' copies, without the solutions").add_argument
    add("--out", type=Path, default=Path("student"), help="the folder to write (default student)")
    add = command("lab", lab, "open the notebooks in JupyterLab, which takes any further options").add_argument
    add("--dir", type=Path, help="the folder to work in (default, when installed: blocknorm-notebooks)")
    return parser


def main(arguments: list[str] | None = None) -> int:
    parser = _parser()
    options, rest = parser.parse_known_args(arguments)
    options.jupyter = rest
    if "names" in options:  # names may also follow the options
        if unknown := [word for word in rest if word.startswith("-")]:
            parser.error(f"unrecognized arguments: {' '.join(unknown)}")
        options.names += rest
    try:
        return int(options.action(options))
    except (Refusal, OSError) as error:
        print(f"blocknorm: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nblocknorm: interrupted; the reports that were finished are intact", file=sys.stderr)
        return 130

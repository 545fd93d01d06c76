"""Run, read and teach from the blocknorm notebooks."""

import argparse
import io
import sys
from collections.abc import Callable
from pathlib import Path

from blocknorm.reports import commands
from blocknorm.reports.catalogue import Refusal

REFUSED = 2
INTERRUPTED = 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="blocknorm", description=__doc__)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def add_command(
        name: str, action: Callable[[argparse.Namespace], int], summary: str
    ) -> argparse.ArgumentParser:
        command = subparsers.add_parser(
            name, help=summary, description=summary, allow_abbrev=False
        )
        command.set_defaults(action=action)
        return command

    summary = "show the notebooks, their parameters and defaults"
    _add_names(add_command("list", commands.list_notebooks, summary))

    summary = "run notebooks and write their pages, figures and verdicts"
    report = add_command("report", commands.report, summary)
    _add_names(report)
    _add_report_options(report)

    summary = "write a report's pages again from its stored runs, and run nothing"
    _add_out(add_command("book", commands.book, summary), "reports")

    summary = "write students' copies, without the solutions"
    export = add_command("export", commands.export, summary)
    _add_names(export)
    _add_out(export, "student")

    summary = "open the notebooks in JupyterLab, which takes any further options"
    add_command("lab", commands.lab, summary).add_argument(
        "--dir",
        type=Path,
        default=Path("blocknorm-notebooks"),
        help="the folder of copies to work in (default blocknorm-notebooks)",
    )
    return parser


def _add_names(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="a notebook's number, name or file; default all",
    )


def _add_out(command: argparse.ArgumentParser, default: str) -> None:
    command.add_argument(
        "--out",
        type=Path,
        default=Path(default),
        help=f"the folder to write (default {default})",
    )


def _add_report_options(report: argparse.ArgumentParser) -> None:
    report.add_argument(
        "-p",
        "--parameter",
        nargs=2,
        action="append",
        default=[],
        metavar=("KEY", "VALUE"),
        help="set a parameter",
    )
    report.add_argument(
        "--grid",
        nargs=2,
        action="append",
        default=[],
        metavar=("KEY", "V1,V2"),
        help="run at each of these values, and keep every run; repeat it to combine",
    )
    report.add_argument(
        "--profile",
        choices=["quick", "full"],
        default="full",
        help="how many trials to run (default full)",
    )
    report.add_argument(
        "--timeout",
        type=int,
        default=3600,
        metavar="SECONDS",
        help="the most that one cell may take (default 3600)",
    )
    report.add_argument(
        "--students", action="store_true", help="leave out the exercises' solutions"
    )
    report.add_argument(
        "--out",
        type=Path,
        help="the folder to write (default reports, or student-book for students)",
    )


def _read_options(arguments: list[str] | None) -> argparse.Namespace:
    """Words left over are JupyterLab's for `lab`, and otherwise more names."""
    parser = _parser()
    options, rest = parser.parse_known_args(arguments)
    takes_names = "names" in options
    unknown = [word for word in rest if word.startswith("-") or not takes_names]
    if options.action is commands.lab:
        options.jupyter = rest
    elif unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    elif takes_names:
        options.names += rest
    return options


def main(arguments: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack Greek
    options = _read_options(arguments)
    try:
        return int(options.action(options))
    except (Refusal, OSError) as error:
        print(f"blocknorm: {error}", file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        message = "interrupted; the reports that were finished are intact"
        print(f"\nblocknorm: {message}", file=sys.stderr)
        return INTERRUPTED

"""Time blocknorm beside its peers, and print Markdown tables.

docs/benchmarks.md gives the method.
"""

import argparse
import sys

import cases
import numpy as np
import solves
import system
from threadpoolctl import threadpool_limits

SECTIONS = {
    section.__name__: section
    for section in (
        *(
            solves.spams,
            solves.cvxpy,
            solves.lasso,
            solves.path,
            solves.cv,
            solves.floor,
        ),
        *(system.engines, system.cores, system.start, system.memory, system.reports),
    )
}


def text(value):
    if isinstance(value, bool):
        return "yes" if value else ""
    return (
        (f"{value:,.0f}" if value >= 100 else f"{value:.3g}")
        if isinstance(value, float)
        else str(value)
    )


def show(rows):
    ratios, bounded = {}, False
    for index, row in enumerate(rows):
        if "ratio" in row:
            bound = row.pop("bound", False)
            ratios.setdefault(row.get("held out"), []).append(row["ratio"])
            row["ratio"] = "> " * bound + text(row["ratio"]) + "×"
            bounded = bounded or bound
        if index == 0:
            print("| " + " | ".join(row) + " |\n" + "|---" * len(row) + "|")
        print("| " + " | ".join(map(text, row.values())) + " |", flush=True)
    if True in ratios:
        every = sum(ratios.values(), [])
        mean, held = (
            text(float(np.exp(np.log(part).mean()))) for part in (every, ratios[True])
        )
        print(
            f"\nGeometric mean: {'over ' * bounded}{mean}×, "
            f"and {held}× on the held-out cases."
        )


def main():
    sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack Greek
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sections",
        nargs="*",
        metavar="SECTION",
        help=f"any of {', '.join(SECTIONS)}; all by default",
    )
    parser.add_argument(
        "--case", default="", help="only the cases whose name contains this"
    )
    parser.add_argument(
        "--tuning", action="store_true", help="leave out the held-out cases"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"unknown sections: {', '.join(unknown)}")

    def chosen(every):
        """The cases to run. Each one's data is kept until it is done."""
        for case in every:
            left_out = arguments.tuning and cases.held_out(case)
            if arguments.case in case.name and not left_out:
                yield case
                vars(case).pop("data", None)

    with threadpool_limits(1):
        for name in arguments.sections or SECTIONS:
            print(f"\n## {SECTIONS[name].__doc__}\n")
            show(SECTIONS[name](chosen))


if __name__ == "__main__":
    main()

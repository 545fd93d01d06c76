"""Time blocknorm beside its peers, and print Markdown tables.

docs/benchmarks.md gives the method.
"""

import argparse
import sys
from collections import defaultdict

import beside_adelie
import cases
import numpy as np
import solves
import system
from threadpoolctl import threadpool_limits

SECTIONS = {
    section.__name__: section
    for section in (
        solves.spams,
        solves.cvxpy,
        solves.generic,
        solves.lasso,
        solves.path,
        beside_adelie.adelie,
        solves.cv,
        solves.defaults,
        solves.floor,
        system.engines,
        system.correlated,
        system.errors,
        system.cores,
        system.start,
        system.memory,
        system.reports,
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


def geometric_mean(values):
    return text(float(np.exp(np.log(values).mean())))


def show(rows):
    """Print a table as it comes, and then the mean of each column of ratios."""
    ratios = defaultdict(list)
    held_out = []
    has_bounds = False
    for index, row in enumerate(rows):
        is_bound = row.pop("bound", False)
        has_bounds |= is_bound
        held_out.append(row.get("held out", False))
        for name in [name for name in row if name.startswith("ratio")]:
            ratios[name].append(row[name])
            row[name] = "> " * (is_bound and name == "ratio") + text(row[name]) + "×"
        if index == 0:
            print("| " + " | ".join(row) + " |\n" + "|---" * len(row) + "|")
        print("| " + " | ".join(map(text, row.values())) + " |", flush=True)

    for name, values in ratios.items() if any(held_out) else []:
        over = "over " * (has_bounds and name == "ratio")
        print(
            f"\nGeometric mean of the {name}: {over}{geometric_mean(values)}×, and "
            f"{geometric_mean(np.compress(held_out, values))}× on the held-out cases."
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

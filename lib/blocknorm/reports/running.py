"""`blocknorm report`: check the whole request, then run and publish each notebook."""

import signal
import sys
from pathlib import Path

from blocknorm.notebook.values import kind_of, literal, read_value
from blocknorm.reports import catalogue, pages
from blocknorm.reports.catalogue import Refusal
from blocknorm.reports.execution import Values, execute
from blocknorm.reports.folder import ReportFolder
from blocknorm.reports.record import RECORD_FILE, Run

RESERVED_NAMES = ("index", "mathjax")
MATHJAX = "mathjax/MathJax.js"


def parse(key: str, text: str, default: str) -> object:
    """The value that `-p key text` means, given the source code of the default."""
    usual = literal(default)
    is_expression = usual == default  # such as 2 * 3, of which the kind is not known
    try:
        value = read_value(key, text, None if is_expression else kind_of(usual))
    except ValueError as error:
        raise Refusal(str(error)) from None
    if isinstance(value, dict) and not all(isinstance(name, str) for name in value):
        raise Refusal(
            f"{key} must have quoted keys, because papermill turns any other into "
            f"text; got {text!r}"
        )
    return value


def choose_values(
    notebooks: list[Path], given: dict[str, str], profile: str
) -> dict[Path, Values]:
    """For each notebook, the given parameters that it has."""
    declared = {path: catalogue.parameters(path) for path in notebooks}
    known = {name for parameters in declared.values() for name in parameters}
    for key in given:
        if key not in known:
            names = ", ".join(sorted(known))
            raise Refusal(
                f"no chosen notebook has the parameter {key!r}; they have: "
                + (names or "none, because no cell is tagged `parameters`")
            )

    texts = {"profile": profile} | given
    chosen = {}
    for path, parameters in declared.items():
        chosen[path] = {
            key: parse(key, text, parameters[key].default)
            for key, text in texts.items()
            if key in parameters
        }
    return chosen


def run_all(notebooks: dict[Path, Values], out: Path, timeout: int) -> bool:
    """Write the report. Returns whether every notebook ran with no claim failing."""
    folder = ReportFolder(out)
    _require_room(folder, list(notebooks))
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    all_went_well = True
    for path, values in notebooks.items():
        print(f"{path.stem:24}", end=" ", flush=True)
        run = _run_and_publish(folder, path, values, timeout)
        print(f"{run.seconds:5.0f} s  {pages.tally(run.claims)}")
        for problem in run.problems():
            print(f"    {problem}", file=sys.stderr, flush=True)
            all_went_well = False
    return all_went_well


def _require_room(folder: ReportFolder, notebooks: list[Path]) -> None:
    """Refuse now, and not after the work, if a file of the user's is in the way."""
    names = ["index.html", "claims.json", MATHJAX]
    written = folder.written()
    for path in notebooks:
        stem = path.stem
        if stem in RESERVED_NAMES:
            raise Refusal(f"the report uses the name {stem!r} itself: rename {path}")
        names += [f"{stem}.ipynb", f"{stem}.html", f"{stem}/{RECORD_FILE}"]
        names += [name for name in written if name.startswith(f"{stem}/")]
    folder.require_free(names)


def _run_and_publish(
    folder: ReportFolder, path: Path, values: Values, timeout: int
) -> Run:
    with folder.staging() as stage:
        run = execute(path, values, stage, timeout)
        pages.write_page(stage, run)
        pages.write_index(stage, folder.runs(stage))
        if not (folder.root / MATHJAX).exists():
            pages.write_mathjax(stage)
    return run

"""Gathering the claims of many runs into one table."""

from collections.abc import Iterable
from dataclasses import fields
from os import PathLike
from pathlib import Path

import nbformat
import pandas as pd

from blocknorm.claims.claim import MIME, Claim, worst_of_each
from blocknorm.notebook.values import literal
from blocknorm.reports import catalogue
from blocknorm.reports.catalogue import Refusal
from blocknorm.reports.parameters import defaults_of
from blocknorm.reports.record import RECORD_FILE, Run, read_run

type Place = str | PathLike[str]

SPANS = ("interval", "allowance")  # each becomes two columns
NUMBERS = [
    "predicted",
    "measured",
    *(f"{span}_{end}" for span in SPANS for end in ("low", "high")),
]
FIRST = ["id", "verdict", *NUMBERS]
OF_A_CLAIM = FIRST + [
    field.name for field in fields(Claim) if field.name not in (*FIRST, *SPANS)
]


def load_claims(where: Place | Iterable[Place]) -> pd.DataFrame:
    """A table with a row for each claim of each run, and that run's parameters.

    Its columns are `run`, `notebook`, the parameters, and the keys of claims.json, with
    `interval` and `allowance` each split into `_low` and `_high`. A parameter that has
    the name of another column gets the prefix `parameter_`. Lists and dicts become
    tuples, so that they can be grouped by. A crash is the claim `NOTEBOOK.runs`, which
    fails.

    Parameters
    ----------
    where
        A folder that `blocknorm report` wrote, a notebook that papermill ran, a folder
        of such notebooks, or a list of any of these.

    Examples
    --------
    >>> list(bn.load_claims([]).columns[:6])
    ['run', 'notebook', 'id', 'verdict', 'predicted', 'measured']

    After `blocknorm report 3 --grid seed 1,2,3`:

    >>> claims = bn.load_claims("reports")  # doctest: +SKIP
    >>> claims.pivot(index="id", columns="seed", values="measured")  # doctest: +SKIP
    """
    places = [where] if isinstance(where, str | PathLike) else where
    runs = [run for place in places for run in _runs_in(Path(place).expanduser())]
    rows = []
    parameters: dict[str, None] = {}  # the columns' names, in order of appearance
    for run in runs:
        values = {_column(key): _hashable(value) for key, value in run.values.items()}
        parameters |= dict.fromkeys(values)
        rows += [_row(run, claim) | values for claim in run.listed_claims()]
    table = pd.DataFrame(rows, columns=["run", "notebook", *parameters, *OF_A_CLAIM])
    return table.astype(dict.fromkeys(NUMBERS, float))


def _column(parameter: str) -> str:
    is_taken = parameter in ("run", "notebook", *OF_A_CLAIM)
    return f"parameter_{parameter}" if is_taken else parameter


def _hashable(value: object) -> object:
    if isinstance(value, dict):
        return _hashable(list(value.items()))
    return tuple(map(_hashable, value)) if isinstance(value, list | tuple) else value


def _row(run: Run, claim: Claim) -> dict[str, object]:
    row = run.as_stored(claim)
    for span in SPANS:
        row[f"{span}_low"], row[f"{span}_high"] = getattr(claim, span)
    return row


def _runs_in(place: Path) -> list[Run]:
    if not place.is_dir():
        return [_read_notebook(place)]
    records = place.glob(f"*/{RECORD_FILE}")
    runs = {path.parent.name: read_run(path) for path in records}
    is_a_report = (place / "claims.json").exists()
    for path in [] if is_a_report else place.glob("*.ipynb"):
        if path.stem not in runs and _was_run(catalogue.read(path)):
            runs[path.stem] = _read_notebook(path)
    if not runs:
        raise Refusal(f"{place} holds no report, and no notebook that papermill ran")
    return [runs[name] for name in sorted(runs)]


def _was_run(notebook: nbformat.NotebookNode) -> bool:
    return bool(notebook.metadata.get("papermill", {}).get("start_time"))


def _read_notebook(path: Path) -> Run:
    """A report's record if there is one, or else what the notebook's outputs show."""
    record = path.with_suffix("") / RECORD_FILE
    if record.exists():
        return read_run(record)
    notebook = catalogue.read(path)
    if not _was_run(notebook):
        raise Refusal(
            f"{path} was not run by papermill: pass the notebook that it wrote"
        )

    about = notebook.metadata.papermill
    defaults = defaults_of(catalogue.parameters(path))
    values = {key: literal(default) for key, default in defaults.items()}
    values |= about.get("parameters", {})
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    stored = [output.data[MIME] for output in outputs if MIME in output.get("data", {})]
    return Run(
        name=path.stem,
        notebook=Path(about.get("input_path") or path).stem,
        title=catalogue.title(notebook, path.stem),
        error=catalogue.why_stopped(notebook) or _why_unfinished(notebook),
        parameters={key: str(value) for key, value in values.items()},
        defaults=defaults,
        grid=[],
        finished=about.get("end_time") or "",
        seconds=about.get("duration") or 0,
        versions={},
        claims=worst_of_each(map(Claim.from_stored, stored)),
    )


def _why_unfinished(notebook: nbformat.NotebookNode) -> str | None:
    """A time-out, a kill or a dead kernel leaves no error among the outputs."""
    has_ended = notebook.metadata.papermill.get("end_time")
    cells = [cell.metadata.get("papermill", {}) for cell in notebook.cells]
    if has_ended and all(about.get("start_time", True) for about in cells):
        return None
    return "papermill did not reach the notebook's end"

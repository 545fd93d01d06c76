"""From the options `-p` and `--grid` to the runs that they ask for."""

import hashlib
import itertools
import math
import os
import re
from pathlib import Path
from typing import NamedTuple

from blocknorm.notebook.values import SPLIT_NUMBER, literal
from blocknorm.reports import catalogue
from blocknorm.reports.catalogue import Refusal
from blocknorm.reports.parameters import Parameter, kind_of_default, value_of
from blocknorm.reports.record import CRASHED

type Values = dict[str, object]  # of a notebook's parameters

MOST_RUNS = 200  # in one command
LONGEST_SUFFIX = 80  # letters that a run's values may add to its name
MOST_FOLDERS = 10  # of a file's path that a report may show
# A quoted text, a bracket, a comma, or a stretch of anything else.
PIECE = re.compile(r"""(?<!\w)(?:"[^"]*"|'[^']*')|[][(){},]|\w+|.""", re.DOTALL)


class Job(NamedTuple):
    """One run of one notebook."""

    name: str  # of its files in the report
    source: Path
    values: Values
    public: Values  # the same, as a report may show them
    grid: list[str]  # the parameters that differ between it and its neighbours


def plan(
    notebooks: list[Path],
    given: dict[str, str],
    grids: list[tuple[str, str]],
    profile: str,
) -> list[Job]:
    """Each notebook gets every combination of the values that it has names for."""
    declared = {path: catalogue.parameters(path) for path in notebooks}
    grid_keys = [key for key, _ in grids]
    _require_known([*given, *grid_keys], list(declared.values()))
    for key in grid_keys:
        if key in given or grid_keys.count(key) > 1:
            raise Refusal(f"{key} is set twice: give all its values to one --grid")

    single = {"profile": profile} | given
    choices = {
        path: _choices(single, dict(grids), declared[path]) for path in notebooks
    }
    count = sum(math.prod(map(len, found.values())) for found in choices.values())
    if grids and count > MOST_RUNS:
        raise Refusal(
            f"that is {count:,} runs, and the most in one command is {MOST_RUNS}"
        )

    jobs = []
    for path, found in choices.items():
        grid = [key for key in found if key in grid_keys]
        for combination in itertools.product(*found.values()):
            values = dict(zip(found, combination, strict=True))
            public = {key: _public(key, values[key], found[key]) for key in values}
            name = path.stem + (_suffix(values, public) if grid else "")
            jobs.append(Job(name, path, values, public, grid))
    return jobs


def _require_known(keys: list[str], declared: list[dict[str, Parameter]]) -> None:
    known = {name for parameters in declared for name in parameters}
    for key in keys:
        if key not in known:
            names = ", ".join(sorted(known))
            raise Refusal(
                f"no chosen notebook has the parameter {key!r}; they have: "
                + (names or "none, because no cell is tagged `parameters`")
            )


def split_grid(key: str, text: str, takes_text: bool = False) -> list[str]:
    """The texts between commas. Commas within brackets or quotes part nothing."""
    items = [""]
    depth = 0
    for piece in PIECE.findall(text):
        if piece == "," and depth == 0:
            items.append("")
            continue
        depth += piece in "([{"
        depth -= piece in ")]}"
        items[-1] += piece
    items = [item.strip() for item in items]

    if depth or not all(items):
        raise Refusal(
            f"--grid {key} needs values between commas, as in 1,2 or [1,2],[3,4]; "
            f"got {text!r}"
        )
    if not takes_text and re.fullmatch(r"[\d.,]+", text) and SPLIT_NUMBER.search(text):
        raise Refusal(
            f"--grid {key} must be written without thousands separators or decimal "
            f"commas, got {text!r}"
        )
    return [_unquoted(item, takes_text) for item in items]


def _unquoted(item: str, takes_text: bool) -> str:
    """Quotes come off, unless they are what keeps a number as text."""
    is_quoted = len(item) > 1 and item[0] == item[-1] and item[0] in "'\""
    return item[1:-1] if is_quoted and takes_text else item


def _choices(
    single: dict[str, str], grids: dict[str, str], declared: dict[str, Parameter]
) -> dict[str, list[object]]:
    """The different values of each parameter that is set, in the notebook's order."""
    choices = {}
    for key, (default, _) in declared.items():
        if key in grids:
            takes_text = kind_of_default(default) is str
            texts = split_grid(key, grids[key], takes_text)
        elif key in single:
            texts = [single[key]]
        else:
            continue
        values = [parse(key, text, default) for text in texts]
        choices[key] = list({repr(value): value for value in values}.values())
    return choices


def parse(key: str, text: str, default: str) -> object:
    """The value that `-p key text` means, if papermill can pass it on."""
    try:
        value = value_of(key, text, default)
    except ValueError as error:
        raise Refusal(str(error)) from None
    if isinstance(value, dict) and not all(isinstance(name, str) for name in value):
        raise Refusal(
            f"{key} must have quoted keys, because papermill turns any other into "
            f"text; got {text!r}"
        )
    return value


def _public(key: str, value: object, neighbours: list[object]) -> object:
    """Reports are mailed, so they give a file by its name alone.

    On a grid, it keeps as many of its folders as tell it from its neighbours.
    """
    for depth in range(1, MOST_FOLDERS):
        tails = [_path_tail(key, one, depth) for one in neighbours]
        if tails.count(_path_tail(key, value, depth)) == 1:
            break
    return _path_tail(key, value, depth)


def _path_tail(key: str, value: object, depth: int) -> object:
    if isinstance(value, list):
        return [_path_tail(key, item, depth) for item in value]
    if not isinstance(value, str):
        return value
    path = Path(os.path.expanduser(value))
    is_in_a_folder = path.is_absolute() and len(path.parts) > 2  # it may be mistyped
    if key == "file" or is_in_a_folder or os.path.isfile(path):
        return "/".join(path.parts[-depth:])
    return value


def _suffix(values: Values, public: Values) -> str:
    """As `--seed=1--sigma=0.1`. Runs with different values get different names."""
    keys = [key for key in values if (key, values[key]) != ("profile", "full")]
    exact = "".join(f"--{key}={values[key]}" for key in keys)
    shown = "".join(f"--{key}={public[key]}" for key in keys)
    # Lower case, because some file systems would take A and a for one name.
    safe = re.sub(r"[^a-z0-9_=.+-]+", "_", shown.lower())[:LONGEST_SUFFIX]
    ends_well = safe[-1:].isalnum() and not safe.endswith(CRASHED)
    has_number_as_text = any(
        isinstance(value, str) and literal(value) != value for value in values.values()
    )
    is_plain = safe == exact and safe.count("=") == len(keys)
    if is_plain and ends_well and not has_number_as_text:
        return safe
    digest = hashlib.sha256(repr(values).encode()).hexdigest()
    return f"{safe or '--profile=full'}--{digest[:8]}"

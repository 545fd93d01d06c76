"""Every check that a notebook has made, for its own table and for its report."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from IPython.core.getipython import get_ipython

from blocknorm.channels import CLAIMS_VARIABLE
from blocknorm.claims.claim import Claim, worst_of_each


class _CellRun(NamedTuple):
    """One execution of one cell. Only an editor like JupyterLab names its cells."""

    cell: str | None
    request: str | None

    def replaces(self, earlier: "_CellRun") -> bool:
        same_cell = self.cell is not None and self.cell == earlier.cell
        return same_cell and self.request != earlier.request


_checks: list[tuple[_CellRun, Claim]] = []


def _current_run() -> _CellRun:
    message: dict[str, Any] = getattr(get_ipython(), "parent_header", {})
    return _CellRun(
        cell=message.get("metadata", {}).get("cellId"),
        request=message.get("header", {}).get("msg_id"),
    )


def record(claim: Claim) -> None:
    """Add a check. If the user is running a cell again, its earlier checks go."""
    run = _current_run()
    _checks[:] = [(when, kept) for when, kept in _checks if not run.replaces(when)]
    _checks.append((run, claim))
    if log := os.environ.get(CLAIMS_VARIABLE):
        with open(log, "a", encoding="utf-8") as file:
            file.write(json.dumps(asdict(claim)) + "\n")


def clear() -> None:
    """Start a new list for the notebook's own table."""
    _checks.clear()


def standing() -> list[Claim]:
    return worst_of_each(claim for _, claim in _checks)


def read_log(log: Path) -> list[Claim]:
    lines = log.read_text("utf-8").splitlines()
    return worst_of_each(Claim(**json.loads(line)) for line in lines)

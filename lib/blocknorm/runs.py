"""Knowing whether a notebook's results still belong to its parameters."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

FROM_THE_TOP = "Run the notebook again from the top."


class Stop(ValueError):
    """An error that a notebook shows as one line, with no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


@dataclass
class Run:
    """One pass through a notebook, from the cell that reads its parameters."""

    namespace: dict[str, Any]
    typed: dict[str, str]  # each parameter's repr, before it was converted
    values: dict[str, object]  # and its value after
    spoilt: str | None = None  # why no result can be trusted, until the next run

    def notice_changes(self) -> None:
        for name, value in self.values.items():
            now = repr(self.namespace.get(name))
            if now == repr(value):
                continue
            if now == self.typed[name]:  # the parameters' cell ran again, as it was
                self.namespace[name] = deepcopy(value)
            elif not self.spoilt:
                self.spoilt = f"The parameter `{name}` has changed."


current: Run | None = None  # None unless the notebook uses `nb.setup`


def why_stale() -> str | None:
    """The line to show in place of a result, or None if all is well."""
    if current is None:
        return None
    current.notice_changes()
    return f"{current.spoilt} {FROM_THE_TOP}" if current.spoilt else None


def how_to_run_more() -> str:
    """The parameter that gives this notebook more trials, as a sentence, or ""."""
    values = current.values if current else {}
    if "trials" not in values:
        return ""
    if values["profile"] == "quick" and values["trials"] is None:
        return 'Start by setting the parameter profile to "full".'
    return "Raise the parameter trials."


def require_fresh() -> None:
    """Refuse to show a result that may mix old parameters with new ones."""
    if reason := why_stale():
        raise Stop(reason)

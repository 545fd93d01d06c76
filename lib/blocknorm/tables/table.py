"""A table that is ready to fit, and the error for one that is not."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from blocknorm.core.printing import some, summary


class TableError(ValueError):
    """A table that cannot be used as it stands."""

    def _render_traceback_(self) -> list[str]:
        """IPython's hook. The message says it all, so it shows no traceback."""
        return [f"TableError: {self}"]


@dataclass(frozen=True, repr=False)
class Table:
    """Features and responses, indexed by the file's row numbers.

    Parameters
    ----------
    X, Y
        The features and the responses, with NaN where a value is missing.
    task
        Each row's label, if the rows belong to different tasks.
    group
        A value that rows share if they must not straddle a split.
    notes
        What the reader left out or changed.
    time
        Each row's time as a number, if later rows are to be held out.

    Examples
    --------
    >>> tables.Table(pd.DataFrame({"dose": [1, 2]}), pd.DataFrame({"score": [3, 5]}))
    Table of 2 rows
      features (1): 'dose'
      responses (1): 'score'
    """

    X: pd.DataFrame
    Y: pd.DataFrame
    task: "pd.Series[Any] | None" = None
    group: "pd.Series[Any] | None" = None
    notes: tuple[str, ...] = ()
    time: "pd.Series[Any] | None" = None

    def __repr__(self) -> str:
        parts = {
            "features": self.X.columns.tolist(),
            "responses": self.Y.columns.tolist(),
        }
        for name, labels in (("task labels", self.task), ("groups", self.group)):
            if labels is not None:
                parts[name] = labels.drop_duplicates().tolist()
        lines = [
            f"{name} ({len(part)}): {some(part, 6)}" for name, part in parts.items()
        ]
        return summary(f"Table of {len(self.X)} rows", *lines, *self.notes)

"""What a reader should know about a table before trusting the comparison."""

import numpy as np

from blocknorm.comparison.data import Data
from blocknorm.comparison.drift import drifts
from blocknorm.core.printing import some
from blocknorm.estimators.folds import Fold
from blocknorm.tables import Table

TWIN = 0.95  # a feature so correlated with a response may just restate it
SHORTEST_DRIFT = 30  # rows; fewer often look smooth by chance


def about_columns(table: Table, data: Data) -> list[str]:
    features = table.X.columns
    X = np.nan_to_num(data.centred(data.X, data.rows))
    Y = np.nan_to_num(data.centred(data.Y, data.rows))
    if_perfectly_correlated = np.outer(X.std(axis=0), Y.std(axis=0))
    is_twin = abs(X.T @ Y / len(X)) > TWIN * if_perfectly_correlated
    counts_up = (np.diff(data.X, axis=0) == 1).all(axis=0) & (data.time is None)

    kinds = {
        "A row counter is not a feature, and is left out: {}.": data.is_counter,
        "Constant within every task, so left to the intercepts: {}.": ~X.any(axis=0),
        f"Correlated above {TWIN} with a response: {{}}. "
        "If one only restates the response, name it in `ignore`.": (
            is_twin.any(axis=1) & ~data.is_counter
        ),
        "Used as a feature, though it goes up by one in each row: {}. "
        "Ignore it if it is an id.": counts_up & ~data.is_counter,
    }
    return [
        text.format(some(features[flags]))
        for text, flags in kinds.items()
        if flags.any()
    ]


def about_rows(data: Data, folds: list[Fold], wanted: int) -> list[str]:
    found = []
    if data.names.size == 1:
        found.append(
            "With one task, all four penalties are the Lasso. "
            "Name a task column or more responses."
        )
    if len(folds) < wanted:
        found.append(f"There is room for {len(folds)} folds, not {wanted}.")

    scored = set(data.codes[np.concatenate([fold.test for fold in folds])])
    labels = enumerate(data.labels or [])
    if unscored := [label for code, label in labels if code not in scored]:
        found.append(
            "These tasks cannot be split, so they are fitted but never held out: "
            f"{some(unscored)}."
        )
    is_empty = np.isnan(data.means(data.Y, data.rows))
    if is_empty.any():
        empty = some(data.names[is_empty].tolist())
        found.append(f"These tasks have no response, and so no fit: {empty}.")
    return found


def about_order(data: Data, shuffle: bool) -> list[str]:
    if data.time is not None or len(data.Y) < SHORTEST_DRIFT:
        return []
    if not drifts(data, data.Y):
        return []
    if shuffle:
        return [
            "Neighbouring rows have similar responses. If they are in order of time, "
            "these errors mean little: turn `shuffle` off, and set `time`."
        ]
    return [
        "Neighbouring rows have similar responses, so the errors may be too good. "
        "If the rows have a time, name it as `time`. If a column other than the "
        "task marks rows that belong together, name it as `group`. If they are "
        "merely sorted, set `shuffle`."
    ]

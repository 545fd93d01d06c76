"""Splitting rows for cross-validation, each task on its own."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import model_selection

from blocknorm.estimators.sample import Rows

# These speak of the whole table, so that they cannot be applied to a task alone.
WHOLE_TABLE = (
    model_selection.PredefinedSplit,
    model_selection.LeaveOneOut,
    model_selection.LeavePOut,
)
STRATIFIED = (
    model_selection.StratifiedKFold,
    model_selection.StratifiedShuffleSplit,
    model_selection.StratifiedGroupKFold,
    model_selection.RepeatedStratifiedKFold,
)


class Splitter(Protocol):
    def split(self, *arguments: Any, **options: Any) -> Iterable[Any]: ...


Splits: TypeAlias = int | Splitter | Iterable[tuple[ArrayLike, ArrayLike]] | None


class Fold(NamedTuple):
    train: Rows
    test: Rows


def split_within_tasks(
    cv: Splits,
    X: NDArray[Any],
    y: NDArray[Any],
    task: Rows,
    labels: list[Any] | None,
    groups: ArrayLike | None = None,
) -> list[Fold]:
    """Folds in which each task is split on its own. `task` holds positions in `labels`.

    Lists of rows, groups, and the splitters in WHOLE_TABLE split the table as a whole.
    """
    splitter = model_selection.check_cv(cv)
    everything = np.arange(len(X))
    if labels is not None and isinstance(cv, STRATIFIED):
        y = task  # a regression has no classes to balance, but it has tasks
    is_listed = np.iterable(cv) and not hasattr(cv, "split")
    if labels is None or is_listed or isinstance(cv, WHOLE_TABLE) or groups is not None:
        return _folds_of(everything, splitter.split(X, y, groups))

    each_task: list[list[Fold]] = []
    for index, label in enumerate(labels):
        rows = everything[task == index]
        try:
            each_task.append(_folds_of(rows, splitter.split(X[rows], y[rows])))
        except ValueError as error:
            raise ValueError(
                f"task {label!r}, with {len(rows)} rows, cannot be split: {error}"
            ) from None
        if len(each_task[-1]) != len(each_task[0]):
            raise ValueError(
                f"cv gives tasks {labels[0]!r} and {label!r} different numbers of folds"
            )
    return [_join(parts) for parts in zip(*each_task, strict=True)]


def _folds_of(rows: Rows, splits: Iterable[tuple[Rows, Rows]]) -> list[Fold]:
    return [Fold(rows[train], rows[test]) for train, test in splits]


def _join(parts: tuple[Fold, ...]) -> Fold:
    return Fold(
        train=np.concatenate([part.train for part in parts]),
        test=np.concatenate([part.test for part in parts]),
    )

"""Splitting rows for cross-validation, each task on its own."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import model_selection

from blocknorm.core.printing import some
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


type Splits = int | Splitter | Iterable[tuple[ArrayLike, ArrayLike]] | None


class Fold(NamedTuple):
    train: Rows
    test: Rows


def split_within_tasks(
    cv: Splits,
    X: NDArray[Any],
    y: NDArray[Any],
    task: Rows,
    labels: list[Any] | None,
    groups: Rows | None = None,
) -> list[Fold]:
    """Folds in which each task is split on its own. `task` holds positions in `labels`.

    Lists of rows, groups, and the splitters in WHOLE_TABLE split the table as a whole.
    Either way, a task that is too small to split stays in the training rows.
    """
    splitter = model_selection.check_cv(cv)
    if labels is not None and isinstance(cv, STRATIFIED):
        y = task  # a regression has no classes to balance, but it has tasks
    is_listed = np.iterable(cv) and not hasattr(cv, "split")
    is_whole = is_listed or isinstance(cv, WHOLE_TABLE) or groups is not None
    if labels is not None and not is_whole:
        folds = _split_each_task(splitter, X, y, task, labels)
    else:
        folds = _folds_of(np.arange(len(X)), splitter.split(X, y, groups))
    if groups is not None:
        _require_whole_groups(folds, groups)
    if labels is None:
        return folds

    folds = [_with_every_task(fold, task, groups) for fold in folds]
    if folds and not any(len(fold.test) for fold in folds):
        raise ValueError(
            "every fold holds out whole tasks, and a task cannot be predicted without "
            "training rows of its own: groups and folds must cut across the tasks"
        )
    return [fold for fold in folds if len(fold.test)]


def _split_each_task(
    splitter: Splitter, X: NDArray[Any], y: NDArray[Any], task: Rows, labels: list[Any]
) -> list[Fold]:
    """The folds of the tasks that can be split. Other tasks' rows are in none."""
    each_task: dict[Any, list[Fold]] = {}
    refusals = {}
    for index, label in enumerate(labels):
        rows = np.flatnonzero(task == index)
        try:
            each_task[label] = _folds_of(rows, splitter.split(X[rows], y[rows]))
        except ValueError as error:
            refusals[len(rows)] = f"task {label!r} has {len(rows)} rows: {error}"
    if not each_task:
        raise ValueError(f"no task can be split; {refusals[max(refusals)]}")

    by_count = {len(folds): label for label, folds in each_task.items()}
    if len(by_count) > 1:
        raise ValueError(
            f"cv gives tasks {some(by_count.values(), 2)} different numbers of folds"
        )
    return [_join(parts) for parts in zip(*each_task.values(), strict=True)]


def _require_whole_groups(folds: list[Fold], groups: Rows) -> None:
    for train, test in folds:
        if np.isin(groups[test], groups[train]).any():
            raise ValueError(
                "cv puts rows of one group on both sides of a split: pass a number of "
                "folds, or a splitter that takes groups, such as GroupKFold"
            )


def _with_every_task(fold: Fold, task: Rows, groups: Rows | None) -> Fold:
    """Move any task with no training row to the training rows, with its groups."""
    is_moved = ~np.isin(task, task[fold.train])
    if groups is not None:
        is_moved = np.isin(groups, groups[is_moved])
    if not is_moved.any():
        return fold
    return Fold(
        train=np.union1d(fold.train, np.flatnonzero(is_moved)),
        test=fold.test[~is_moved[fold.test]],
    )


def _folds_of(rows: Rows, splits: Iterable[tuple[Rows, Rows]]) -> list[Fold]:
    return [Fold(rows[train], rows[test]) for train, test in splits]


def _join(parts: tuple[Fold, ...]) -> Fold:
    return Fold(
        train=np.concatenate([part.train for part in parts]),
        test=np.concatenate([part.test for part in parts]),
    )

"""Which rows are held out, and so which question the held-out error answers."""

import numpy as np
from sklearn.model_selection import GroupKFold, KFold

from blocknorm.comparison.data import Data
from blocknorm.estimators.folds import Fold, split_within_tasks
from blocknorm.estimators.sample import Rows

INNER_FOLDS = 5
STRETCHES = 5  # of time; a forecast looks one ahead, as the usual 80:20 split does
FORECASTS = 3  # the last so many are held out


class Splits:
    """Holds out blocks, random rows, whole groups or later rows, as the table asks."""

    def __init__(self, data: Data, shuffle: bool, seed: int) -> None:
        self.data = data
        self.shuffle = shuffle
        self.seed = seed

    def held_out(self) -> str:
        """What the folds hold out, in a few words."""
        if self.data.time is not None:
            return "later rows"
        if self.data.groups is not None:
            return "random groups" if self.shuffle else "whole groups"
        return "random rows" if self.shuffle else "blocks of neighbouring rows"

    def question(self) -> str:
        has_groups = self.data.groups is not None
        if self.data.time is not None:
            whose = " of groups that it has not seen" if has_groups else ""
            return (
                f"How well does a fit to earlier rows predict later rows{whose}, up "
                "to a fifth of the table ahead? Looking further is usually harder."
            )
        if has_groups:
            return "How well does a fit predict groups that it has not seen?"
        return (
            f"How well does a fit predict {self.held_out()}, from the rows before and "
            "after them? That is not a forecast: for one, set `time`."
        )

    def outer(self, count: int) -> list[Fold]:
        """`count` folds, or as many as there is room for."""
        if self.data.time is None:
            return self._among(self.data.rows, count)
        return self._later(self.data.rows, count)

    def inner(self, rows: Rows) -> list[Fold]:
        """Folds of some training rows, in which to choose a penalty's weight."""
        folds = [] if self.data.time is None else self._later(rows, FORECASTS)
        return folds if len(folds) > 1 else self._among(rows, INNER_FOLDS)

    def whole_tiny_tasks(self, rows: Rows) -> list[Fold]:
        """Folds of whole tasks, if most have two rows: half of that has no slope."""
        codes = self.data.codes[rows]
        count = min(INNER_FOLDS, len(np.unique(codes)))
        if self._usual_task_size(rows) > 2 or count < 2:
            return []
        splits = GroupKFold(count).split(rows, groups=codes)
        return [Fold(rows[train], rows[test]) for train, test in splits]

    def _usual_task_size(self, rows: Rows) -> int:
        codes = self.data.codes[rows]
        return int(np.median(np.bincount(codes)[codes]))

    def _splitter(self, rows: Rows, count: int) -> KFold | GroupKFold | None:
        """One with at most `count` folds, or None if there is no room for two."""
        data = self.data
        if data.groups is not None:
            room = len(np.unique(data.groups[rows]))
        else:  # at least half of the rows should be in tasks that can be split
            room = self._usual_task_size(rows)
        if room < 2:
            return None
        kind = KFold if data.groups is None else GroupKFold
        seed = self.seed % 2**32 if self.shuffle else None
        return kind(min(count, room), shuffle=self.shuffle, random_state=seed)

    def _among(self, rows: Rows, count: int) -> list[Fold]:
        data = self.data
        splitter = self._splitter(rows, count)
        if splitter is None:
            return []
        groups = None if data.groups is None else data.groups[rows]
        try:
            folds = split_within_tasks(
                splitter, rows, rows, data.codes[rows], data.labels, groups
            )
        except ValueError:  # no fold leaves its tasks any training rows
            return []
        # A task that is too small to split is in no fold, and trains in all.
        tests = [rows[fold.test] for fold in folds]
        return [Fold(np.setdiff1d(rows, test), test) for test in tests]

    def _later(self, rows: Rows, count: int) -> list[Fold]:
        """Each of the last fifths, in parts, is predicted from the rows before it.

        So the number of folds does not change how far ahead a forecast looks.
        """
        data = self.data
        assert data.time is not None
        time = data.time
        rows = rows[np.argsort(time[rows], kind="stable")]
        stretches = np.array_split(rows, STRETCHES)[-FORECASTS:]
        counts = map(len, np.array_split(range(count), FORECASTS))
        folds = []
        for stretch, parts in zip(stretches, counts, strict=True):
            stretch = stretch[time[stretch] > time[rows[0]]]
            earlier = rows[time[rows] < time[stretch].min(initial=np.inf)]
            for test in self._in_parts(stretch, parts):
                train = earlier
                if data.groups is not None:
                    train = train[~np.isin(data.groups[train], data.groups[test])]
                is_known = np.isin(data.codes[test], data.codes[train])
                if is_known.any():
                    folds.append(Fold(np.sort(train), np.sort(test[is_known])))
        return folds

    def _in_parts(self, rows: Rows, count: int) -> list[Rows]:
        if self.data.groups is None:
            return np.array_split(rows, count)
        # No part may have every group, or none would be left to train on.
        count = max(2, count)
        return [rows[self.data.groups[rows] % count == part] for part in range(count)]
